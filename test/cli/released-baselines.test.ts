// Each file in reports-of-0.1 holds, by path, what that commit's `report --format json` printed for the logs beside it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../support/analyse';
import { commandInFolder } from '../support/cli';
import { failure, klog, logOf, routine, version } from '../support/lines';

const LOGS = join(ROOT, 'test', 'logs');
const { run, file } = commandInFolder();
const PORT_IN_USE = logOf(
  version(0),
  klog(
    'E',
    50,
    '"command failed" err="failed to create listener: failed to listen on 0.0.0.0:6443: listen tcp 0.0.0.0:6443: bind: address already in use"',
    { caller: 'run.go:74' },
  ),
);

describe.each(['826e2e2', '9ec9814'])('a report that %s saved', (commit) => {
  const saved = JSON.parse(gunzipSync(readFileSync(join(LOGS, 'reports-of-0.1', `${commit}.json.gz`))).toString());
  const statusOf = (path, inputs, text) =>
    run(['report', ...inputs, '--fail-on=new', '--baseline', file('saved.json', JSON.stringify(saved[path]))], text)
      .status;

  it.each(Object.keys(saved))('passes %s, which it was made from', (path) =>
    expect(statusOf(path, [join(LOGS, path)])).toBe(0),
  );

  if (commit === '9ec9814')
    it('passes a case of whose etcd log it read less, and in which it saw nothing', () => {
      const path = 'cases/1.34.3-default';
      const [entry] = structuredClone(saved[path]).files;
      for (const source of entry.sources) if (source.format === 'etcd') source.records -= 5;
      const baseline = file('less.json', JSON.stringify({ ...saved[path], files: [{ ...entry, incidents: [] }] }));
      expect(run(['report', join(LOGS, path), '--fail-on=new', '--baseline', baseline]).status).toBe(0);
    });

  it('passes the same failure in another run', () =>
    expect(statusOf('failures/1.34.3-port-in-use/apiserver.log', [], PORT_IN_USE)).toBe(0));

  it('fails what it lacks', () => {
    const rejected = [0, 1, 2, 3].map((at) => failure(100_000 + at, { webhook: 'new.example.com', policy: 'closed' }));
    for (const log of [PORT_IN_USE, logOf(version(0), routine(70_000), rejected, routine(300_000))])
      expect(statusOf('recorded/1.25.3-default/apiserver.log', [], log)).toBe(1);
  });

  it('fails its own log once an outage is added to it', () => {
    const path = 'recorded/1.29.4-healthy/apiserver.log';
    const text = readFileSync(join(LOGS, path), 'utf8');
    const stamp = text.trimEnd().split('\n').at(-1).slice(1, 21);
    const rejected = failure(0, { webhook: 'new.example.com', policy: 'closed' }).replace(/^W.{20}/, `W${stamp}`);
    expect(statusOf(path, [], text + logOf(rejected))).toBe(1);
  });
});
