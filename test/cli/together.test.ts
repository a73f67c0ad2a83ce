import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { recorded } from '../support/analyse';
import { commandInFolder } from '../support/cli';
import { DAY, failure, klog, logOf, routine, version, write } from '../support/lines';

const { run, file, report } = commandInFolder();
const caseOf = (...paths) => {
  const { files } = report(['--together', ...paths]);
  expect(files).toHaveLength(1);
  return files[0];
};
const factsOf = ({ incidents, counts, webhooks, verdict }) => ({
  incidents: incidents.map((incident) => ({ ...incident, evidence: incident.evidence.length })),
  counts,
  webhooks,
  verdict,
});
const kindsOf = ({ incidents }) => incidents.map(({ kind }) => kind);

describe('the parts of a rotated log', () => {
  const text = recorded('1.25.3-default');
  const whole = () => report([file('whole.log', text)]).files[0];
  const lineOf = (at) => text.lastIndexOf('\n', at) + 1;
  const inBlocks = [text.indexOf('---"Txn call'), text.lastIndexOf('---"Txn call')];

  it.each([
    ['inside blocks', ['a/api.log.2.gz', 'a/api.log.1', 'a/api.log'], inBlocks.map(lineOf)],
    ['inside lines, under names that say nothing', ['b/xab', 'b/xac', 'b/xaa'], inBlocks],
    ['at a restart', ['c/0.log', 'c/1.log'], [lineOf(text.lastIndexOf('external host was not'))]],
  ])('give the incidents of the whole when cut %s', (_, names, cuts) => {
    const parts = [0, ...cuts].map((start, at) => text.slice(start, cuts[at]));
    const paths = names.map((name, at) => file(name, name.endsWith('.gz') ? gzipSync(parts[at]) : parts[at]));
    const together = caseOf(...paths.toReversed());
    expect(factsOf(together)).toEqual(factsOf(whole()));
    expect(together.sources.map(({ path }) => path)).toEqual(names);
    expect(together.sources.reduce((sum, { records }) => sum + records, 0)).toBe(together.counts.records);

    const lineIn = (content, line) => content.split('\n')[line - 1].slice(0, 30);
    expect(
      together.incidents.flatMap(({ evidence }) =>
        evidence.map(({ file, line }) => lineIn(parts[names.indexOf(file)], line)),
      ),
    ).toEqual(whole().incidents.flatMap(({ evidence }) => evidence.map(({ line }) => lineIn(text, line))));
  });

  it.each([
    ['a copy', text],
    ['a gzipped copy', gzipSync(text)],
    ['a copy that was taken earlier', text.slice(0, lineOf(50_000))],
    ['its last lines once more', text.slice(lineOf(50_000))],
  ])('count once with %s', (_, copy) => {
    for (const name of ['d/a.log', 'e/z.log'])
      expect(factsOf(caseOf(file('d/m.log', text), file(name, copy)))).toEqual(factsOf(whole()));
  });

  it('can come from a pipe', () => {
    const cut = lineOf(inBlocks[0]);
    const { files } = report(['--together', '-', file('first.log', text.slice(0, cut))], text.slice(cut));
    expect(factsOf(files[0])).toEqual(factsOf(whole()));
  });

  it('are still read if one is missing', () => {
    const { status, stdout, stderr } = run(['report', '--together', 'gone.log', file('whole.log', text)]);
    expect([status, stderr]).toEqual([2, 'apiserver-log: gone.log: no such file\n']);
    expect(stdout).toContain('Storage stall');
  });
});

describe('the logs of two apiservers', () => {
  const serverLog = (fromMs, id) => logOf(version(fromMs), write({ id, startMs: 60_000 + id }), routine(120_000 + id));

  it.each([
    ['at the same time', serverLog(0, 1), serverLog(7000, 2)],
    ['one after the other', serverLog(0, 1), logOf(version(125_000), routine(200_000))],
  ])('make no restart when they ran %s', (_, first, second) => {
    expect(kindsOf(caseOf(file('f/a.log', first), file('f/b.log', second)))).not.toContain('restart');
    const inFolders = caseOf(file('cp-1/api.log', first), file('cp-2/api.log', second));
    expect(kindsOf(inFolders)).not.toContain('restart');
    expect(inFolders.sources.map(({ node }) => node)).toEqual(['cp-1', 'cp-2']);
  });

  it('make one incident of a stall that both saw, and name both in it', () => {
    const alone = write({ id: 9, startMs: 130_000 });
    const { incidents } = caseOf(
      file('cp-1/api.log', serverLog(0, 1)),
      file('cp-2/api.log', serverLog(7000, 2) + logOf(alone)),
    );
    expect(incidents).toMatchObject([
      {
        id: 'storage-stall-1',
        nodes: ['cp-1', 'cp-2'],
        requests: 2,
        summary: expect.stringContaining('on cp-1 and cp-2'),
        evidence: [
          { file: 'cp-1/api.log', line: 2 },
          { file: 'cp-2/api.log', line: 2 },
        ],
      },
      { id: 'storage-stall-2', nodes: ['cp-2'], requests: 1 },
    ]);
  });

  it('keep the restart of each', () => {
    const restarted = serverLog(0, 1) + logOf(version(130_000));
    const { incidents } = caseOf(file('cp-1/api.log', serverLog(7000, 2)), file('cp-2/api.log', restarted));
    expect(incidents.filter(({ kind }) => kind === 'restart')).toMatchObject([
      { subject: 'cp-2', evidence: [{ file: 'cp-2/api.log', line: 7 }] },
    ]);
  });

  const inZone = (hours, wrap, webhook) => {
    const zone = hours === 0 ? 'Z' : `+0${hours}:00`;
    const lines = [0, 60_000].map((atMs) => {
      const localMs = atMs + hours * 3_600_000;
      return wrap(
        new Date(DAY + localMs).toISOString().replace('Z', zone),
        failure(localMs, { webhook, policy: 'closed' }),
      );
    });
    return file(`zones/${webhook}.log`, logOf(lines));
  };
  const timesOf = ({ incidents }) => incidents.map(({ start }) => start.slice(-12));

  it.each([
    ['a container runtime', (time, line) => `${time} stderr F ${line}`],
    ['kubectl --timestamps', (time, line) => `${time} ${line}`],
    ["Docker's JSON", (time, line) => JSON.stringify({ log: `${line}\n`, stream: 'stderr', time })],
  ])('line up by the zones that %s states', (_, wrap) => {
    const together = caseOf(inZone(0, wrap, 'a'), inZone(2, wrap, 'b'));
    expect(timesOf(together)).toEqual(['10:00:00.000', '10:00:00.000']);
    expect(together.notices.map(({ code }) => code).join()).not.toContain('clock');
    expect(timesOf(report(['zones/b.log']).files[0])).toEqual(['12:00:00.000']);
  });

  it("take the zone of the log's own clock, where the collector has another", () => {
    const line = (webhook, time) =>
      file(`${webhook}.log`, `${time} stderr F ${failure(0, { webhook, policy: 'closed' })}\n`);
    expect(timesOf(caseOf(line('a', '2026-03-05T10:00:00.1Z'), line('b', '2026-03-05T12:00:00.1+02:00')))).toEqual([
      '10:00:00.000',
      '10:00:00.000',
    ]);
  });

  it('line up by their periods where only one states its zone, and say so', () => {
    const together = caseOf(
      inZone(0, (time, line) => `${time} ${line}`, 'a'),
      inZone(2, (_, line) => line, 'b'),
    );
    expect(timesOf(together)).toEqual(['10:00:00.000', '10:00:00.000']);
    expect(together.notices).toContainEqual({
      code: 'clock-inferred',
      message: expect.stringMatching(/b\.log.*UTC\+02:00/),
    });
  });

  it('are kept apart where nothing ties their clocks, and say so', () => {
    const far = file('far.log', logOf(klog('I', 7_650_000, 'Adding GroupVersion a v1 to ResourceManager', { pid: 9 })));
    const { notices } = caseOf(
      inZone(0, (time, line) => `${time} ${line}`, 'a'),
      far,
    );
    expect(notices).toContainEqual({ code: 'clock-unknown', message: expect.stringContaining('far.log') });
  });
});
