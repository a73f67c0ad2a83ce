import type { Case } from '../../case/case';
import { findMembers, type Member, nameOf } from '../../case/etcd/members';
import type { Work } from '../../common/work';
import { type Absence, findAbsences } from '../etcd/absences';
import { type Commands, commandsFor } from '../etcd/commands';
import { findQuorumLosses } from '../etcd/quorum';
import { MAX_RESTART_MS, rowsBetween } from '../etcd/times';
import { inTimeOrder, quoteError } from '../failures';
import type { Found } from '../kind';

/** The election that follows the loss of a leader, and the health checks that fail with it, come within this. */
const AFTERMATH_MS = 10_000;

/** Logs that end this soon after a member was told to stop can be those of a cluster that is being shut down. */
const MAX_SHUTDOWN_MS = 60_000;

export interface MemberFailure {
  id: string | null;
  address: string | null;
  /** Its last words, or empty. */
  reason: string;
  connection: string;
  /** Of the line that gives the cause, or empty. */
  error: string;
  exits: number;
  /** The first and the last. */
  exitsMs: [number, number] | undefined;
  lines: number;
  wasStopped: boolean;
  wasCutOff: boolean;
  isOver: boolean;
  isOngoing: boolean;
  /** The members whose logs go on meanwhile, with a leader. */
  serving: string[];
  /** It does not serve, and the logs show nothing that does. */
  isAlone: boolean;
  commands: Commands;
}

/** Whether the absence is only that of a member which was started again, so that its restart tells it. */
export function isRestart({ runs, index }: Case, { cause, isOver, starts }: Absence): boolean {
  const { writer, timeMs } = index.messages;
  return cause === 'unreachable' && isOver && starts.some((row) => runs.at(writer[row], timeMs[row])?.previous);
}

export function* findMemberFailures(theCase: Case): Work<Found<MemberFailure>[]> {
  const members = yield* findMembers(theCase);
  const { timeMs } = theCase.index.messages;
  const absences = (yield* findAbsences(theCase)).filter(({ rows }) => rows.length > 0);
  const losses = yield* findQuorumLosses(theCase);
  const told = new Set(losses.flatMap((loss) => loss.told));
  const inLoss = new Set(losses.flatMap((loss) => loss.missing));
  const stopped = new Set(
    absences.flatMap(({ member, isOngoing, exits }) => (isOngoing && exits.length > 0 ? member : [])),
  );
  const found: Found<MemberFailure>[] = [];
  for (const absence of absences) {
    if (told.has(absence) || isRestart(theCase, absence)) continue;
    const { member, cause, startMs, endMs, causeRow, exits, isOver, isOngoing } = absence;
    const isUp = (other: Member): boolean =>
      other !== member &&
      other.lastMs >= startMs &&
      !stopped.has(other) &&
      !other.writers.some((writer) => member.writers.includes(writer));
    const serving = inLoss.has(absence) ? [] : members.all.filter(isUp);
    // With other members to go to, only the apiserver's log can say whether it lost its storage.
    const isApiserverUp = theCase.runs
      .of('apiserver')
      .some((run) => run.ended === null && run.endMs > startMs + AFTERMATH_MS);
    const isAlone = exits.length > 0 && serving.length === 0 && !(isApiserverUp && members.all.length > 1);
    const wasStopped = absence.stop !== undefined && cause === 'unreachable';
    // Taking a member out is how a control plane is scaled down or replaced, unless it is then started again.
    const isPlanned =
      (wasStopped && endMs - startMs < (isOver ? MAX_RESTART_MS : MAX_SHUTDOWN_MS)) ||
      (cause === 'removed' && exits.length === 1 && serving.length > 0);
    found.push({
      severity: isPlanned ? 'info' : exits.length > 0 ? 'error' : 'warning',
      cause,
      subject: nameOf(member) || null,
      startMs,
      endMs,
      evidence: { traces: [], messages: yield* evidenceOfAbsence(theCase, absence) },
      anchor: { table: 'messages', row: causeRow },
      facts: {
        id: member.id ?? null,
        address: member.address ?? null,
        reason: exits.includes(causeRow) ? theCase.subjectOf(causeRow) : '',
        connection: absence.connection,
        error: quoteError(theCase.exampleOf({ table: 'messages', row: causeRow })),
        exits: exits.length,
        exitsMs: exits.length > 0 ? [timeMs[exits[0]], timeMs[exits[exits.length - 1]]] : undefined,
        lines: absence.rows.length,
        wasStopped,
        wasCutOff: absence.wasCutOff,
        isOver,
        isOngoing: isOngoing && !isPlanned,
        serving: serving.map(nameOf).sort(),
        isAlone,
        commands: commandsFor(theCase, member),
      },
    });
  }
  return found;
}

/** With the election that it set off, and its own failed health checks. */
export function* evidenceOfAbsence(theCase: Case, { member, rows, stop, startMs, endMs }: Absence): Work<number[]> {
  const members = yield* findMembers(theCase);
  const lists = [
    rows,
    stop === undefined ? [] : [stop],
    rowsBetween(theCase, 'etcd-leader-lost', startMs - AFTERMATH_MS / 2, startMs + AFTERMATH_MS),
    rowsBetween(theCase, 'etcd-unhealthy', startMs, endMs + AFTERMATH_MS).filter(
      (row) => members.authorOf(row) === member,
    ),
  ];
  return [...new Set(yield* inTimeOrder(theCase, lists))];
}
