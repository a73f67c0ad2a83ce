import { expect, it } from 'vitest';
import { commandInFolder } from '../support/cli';
import { failure, klog, logOf, version, write } from '../support/lines';

const { file, report } = commandInFolder();

it.each(['…', 'é', '日本語', '🙂'])('reads every record of a file that has %s here and there', (word) => {
  const rounds = Array.from({ length: 400 }, (_, at) => [
    klog('I', at * 5000, `Starting ${at % 7 === 0 ? word.repeat(1 + (at % 300)) : 'x'}`),
    write({ id: at + 1, startMs: at * 5000 + 1000 }),
    failure(at * 5000 + 3000, { policy: 'closed', error: `bad ${at % 50 === 0 ? word : 'x'}` }),
  ]);
  const [{ counts, webhooks, incidents, notices }] = report([file('a.log', logOf(version(0), ...rounds.flat()))]).files;
  expect([counts.records, counts.traces, webhooks[0].failures]).toEqual([1201, 400, 400]);
  expect(incidents.find(({ kind }) => kind === 'webhook-outage').example).toContain(`bad ${word}`);
  expect(notices).toEqual([]);
});
