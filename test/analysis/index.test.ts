// The index remembers and shortens its work in several ways. None may change a result.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { attribute, dominantShare } from '../../server/src/formats/klog/traces/attribution';
import { phasesOf } from '../../server/src/formats/klog/traces/phases';
import { CATEGORIES } from '../../server/src/model/trace';
import { LogFeed } from '../../server/src/sources/feed';
import { analyse, recordedLogs } from '../support/analyse';
import { failure, klog, logOf, version } from '../support/lines';

it.each(recordedLogs())('keeps the largest share of each trace in $name', ({ path }) => {
  const onTrace = (trace) => {
    const row = feed.index.traces.length - 1;
    const largest = dominantShare(attribute(trace, phasesOf(trace)));
    expect(CATEGORIES[feed.index.traces.dominant[row]]).toBe(largest?.category ?? 'unattributed');
  };
  const feed = new LogFeed({ forEditor: false, onTrace });
  feed.push(readFileSync(path, 'utf8'));
  expect(finish(feed.diagnose()).theCase.counts.records).toBeGreaterThan(0);
});

it('tells the same words apart by their caller and their level', () => {
  const { versions, findings, incidents } = analyse(
    logOf(
      version(0),
      version(60_000, 'v1.29.4', { caller: 'controllermanager.go:187' }),
      klog('W', 61_000, 'something odd'),
      klog('F', 62_000, 'something odd'),
    ),
  );
  expect([versions, incidents.map(({ kind }) => kind)]).toEqual([['v1.29.4'], ['crash']]);
  expect(findings.map(({ code }) => code)).toEqual(['fatal', 'unknown-message']);
});

it('does so in the JSON format too, where the caller stands apart from the words', () => {
  const entry = (second, caller, msg) =>
    `${JSON.stringify({ ts: Date.UTC(2026, 0, 5, 0, 0, second), caller, msg, v: 0 })}\n`;
  const { versions, incidents } = analyse(
    entry(0, 'app/server.go:148', 'Version: v1.29.4\n') +
      entry(60, 'app/controllermanager.go:187', 'Version: v1.29.4\n'),
  );
  expect([versions, incidents]).toEqual([['v1.29.4'], []]);
});

it('notices another pod in a long JSON export whose entries are otherwise alike', () => {
  const entries = Array.from({ length: 400 }, (_, at) => {
    const log = failure(at * 1000, { policy: 'closed' });
    return JSON.stringify({
      id: at,
      log,
      kubernetes: { pod_name: `kube-apiserver-${at < 300 ? 1 : 2}` },
      time: `t${at}`,
    });
  });
  const feed = new LogFeed({ forEditor: false });
  feed.push(logOf(entries));
  finish(feed.diagnose());
  expect(feed.index.writers.list.map(({ source, records }) => [source, records])).toEqual([
    ['kube-apiserver-1', 300],
    ['kube-apiserver-2', 100],
  ]);
});
