// Several runs side by side. They differ in length, so they are compared by rate.
import type { Case } from '../case/case';
import { selectRows } from '../common/rows';
import { formatCount, formatDuration, listOf } from '../common/words';
import { finish } from '../common/work';
import { type Change, findChanges } from '../diagnosis/gate/changes';
import { runOf } from '../diagnosis/gate/troubles';
import { compareHealth, type Health } from '../diagnosis/health';
import { noticeOnTraces } from '../diagnosis/notices';
import { affectedBy, type Tally } from '../incidents/affected';
import { stalledTime } from '../incidents/storage-stall/stalled-time';
import { type ReportedLog, slowestTraceMs } from './facts';

/** A rate from a shorter log says more about its length than about the run. */
const MIN_PERIOD_MS = 60_000;
const OUTLIER_FACTOR = 3;
const MIN_OUTLIER_EVENTS = 5;
const MOST_NAMED_CHANGES = 5;
/** Of the outlier's clients and resources, the most frequent. */
const MOST_COMPARED = 200;

interface Run extends ReportedLog {
  periodMs: number;
  /** Undefined where traces are off, so that none were seen. */
  slow: number | undefined;
  stalledMs: number;
  stalls: number;
  slowestMs: number;
  failedCalls: number;
}

/** Those that had slow requests in one run and in no other, the most first. */
type OnlySlow = Record<'clients' | 'resources', Tally[]>;

export interface Comparison {
  table: string[][];
  conclusion: string;
  outlier: string | null;
  /** What the outlier has that the others lack, or has clearly more of. */
  differences: { log: ReportedLog; changes: Change[]; onlySlow: OnlySlow } | undefined;
}

export function compareRuns(logs: ReportedLog[]): Comparison {
  const runs = logs.map(measure);
  const perMinute = (run: Run, count: number): number => (count * 60_000) / Math.max(MIN_PERIOD_MS, run.periodMs || 0);
  const rate = (run: Run, count: number): string => perMinute(run, count).toFixed(1);
  const outlier =
    findOnly(runs, 'down') ??
    findOutlier(runs, 'slow traces', (run) => run.slow, perMinute) ??
    findOutlier(runs, 'failed webhook calls', (run) => run.failedCalls, perMinute) ??
    findOnly(runs, 'degraded');
  const differences = outlier && {
    log: outlier.run,
    changes: differencesOf(outlier.run, runs),
    onlySlow: onlySlowIn(outlier.run, runs),
  };
  const rows = runs.map((run) => [
    run.path,
    Number.isNaN(run.periodMs) ? '?' : formatDuration(run.periodMs),
    run.slow === undefined ? 'off' : formatCount(run.slow),
    run.slow === undefined ? '?' : rate(run, run.slow),
    Number.isNaN(run.slowestMs) ? '-' : formatDuration(run.slowestMs),
    formatCount(run.stalls),
    run.slow === undefined ? '?' : `${Math.min(100, (100 * run.stalledMs) / run.periodMs || 0).toFixed(1)}%`,
    formatCount(run.failedCalls),
    rate(run, run.failedCalls),
    run.diagnosis.health,
    run === outlier?.run ? 'outlier' : '',
  ]);
  const heading = [
    'Log',
    'Length',
    'Traces',
    'Per min',
    'Slowest',
    'Stalls',
    'Stalled',
    'Webhook failures',
    'Per min',
    'Health',
    '',
  ];
  return {
    table: [heading, ...rows],
    conclusion:
      outlier && differences
        ? outlier.words + describeDifferences(differences.changes, differences.onlySlow)
        : 'No run stands out from the others.',
    differences,
    outlier: outlier?.run.path ?? null,
  };
}

function measure({ path, diagnosis }: ReportedLog): Run {
  const { theCase, incidents, notices } = diagnosis;
  const stalls = incidents.filter((incident) => incident.kind === 'storage-stall');
  const isBlind = theCase.counts.traces === 0 && noticeOnTraces(notices);
  return {
    path,
    diagnosis,
    periodMs: theCase.lastMs - theCase.firstMs,
    slow: isBlind ? undefined : theCase.counts.traces,
    stalledMs: finish(stalledTime(stalls)).totalMs,
    stalls: stalls.length,
    slowestMs: slowestTraceMs(diagnosis),
    failedCalls: [...theCase.failures.byWebhook.values()].reduce((sum, rows) => sum + rows.length, 0),
  };
}

function findOutlier(
  runs: Run[],
  what: string,
  countOf: (run: Run) => number | undefined,
  perMinute: (run: Run, count: number) => number,
): { run: Run; words: string } | undefined {
  const [first, second] = runs
    .flatMap((run) => {
      const count = countOf(run);
      return count === undefined ? [] : { run, count, rate: perMinute(run, count) };
    })
    .sort((a, b) => b.rate - a.rate);
  if (!second || first.count < MIN_OUTLIER_EVENTS || first.rate < OUTLIER_FACTOR * second.rate) return undefined;
  return {
    run: first.run,
    words: `${first.run.path} is the outlier: ${first.rate.toFixed(1)} ${what} a minute, against at most ${second.rate.toFixed(1)} in the others.`,
  };
}

function findOnly(runs: Run[], health: Health): { run: Run; words: string } | undefined {
  const [run, other] = runs.filter(({ diagnosis }) => compareHealth(diagnosis.health, health) <= 0);
  return run && !other ? { run, words: `${run.path} is the outlier: it alone is ${run.diagnosis.health}.` } : undefined;
}

function differencesOf(outlier: Run, runs: Run[]): Change[] {
  const others = runs
    .filter((run) => run !== outlier)
    .map(({ diagnosis }) => runOf(diagnosis.theCase, diagnosis.health, diagnosis.found));
  return findChanges(outlier.diagnosis, outlier.diagnosis.found, others);
}

function onlySlowIn(outlier: Run, runs: Run[]): OnlySlow {
  const slowRows = (theCase: Case): Uint32Array =>
    finish(selectRows(theCase.index.traces.length, (row) => theCase.isSlowRequest(row)));
  // A run without traces cannot say who was not slow in it.
  const others = runs.filter((run) => run !== outlier && run.slow !== undefined);
  const only = (aspect: 'client' | 'resource', tallies: Tally[]): Tally[] => {
    const known = new Set<string>();
    for (const { theCase } of others.map(({ diagnosis }) => diagnosis))
      for (const row of slowRows(theCase)) known.add(theCase.index.nameOf(row, aspect));
    return others.length === 0 ? [] : tallies.filter(({ name }) => !known.has(name));
  };
  const { clients, resources } = affectedBy(outlier.diagnosis.theCase, {
    traces: Array.from(slowRows(outlier.diagnosis.theCase)),
  });
  return {
    clients: only('client', clients.top(MOST_COMPARED)),
    resources: only('resource', resources.top(MOST_COMPARED)),
  };
}

function describeDifferences(changes: Change[], { clients, resources }: OnlySlow): string {
  const sentence = (opening: string, change: Change['change']): string => {
    const items = changes
      .filter((one) => one.change === change)
      .map(({ title, reason }) => `"${title}"${reason && ` (${reason})`}`);
    return items.length === 0 ? '' : ` ${opening} ${listOf(items, MOST_NAMED_CHANGES)}.`;
  };
  const slow = (word: string, tallies: Tally[]): string => {
    const items = tallies.map(({ name, count }) => `${name} (${formatCount(count)})`);
    return items.length === 0 ? '' : ` Only it has slow requests ${word} ${listOf(items, MOST_NAMED_CHANGES)}.`;
  };
  const troubles = sentence('Only it has', 'new') + sentence('Clearly worse than in any other is', 'worse');
  return troubles + slow('from', clients) + slow('for', resources) || ' It has no trouble that the others lack.';
}
