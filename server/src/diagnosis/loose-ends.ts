// What the log shows that no incident speaks for. It must not vanish behind a quiet verdict.
import type { Case } from '../case/case';
import { flagTraces } from '../case/evidence';
import { sumOf } from '../common/rows';
import { clipWords } from '../common/word-count';
import { countOf, formatDuration } from '../common/words';
import { eachMatch, type Work } from '../common/work';
import { ruleIdOf } from '../index/rules';
import type { Evidence, Severity } from '../model/finding';
import type { Incident } from '../model/incident';
import { WaitKind } from '../model/trace';
import type { Candidate } from './candidate';
import { eachLooseRequest, type LooseRequest } from './clients/slow-requests';
import { harmOfMisses, harmOfSlowRequest, type Health, missesObjective, worstOf } from './health';
import type { ReportedPeriod } from './period';
import { rankOf } from './rank';

export function* findLooseEnds(theCase: Case, incidents: Incident[], span: ReportedPeriod): Work<Candidate[]> {
  return [
    ...(yield* findOtherSlowRequests(theCase, incidents, span)),
    ...(yield* findRefusedWrites(theCase, span)),
    ...(yield* findSidecarExits(theCase)),
  ];
}

function looseEnd(topic: string, harm: Health, evidence: Evidence, gist: string, brief: string): Candidate {
  const severity: Severity = harm === 'healthy' ? 'info' : 'warning';
  return {
    text: `${gist}.`,
    gist,
    brief,
    severity,
    harm,
    rank: rankOf(severity, topic),
    evidence,
    incident: undefined,
    effects: [],
  };
}

function* findOtherSlowRequests(theCase: Case, incidents: Incident[], span: ReportedPeriod): Work<Candidate[]> {
  const { index } = theCase;
  const { timeMs, totalMs } = index.traces;
  const isExplained = yield* flagTraces(theCase, incidents);
  const all: { count: number; harm: Health; slowest?: LooseRequest } = { count: 0, harm: 'healthy' };
  let misses = 0;
  const add = (request: LooseRequest): void => {
    if (!span.includes(request.startMs, request.totalMs)) return;
    all.count++;
    misses += Number(missesObjective(request.totalMs, request.name));
    if (!all.slowest || request.totalMs > all.slowest.totalMs) all.slowest = request;
    if (all.harm === 'healthy') all.harm = harmOfSlowRequest(request.totalMs, request.name);
  };
  yield* eachMatch(isExplained, 0, (row) => {
    if (theCase.isSlowRequest(row))
      add({
        startMs: timeMs[row],
        totalMs: totalMs[row],
        name: index.nameOf(row, 'name'),
        evidence: { table: 'traces', row },
      });
  });
  yield* eachLooseRequest(theCase, incidents, add);
  const { count, slowest } = all;
  if (!slowest) return [];
  const logged = sumOf(index.traffic.sources, ({ requests }) => requests);
  const harm = worstOf([all.harm, harmOfMisses(misses, logged)]);
  const hasOthers = isExplained.includes(1) || incidents.some(({ evidence }) => evidence.requests?.length);
  const brief = countOf(count, hasOthers ? 'other slow request' : 'slow request');
  const why = slowest.spent
    ? `${count > 1 ? 'the slowest ' : ''}mostly ${slowest.spent}`
    : 'for reasons that the log does not tie to an incident';
  const gist = `${brief} took ${count > 1 ? 'up to ' : ''}${formatDuration(slowest.totalMs)}, ${why}`;
  return [looseEnd('other-slow-requests', harm, slowest.evidence, gist, brief)];
}

/** etcd turned them down at once, which makes no stall. */
function* findRefusedWrites({ index: { waits } }: Case, span: ReportedPeriod): Work<Candidate[]> {
  const rows: number[] = [];
  yield* eachMatch(
    waits.kind.subarray(0, waits.length),
    WaitKind.RefusedTxn,
    (row) => span.includes(waits.startMs[row], waits.durationMs[row]) && rows.push(row),
  );
  if (rows.length === 0) return [];
  const brief = countOf(rows.length, 'refused write');
  const gist = `The traces show ${brief}, for an object that is too large or an etcd that is full`;
  return [looseEnd('refused-writes', 'degraded', { table: 'traces', row: waits.trace[rows[0]] }, gist, brief)];
}

/** It is not the apiserver's end, but whoever sees the F line wants to know whose it is. */
function* findSidecarExits(theCase: Case): Work<Candidate[]> {
  const { messages, writers } = theCase.index;
  const sourceOf = (row: number): string => writers.list[messages.writer[row]].source;
  let last: number | undefined;
  yield* eachMatch(messages.rule.subarray(0, messages.length), ruleIdOf('fatal'), (row) => {
    if (theCase.components.isForeign[messages.writer[row]] && sourceOf(row).includes('kube-apiserver')) last = row;
  });
  if (last === undefined) return [];
  const name = /^\[(\S+) of pod |([\w-]+)\W*$/.exec(sourceOf(last))?.slice(1).find(Boolean);
  const gist = `The sidecar ${name}, which is not the apiserver, ended on an error: ${clipWords(theCase.subjectOf(last), 16)}`;
  return [looseEnd('sidecar', 'healthy', { table: 'messages', row: last }, gist, "a sidecar's exit")];
}
