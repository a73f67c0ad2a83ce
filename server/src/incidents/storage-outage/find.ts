import type { Case } from '../../case/case';
import { findMembers, LOCAL_ADDRESS, type Member } from '../../case/etcd/members';
import type { Run } from '../../case/run';
import { filterRows } from '../../common/rows';
import type { Work } from '../../common/work';
import { readDetail } from '../../formats/etcd/messages/detail';
import { type Absence, findAbsences } from '../etcd/absences';
import { type Commands, commandsFor } from '../etcd/commands';
import { latestOfEach, rowsBetween } from '../etcd/times';
import { mainCauseOf, quoteError } from '../failures';
import { type Found, windowOf } from '../kind';
import type { OutageFacts } from './facts';
import { BRIEF_MS, DIALS, findStreaks, REFUSALS, runOf, type Streak } from './lines';
import { takeQuorumLosses } from './quorum';

const ONGOING_MS = 10_000;
const MIN_QUIET_MS = 2000;
/** A container that is told to stop is killed after 30 s. */
const GRACE_PERIOD_MS = 45_000;

type AbsenceFinders = Map<Member | undefined, (timeMs: number) => Absence | undefined>;

export function* findOutages(theCase: Case): Work<Found<OutageFacts>[]> {
  const { found, rest } = yield* takeQuorumLosses(theCase, yield* findStreaks(theCase));
  const absenceAt = yield* latestOfEach(yield* findAbsences(theCase));
  const commands = commandsFor(theCase, undefined);
  for (const streak of rest) found.push(yield* describeOutage(theCase, streak, absenceAt, commands));
  return found;
}

/** How long a log must go on without a failure to show that dials work again: well over their longest pause. */
function quietAfter({ index: { messages } }: Case, rows: number[]): number {
  let gapMs = 0;
  for (let at = 1; at < rows.length; at++)
    gapMs = Math.max(gapMs, messages.timeMs[rows[at]] - messages.timeMs[rows[at - 1]]);
  return Math.min(ONGOING_MS, Math.max(MIN_QUIET_MS, 2.5 * gapMs));
}

/** What etcd's logs show of the member that these dials went to. */
function* absenceBehind(theCase: Case, { topic, rows }: Streak, absenceAt: AbsenceFinders): Work<Absence | undefined> {
  if (REFUSALS.includes(topic) || absenceAt.size === 0) return undefined;
  const { timeMs, writer } = theCase.index.messages;
  const member = (yield* findMembers(theCase)).at(topic || 'localhost', writer[rows[0]]);
  const absence = absenceAt.get(member)?.(timeMs[rows[0]] + MIN_QUIET_MS);
  return absence && absence.endMs >= timeMs[rows[0]] - MIN_QUIET_MS ? absence : undefined;
}

/** Whether an apiserver on another node is not known to have stopped, and has a member of its own to go to. */
function hasOtherApiserver({ runs }: Case, run: Run | undefined, absence: Absence | undefined): boolean {
  const isOther = (other: Run): boolean =>
    other.log !== run?.log && other.ended === null && !runs.of('apiserver').some(({ previous }) => previous === other);
  return absence !== undefined && absence.rows.length > 0 && runs.of('apiserver').some(isOther);
}

function* describeOutage(
  theCase: Case,
  streak: Streak,
  absenceAt: AbsenceFinders,
  commands: Commands,
): Work<Found<OutageFacts>> {
  const { topic, rows } = streak;
  const { timeMs } = theCase.index.messages;
  const { cause: told, row } = yield* mainCauseOf(theCase, rows);
  const window = windowOf(theCase, rows);
  const { startMs, endMs } = window;
  const [first, run] = [runOf(theCase, rows[0]), runOf(theCase, rows[rows.length - 1])];
  const calls = yield* filterRows(rows, (row) => !DIALS.includes(theCase.codeOf(row)));
  // Older clients only see the connection reset. Why is in etcd's log, if that is in the case.
  const wasRejected =
    (told === null || told === 'dropped') &&
    rowsBetween(theCase, 'etcd-rejected-connection', startMs, endMs).some((row) => isOfClientCertificate(theCase, row));
  const isRefusal = REFUSALS.includes(topic);
  const isCutOff = calls.some((row) => theCase.detailOf(row).endsWith('cut-off'));
  const neverServed = [first, run].some((one) => one?.wasNeverReady && one.rows.serving === undefined);
  const serving = run?.rows.serving;
  const wasWaitedOut =
    (!neverServed && serving !== undefined && endMs <= timeMs[serving] && calls.length === 0) ||
    (!isRefusal && isInSupervisorsStart(theCase, rows));
  const isBrief = !(endMs - startMs >= BRIEF_MS);
  const isOnlyEndpoint =
    LOCAL_ADDRESS.test(topic) || topic === 'kine.sock' || (!isRefusal && (yield* isOnlyMember(theCase, streak)));
  const isBlocking =
    !wasWaitedOut && (isRefusal || isCutOff || neverServed || isOnlyEndpoint || keptTimingOut(theCase, rows));
  const lastMs = run?.rows.signal === undefined ? (run?.endMs ?? theCase.lastMs) : timeMs[run.rows.signal];
  const example = theCase.exampleOf({ table: 'messages', row });
  // The lines just before a signal are left out as part of the shutdown, which makes a silence that is none.
  const isDialling = !isRefusal && !neverServed && run?.rows.signal === undefined;
  const quietMs = isDialling ? quietAfter(theCase, rows) : ONGOING_MS;

  const absence = yield* absenceBehind(theCase, streak, absenceAt);
  const stopMs = absence?.cause === 'unreachable' ? timeMs[absence.stop ?? -1] : NaN;
  // The tail of a log can lack the apiserver's own signal, but it shows that the run ended.
  const isOfShutdown = first === run && (run?.endMs ?? NaN) - stopMs <= GRACE_PERIOD_MS && !neverServed;
  const isPlanned = isOfShutdown || (stopMs > 0 && absence?.isOver === true && (!isBlocking || isBrief));
  const alarm = isRefusal ? alarmAfter(theCase, topic, endMs) : undefined;
  return {
    ...window,
    severity:
      wasWaitedOut || isPlanned || (rows.length < 3 && !isRefusal && !isCutOff && !neverServed)
        ? 'info'
        : isBlocking
          ? 'error'
          : 'warning',
    isBackground: isPlanned,
    cause: isRefusal ? topic : wasRejected ? 'certificate-rejected' : told,
    subject: isRefusal || topic === '' ? null : topic,
    example,
    facts: {
      lines: rows.length,
      nuance: /expired|disk/.exec(theCase.detailOf(row))?.[0] ?? '',
      error: told === null ? quoteError(example) : '',
      isBlocking,
      isOngoing:
        !isPlanned &&
        !absence?.isOver &&
        !alarm?.mayBeCleared &&
        (alarm?.lastMs ?? endMs) >= lastMs - quietMs &&
        (run === undefined || theCase.runs.isFinal(run)) &&
        (!isBrief || neverServed || topic === 'no-space' || topic === 'corrupt'),
      isPartial: hasOtherApiserver(theCase, run, absence),
      wasWaitedOut,
      wasStopped: stopMs > 0,
      isOfMember: absence !== undefined && absence.rows.length + absence.starts.length > 0,
      hasEtcdLog: theCase.components.writersOf('etcd').some(({ firstMs }) => firstMs <= endMs),
      etcdStartedMs: timeMs[rowsBetween(theCase, 'etcd-start', startMs, endMs + BRIEF_MS)[0]] ?? NaN,
      isKine: topic === 'kine.sock' || (theCase.codeOf(row) === 'database-error' && !example?.includes('etcdserver')),
      missing: [],
      onlyOf: null,
      leadMs: 0,
      commands,
    },
  };
}

/** Not of a peer's, nor of etcd's own, which a client can refuse in turn. */
function isOfClientCertificate(theCase: Case, row: number): boolean {
  const { port, fault } = readDetail(theCase.detailOf(row));
  return port !== 'peer' && fault === undefined;
}

function* isOnlyMember(theCase: Case, { topic, rows }: Streak): Work<boolean> {
  const members = yield* findMembers(theCase);
  const member = members.at(topic, theCase.index.messages.writer[rows[0]]);
  return members.all.length === 1 && member?.address !== undefined && member.cluster !== undefined;
}

/** 3.6 logs nothing when an alarm is cleared, but space has to be freed for that. */
function alarmAfter(theCase: Case, topic: string, endMs: number): { mayBeCleared: boolean; lastMs: number } {
  const defragmentations = topic === 'no-space' ? rowsBetween(theCase, 'etcd-defragmentation', endMs, Infinity) : [];
  return {
    mayBeCleared:
      rowsBetween(theCase, 'etcd-alarm-cleared', endMs, Infinity).length > 0 ||
      defragmentations.some((row) => theCase.detailOf(row) !== 'nothing-freed'),
    lastMs: theCase.index.messages.timeMs[defragmentations[0]] ?? endMs,
  };
}

/** With another endpoint to go to, requests time out for the length of an election at most. */
function keptTimingOut(theCase: Case, rows: number[]): boolean {
  const { timeMs, writer } = theCase.index.messages;
  const { hostOf } = theCase.components;
  const own = rowsBetween(theCase, 'request-timeout', timeMs[rows[0]], timeMs[rows[rows.length - 1]]).filter(
    (row) => hostOf[writer[row]] === hostOf[writer[rows[0]]],
  );
  // They began with it, so they are not those of some later trouble.
  return timeMs[own[0]] - timeMs[rows[0]] <= 2 * BRIEF_MS && timeMs[own[own.length - 1]] - timeMs[own[0]] >= BRIEF_MS;
}

/** k3s and RKE2 start etcd themselves, and call it until it answers. */
function isInSupervisorsStart({ runs, index }: Case, rows: number[]): boolean {
  const { timeMs, writer } = index.messages;
  const { log } = index.writers.list[writer[rows[0]]];
  const run = runs.of('supervisor').findLast((one) => one.log === log && one.startMs <= timeMs[rows[0]]);
  return run?.rows.start !== undefined && timeMs[rows[rows.length - 1]] <= timeMs[run.rows.ready ?? -1];
}
