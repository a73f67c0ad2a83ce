// A lost quorum is one outage, whichever endpoints and calls failed in it.
import type { Case } from '../../case/case';
import { LOCAL_ADDRESS, nameOf } from '../../case/etcd/members';
import { groupBy, latestBefore } from '../../common/rows';
import type { Work } from '../../common/work';
import type { RuleCode } from '../../components/components';
import { commandsFor } from '../etcd/commands';
import { findQuorumLosses, type QuorumLoss } from '../etcd/quorum';
import { rowsBetween } from '../etcd/times';
import { inTimeOrder, mainCauseOf } from '../failures';
import type { Found } from '../kind';
import type { OutageFacts } from './facts';
import { BRIEF_MS, REFUSALS, runOf, type Streak } from './lines';

const TELLING: RuleCode[] = ['etcd-leader-lost', 'etcd-no-leader'];

type Loss = Omit<QuorumLoss, 'missing' | 'told' | 'onlyOf'> & Pick<OutageFacts, 'missing' | 'onlyOf'>;

/** Returns the outages in which etcd had no leader, and the streaks that are no part of one. */
export function* takeQuorumLosses(
  theCase: Case,
  streaks: Streak[],
): Work<{ found: Found<OutageFacts>[]; rest: Streak[] }> {
  const { timeMs } = theCase.index.messages;
  const logged = (yield* findQuorumLosses(theCase)).map((loss): Loss => {
    const absences = new Map(loss.cause === 'no-quorum' ? loss.missing.map((one) => [one.member, one]) : []);
    for (const member of loss.onlyOf ?? []) absences.delete(member);
    const missing = Array.from(absences.values(), ({ member, cause, connection }) => ({
      name: nameOf(member),
      connection: cause === 'unreachable' ? connection : '',
      readLog: commandsFor(theCase, member).readLog,
    }));
    const onlyOf = loss.onlyOf?.map(nameOf) ?? null;
    return { ...loss, onlyOf, missing: missing.sort((a, b) => a.name.localeCompare(b.name)) };
  });
  const hasEtcdLog = theCase.components.writersOf('etcd').length > 0;
  const losses = hasEtcdLog ? logged : yield* inferLosses(theCase, streaks);
  const isPartOf = ({ topic, rows }: Streak, { cause, endMs, isOngoing }: Loss): boolean =>
    (topic === 'leader-election' ||
      (cause === 'no-quorum' && !REFUSALS.includes(topic) && !LOCAL_ADDRESS.test(topic))) &&
    (isOngoing || timeMs[rows[rows.length - 1]] <= endMs + BRIEF_MS);
  const lossAt = latestBefore(losses);
  const parts = yield* groupBy(streaks, (streak) => {
    const loss = lossAt(timeMs[streak.rows[0]] + BRIEF_MS);
    return loss && isPartOf(streak, loss) ? loss : undefined;
  });
  const found: Found<OutageFacts>[] = [];
  for (const loss of losses) {
    const { cause, startMs, endMs, isOngoing, missing, onlyOf, leadMs } = loss;
    const rows = yield* inTimeOrder(theCase, [loss.rows, ...(parts.get(loss) ?? []).map((streak) => streak.rows)]);
    const anchor = loss.rows.find((row) => TELLING.includes(theCase.codeOf(row))) ?? loss.rows[0];
    found.push({
      severity: 'error',
      cause,
      subject: null,
      startMs,
      endMs,
      evidence: { traces: [], messages: [...new Set(rows)] },
      anchor: { table: 'messages', row: anchor },
      facts: {
        lines: rows.length,
        nuance: '',
        error: '',
        isBlocking: true,
        isOngoing,
        isPartial: false,
        wasWaitedOut: false,
        wasStopped: false,
        isOfMember: true,
        isKine: false,
        hasEtcdLog,
        etcdStartedMs: NaN,
        missing,
        onlyOf,
        leadMs,
        commands: commandsFor(theCase, undefined),
      },
    });
  }
  return { found, rest: parts.get(undefined) ?? [] };
}

/** From the apiserver's side: two endpoints are away, and one that answers says for a while that it cannot serve. */
function* inferLosses(theCase: Case, streaks: Streak[]): Work<Loss[]> {
  const { timeMs } = theCase.index.messages;
  const dials = streaks
    .filter(({ topic }) => /:\d+$/.test(topic))
    .map((streak) => ({
      ...streak,
      startMs: timeMs[streak.rows[0]],
      endMs: timeMs[streak.rows[streak.rows.length - 1]],
    }))
    .sort((a, b) => a.startMs - b.startMs);
  const losses: Loss[] = [];
  let [earlier] = dials;
  for (const later of dials.slice(1)) {
    const [startMs, endMs] = [later.startMs, Math.min(earlier.endMs, later.endMs)];
    const rows = rowsBetween(theCase, 'etcd-error', startMs, endMs + BRIEF_MS).filter((row) =>
      /leader|timed out/.test(theCase.subjectOf(row)),
    );
    const lastMs = timeMs[rows[rows.length - 1]];
    if (
      endMs - startMs >= BRIEF_MS &&
      lastMs - timeMs[rows[0]] >= BRIEF_MS / 2 &&
      !(startMs <= (losses.at(-1)?.endMs ?? NaN))
    ) {
      const missing: Loss['missing'] = [];
      for (const { topic, rows: own } of [earlier, later]) {
        const connection = (yield* mainCauseOf(theCase, own)).cause ?? '';
        missing.push({ name: topic, connection, readLog: commandsFor(theCase, undefined).readLog });
      }
      const run = runOf(theCase, rows[rows.length - 1]);
      const hasLeader = theCase.subjectOf(rows[rows.length - 1]) === 'leader changed';
      const isOngoing =
        !hasLeader &&
        run !== undefined &&
        theCase.runs.isFinal(run) &&
        run.endMs - Math.min(endMs, lastMs) <= 2 * BRIEF_MS;
      losses.push({
        cause: 'no-quorum',
        startMs,
        endMs: Math.max(endMs, lastMs),
        rows,
        isOngoing,
        missing,
        onlyOf: null,
        leadMs: 0,
      });
    }
    if (later.endMs > earlier.endMs) earlier = later;
    yield;
  }
  return losses;
}
