import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { ETCD } from '../../server/src/components/etcd';
import { LogFeed } from '../../server/src/sources/feed';
import { analyse, ROOT } from '../support/analyse';
import { logOf, routine, version } from '../support/lines';

const DAY = '2026-03-05';
const timeOf = (atMs) => new Date(Date.UTC(2026, 2, 5, 10) + atMs).toISOString().slice(11, 23) + '000';
const LEVELS = { I: 'info', W: 'warn', E: 'error', F: 'fatal' };

/** A sample is a level, a message and zap's fields as `key=value`. */
function partsOf(sample) {
  const [, msg, rest] = /^"([^"]*)"(.*)/.exec(sample.slice(2)) ?? [0, sample.slice(2), ''];
  const fields = [...rest.matchAll(/ ([\w -]+)=("(?:[^"\\]|\\.)*"|\d+)/g)].map(([, key, value]) => [
    key,
    JSON.parse(value),
  ]);
  return { level: LEVELS[sample[0]], msg, fields };
}
function zap(sample, atMs = 0, caller = 'etcdserver/server.go:1') {
  const { level, msg, fields } = partsOf(sample);
  return JSON.stringify({ level, ts: `${DAY}T${timeOf(atMs)}Z`, caller, msg, ...Object.fromEntries(fields) });
}
function zapConsole(sample, atMs = 0) {
  const { level, msg, fields } = partsOf(sample);
  const object = fields.map(([key, value]) => `"${key}": ${JSON.stringify(value)}`).join(', ');
  return [`${DAY}T${timeOf(atMs)}Z`, level, 'etcdserver/server.go:1', msg, ...(object ? [`{${object}}`] : [])].join(
    '\t',
  );
}
const capnslog = (sample, atMs = 0) =>
  `${DAY} ${timeOf(atMs)} ${sample[0].replace('F', 'C')} | etcdserver: ${sample.slice(2)}`;

/** What the finders are given. */
function rowsOf(text) {
  const feed = new LogFeed({ forEditor: false });
  feed.push(text);
  const { theCase } = finish(feed.diagnose());
  return theCase.rules.flatMap(({ code }) =>
    theCase.messagesOf(code).map((row) => ({
      code,
      subject: theCase.subjectOf(row),
      detail: theCase.detailOf(row),
      ms: theCase.index.messages.durationMs[row],
    })),
  );
}
const findingsOf = (report) => report.findings.map(({ code, subject }) => `${code} ${subject ?? ''}`.trim()).sort();
const recorded = (release, node) => readFileSync(join(ROOT, 'test/logs/etcd', release, node, 'etcd.log'), 'utf8');

describe.each(ETCD.rules)('$code', (rule) => {
  it.each(rule.samples)('takes %s in every form', (sample) => {
    const rows = rowsOf(logOf(zap(sample)));
    expect(rows.map(({ code }) => code)).toEqual(rule.severity === 'harmless' ? [] : [rule.code]);
    for (const form of sample[2] === '"' ? [zapConsole] : [zapConsole, capnslog])
      expect(rowsOf(logOf(form(sample)))).toEqual(rows);
  });
});

it.each([
  ['W sync duration of 1.25s, expected less than 1s', 'slow fdatasync', '', 1250],
  ['W "slow fdatasync" took="1m2s" expected-duration="1s"', 'slow fdatasync', '', 62_000],
  [
    String.raw`W read-only range request "key:\"/registry/pods/a/b\" " with result "range_response_count:1 size:1200000" took too long (140ms) to execute`,
    'apply request took too long',
    'read',
    140,
  ],
  [
    String.raw`W "apply request took too long" took="2s" prefix="" request="key:\"/registry/a/ took=\"9s\" read-only range\""`,
    'apply request took too long',
    '',
    2000,
  ],
  [
    'W failed to send out heartbeat on time (exceeded the 100ms timeout for 1.5s)',
    'leader failed to send out heartbeat on time',
    '',
    1500,
  ],
])('reads %s', (sample, subject, detail, ms) => {
  expect(rowsOf(logOf(zap(sample)))).toEqual([{ code: 'etcd-slow', subject, detail, ms }]);
});

describe.each(['3.3.15', '3.4.16', '3.4.16-zap'])('a recording of etcd %s', (release) => {
  const nodes = ['cp-1', 'cp-2', 'cp-3'];
  const killed = `cp-${/kill-leader (\d)/.exec(readFileSync(join(ROOT, 'test/logs/etcd', release, 'faults.txt'), 'utf8'))[1]}`;

  it('shows each injected fault, and is understood to the last line', () => {
    const reports = nodes.map((node) => analyse(recorded(release, node)));
    expect(reports.flatMap(findingsOf)).toEqual(
      expect.arrayContaining([
        'etcd-slow slow fdatasync',
        'etcd-large-read configmaps',
        'etcd-leader-lost',
        'etcd-defragmentation',
        'etcd-no-space',
      ]),
    );
    expect(reports.flatMap(findingsOf).filter((finding) => /unknown|^(?!etcd-)/.test(finding))).toEqual([]);
    expect(reports.flatMap(({ notices }) => notices)).toEqual([]);
    const restarts = reports.map(({ incidents }) => incidents.filter(({ kind }) => kind.endsWith('restart')));
    expect(restarts.map((found) => found.map(({ kind, clean }) => [kind, clean]))).toEqual(
      nodes.map((node) => (node === killed ? [['etcd-restart', false]] : [])),
    );
  });

  it('raises nothing before the first fault, though the members start seconds apart', () => {
    for (const node of nodes) {
      const lines = recorded(release, node).split('\n');
      const before = lines.slice(0, lines.findIndex((line) => line.includes('finished scheduled compaction')) + 1);
      const { findings, incidents, counts } = analyse(logOf(before));
      expect([findings.filter(({ severity }) => severity !== 'info'), incidents]).toEqual([[], []]);
      expect(counts.records).toBe(before.length);
    }
  });

  it.each([
    ['CRI', (line) => `2026-12-26T09:51:00.000000000Z stderr F ${line}\n`],
    ['Docker', (line) => `${JSON.stringify({ log: `${line}\n`, stream: 'stderr' })}\n`],
    ['a journal', (line) => `Dec 26 09:51:00 cp-1 etcd[812]: ${line}\n`],
    ['CRLF', (line) => `${line}\r\n`],
    ['a paste without line breaks', (line) => `${line} `],
  ])('gives the same rows from %s', (_, wrap) => {
    const text = recorded(release, 'cp-1');
    expect(rowsOf(text.trimEnd().split('\n').map(wrap).join(''))).toEqual(rowsOf(text));
  });
});

describe('beside the apiserver', () => {
  const start = (atMs) => zap('I "starting an etcd server" etcd-version="3.5.16"', atMs);
  const client = zap(
    'W "retrying of unary invoker failed" logger="etcd-client" error="rpc error: code = Unavailable desc = EOF"',
    9000,
    'v3@v3.6.4/retry_interceptor.go:65',
  );

  it("keeps each one's records, starts and unknown errors apart", () => {
    const report = analyse(
      logOf(version(0), start(1000), routine(2000), zap('E "no such luck"', 3000), start(8000), routine(8500), client),
    );
    expect(report.sources.map(({ format, records }) => [format, records])).toEqual([
      ['apiserver', 4],
      ['etcd', 3],
    ]);
    expect(findingsOf(report)).toEqual(['etcd-call-failed Unavailable', 'etcd-unknown-message no such luck']);
    expect(report.incidents.map(({ kind }) => kind).filter((kind) => kind.endsWith('restart'))).toEqual([
      'etcd-restart',
    ]);
  });

  it("takes a crash and gRPC's lines in etcd's log for etcd's", () => {
    const grpc = zap(
      'W [core] grpc: addrConn.createTransport failed to connect to {127.0.0.1:2379}',
      5,
      'zapgrpc/zapgrpc.go:191',
    );
    const report = analyse(logOf(start(0), grpc, 'panic: freepages: failed to get all reachable pages', start(9000)));
    expect(report.findings.map(({ code }) => code)).toEqual(['etcd-fatal']);
    expect(report.sources.map(({ format }) => format)).toEqual(['etcd']);
  });

  it("leaves other programs' zap and capnslog alone", () => {
    const others = [
      zap('W "rejected connection" error="tls: bad certificate"', 0, 'controller/controller.go:1'),
      `${DAY} ${timeOf(0)} E | op-mon: failed to dial abc`,
    ];
    expect(rowsOf(logOf(others)).filter(({ code }) => code.startsWith('etcd'))).toEqual([]);
  });
});

it('excuses a peer that is missed at the start only if it then comes', () => {
  const lines = [
    'I etcd Version: 3.3.15',
    'W health check for peer aa could not connect: connection refused',
    'W health check for peer bb could not connect: connection refused',
    'I peer aa became active',
  ];
  expect(findingsOf(analyse(logOf(lines.map((line, at) => capnslog(line, at * 5000)))))).toEqual(['etcd-peer-lost bb']);
});

it('raises nothing for an orderly stop of the leader', () => {
  const lines = [
    'I received terminated signal, shutting down...',
    'I aa [term 5] starts to transfer leadership to bb',
    'I raft.node: aa lost leader aa at term 6',
    'E failed to read bb on stream MsgApp v2 (context canceled)',
  ];
  expect(findingsOf(analyse(logOf(lines.map((line, at) => capnslog(line, at * 10)))))).toEqual([]);
});

it('takes a peer that goes as the apiserver falls silent for the end of the cluster, and an earlier one for a fault', () => {
  const lost = (peer, atMs) => zap(`W "peer became inactive" peer-id="${peer}" error="unexpected EOF"`, atMs);
  const report = analyse(logOf(version(0), lost('aa', 20_000), routine(60_000), lost('bb', 60_500)));
  expect(findingsOf(report)).toEqual(['etcd-peer-lost aa']);
});
