// The times in which a member of etcd was not part of its cluster, going by its own log, its peers' and the apiserver's.
import type { Case } from '../../case/case';
import { oncePerCase } from '../../case/once';
import { findMembers, type Member, type Members } from '../../case/etcd/members';
import { groupBy, joinRows, sortRows } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import type { RuleCode } from '../../components/components';
import { findLeaderless, type Leaderless } from './leaderless';
import { latestOfEach, MAX_BACK_OFF_MS } from './times';

const EXITS: RuleCode[] = ['etcd-fatal', 'etcd-bad-flags', 'etcd-removed'];
const COMPLAINTS: RuleCode[] = ['etcd-peer-lost', 'etcd-cluster-mismatch', 'etcd-rejected-connection'];
/** Each is of a call that has just failed, where a probe can repeat an old error. */
const REFUSALS: RuleCode[] = ['etcd-cluster-mismatch', 'etcd-rejected-connection'];
/** These tell when an absence began and ended, but are none by themselves. */
const HINTS: RuleCode[] = ['etcd-stop', 'etcd-start', 'etcd-unreachable'];
const RETURNS: RuleCode[] = ['etcd-ready', 'etcd-leader-elected', 'etcd-peer-active', 'etcd-member-left'];
/** The most telling first. What is not here only says that a connection failed. */
const CAUSES = [
  'no-space',
  'removed',
  'config',
  'crash',
  'cluster-mismatch',
  'certificate-date',
  'certificate-trust',
  'certificate-name',
  'certificate-rejected',
  'tls',
];
const CONNECTION_CAUSES = ['refused', 'dns', 'unreachable', 'timeout', 'dropped'];
/** A peer probes a member every 30 s, and every 5 s once it has missed it. */
const GAP_MS = 60_000;
/** A probe reports its last error for this long after the member is back. */
const STALE_MS = 10_000;
/** zap logs a panic, and the Go runtime prints it again. */
const SAME_EXIT_MS = 1000;

export interface Absence {
  member: Member;
  /** One of `CAUSES`, or `unreachable`. */
  cause: string;
  /** How connections to it failed, as a code of `formats/causes`. Empty if no line says. */
  connection: string;
  startMs: number;
  endMs: number;
  /** etcd's lines that show it, oldest first. Empty if there are only a stop, a start or the apiserver's dials. */
  rows: number[];
  /** The one of those that gives the cause. */
  causeRow: number;
  exits: number[];
  starts: number[];
  /** The signal with which it began. */
  stop: number | undefined;
  /** The member came back, or was removed. */
  isOver: boolean;
  /** It is not over, and the logs that would show its end show it instead. */
  isOngoing: boolean;
  /** It ran, but without the leader that the others had. */
  wasCutOff: boolean;
}

/** Oldest first. */
export const findAbsences = oncePerCase(function* (theCase: Case): Work<Absence[]> {
  const members = yield* findMembers(theCase);
  if (members.all.length === 0) return [];
  const { timeMs } = theCase.index.messages;
  const cutOff = (yield* findLeaderless(theCase)).filter(({ isCutOff }) => isCutOff);
  const codes: RuleCode[] = [...EXITS, 'etcd-disk-full', ...COMPLAINTS, ...HINTS, ...RETURNS];
  const lists = [...codes.map((code) => theCase.messagesOf(code)), ...cutOff.map(({ rows }) => rows)];
  const rows = yield* sortRows(joinRows(lists).sort(), timeMs);
  const absences: Absence[] = [];
  for (const [member, own] of yield* groupBy(rows, yield* whoIsMeant(theCase, members, cutOff))) {
    if (!member) continue;
    for (const spell of yield* splitIntoSpells(theCase, own))
      absences.push(yield* describeAbsence(theCase, members, member, spell));
  }
  return absences.sort((a, b) => a.startMs - b.startMs || 0);
});

/** Makes the function that tells which member a row is about. Both ends of a broken connection blame the other. */
function* whoIsMeant(theCase: Case, members: Members, cutOff: Leaderless[]): Work<(row: number) => Member | undefined> {
  const { timeMs, writer, subject } = theCase.index.messages;
  const cutOffAt = yield* latestOfEach(cutOff);
  const sizes = yield* groupBy(members.all, ({ cluster }) => cluster);
  const sizeOf = (cluster: string | undefined): number => sizes.get(cluster)?.length ?? 1;
  const byAddress = new Map<number, Member | undefined>();
  const addressed = (row: number): Member | undefined => {
    const key = subject[row] * 0x10000 + writer[row];
    if (!byAddress.has(key)) byAddress.set(key, members.at(theCase.subjectOf(row), writer[row]));
    return byAddress.get(key);
  };
  return (row) => {
    const code = theCase.codeOf(row);
    const { cause, fault, port, cluster, peerCluster } = members.tagsOf(row);
    if (code === 'etcd-unreachable') return CONNECTION_CAUSES.includes(cause) ? addressed(row) : undefined;
    const author = members.authorOf(row);
    if (code === 'etcd-rejected-connection') return port !== 'peer' ? undefined : fault ? author : addressed(row);
    const peer = members.withId(theCase.subjectOf(row));
    if (code === 'etcd-peer-active') return peer;
    // Past removals are logged again at each start, and the address may be a new member's by then.
    if (code === 'etcd-member-left') return peer?.id === theCase.subjectOf(row) ? peer : undefined;
    if (!COMPLAINTS.includes(code)) return author;
    if (cause === 'caller-left') return undefined;
    if (cause === 'cluster-mismatch') {
      const isOdd = sizeOf(cluster ?? author?.cluster) < sizeOf(peerCluster ?? peer?.cluster);
      return isOdd ? author : peer;
    }
    const period = author && cutOffAt.get(author)?.(timeMs[row] + STALE_MS);
    return fault || (period && timeMs[row] <= period.endMs + STALE_MS) ? author : peer;
  };
}

interface Spell {
  rows: number[];
  /** The first sign, after its last exit, that the member was back. */
  backMs: number;
  isOver: boolean;
}

function* splitIntoSpells(theCase: Case, rows: number[]): Work<Spell[]> {
  const { timeMs } = theCase.index.messages;
  const spells: Spell[] = [];
  let gapMs = GAP_MS;
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    const code = theCase.codeOf(row);
    let spell = spells.at(-1);
    const pauseMs = timeMs[row] - timeMs[spell?.rows.at(-1) ?? -1];
    if (RETURNS.includes(code)) {
      if (spell && !spell.isOver) Object.assign(spell, { isOver: true, backMs: pauseMs > gapMs ? NaN : timeMs[row] });
      return;
    }
    const isStale = spell?.isOver && timeMs[row] - spell.backMs <= STALE_MS;
    if (!spell || (spell.isOver && !isStale ? pauseMs > STALE_MS : pauseMs > gapMs && !isStale)) {
      spells.push((spell = { rows: [], backMs: NaN, isOver: false }));
      gapMs = GAP_MS;
    }
    spell.rows.push(row);
    if (!isStale || EXITS.includes(code) || REFUSALS.includes(code) || code === 'etcd-stop')
      Object.assign(spell, { isOver: false, backMs: NaN });
    // A member that is not running says nothing, and may have no peer to miss it.
    gapMs = Math.max(gapMs, EXITS.includes(code) ? Infinity : code === 'etcd-stop' ? MAX_BACK_OFF_MS : 0);
  });
  return spells;
}

function* describeAbsence(theCase: Case, members: Members, member: Member, spell: Spell): Work<Absence> {
  const { timeMs } = theCase.index.messages;
  const rows: number[] = [];
  const [exits, starts]: number[][] = [[], []];
  const firstOf = new Map<string, number>();
  let stop: number | undefined;
  let wasCutOff = false;
  yield* eachRow(spell.rows.length, (at) => {
    const row = spell.rows[at];
    const code = theCase.codeOf(row);
    const { cause } = members.tagsOf(row);
    if (code === 'etcd-start') starts.push(row);
    if (code === 'etcd-stop' && !(timeMs[row] - timeMs[spell.rows[0]] > STALE_MS)) stop ??= row;
    if (!HINTS.includes(code)) rows.push(row);
    wasCutOff ||= code === 'etcd-election';
    const isExit = EXITS.includes(code);
    const exitMs = timeMs[exits.at(-1) ?? -1];
    if (isExit && timeMs[row] - exitMs <= SAME_EXIT_MS && !(timeMs[starts.at(-1) ?? -1] > exitMs)) return;
    if (isExit) exits.push(row);
    // Of several exits, the last says what keeps the member from running now.
    if (isExit || !firstOf.has(cause)) firstOf.set(cause, row);
  });
  const cause = CAUSES.find((code) => firstOf.has(code));
  const connection = CONNECTION_CAUSES.find((code) => firstOf.has(code)) ?? '';
  const told = firstOf.get(cause ?? connection);
  const lastMs = timeMs[spell.rows[spell.rows.length - 1]];
  const observer = members.authorOf(rows[rows.length - 1]) ?? member;
  // Its peers would have gone on missing it, and a member that runs on after an exit has been started again.
  const hasPassed = exits.length > 0 ? member.lastMs > lastMs + MAX_BACK_OFF_MS : observer.lastMs > lastMs + GAP_MS;
  return {
    member,
    cause: cause ?? 'unreachable',
    connection,
    startMs: timeMs[spell.rows[0]],
    endMs: spell.backMs || lastMs,
    rows,
    causeRow: told === undefined || HINTS.includes(theCase.codeOf(told)) ? rows[0] : told,
    exits,
    starts,
    stop,
    isOver: spell.isOver || hasPassed,
    isOngoing: !spell.isOver && !hasPassed && (exits.length > 0 || !(theCase.lastMs > lastMs + MAX_BACK_OFF_MS)),
    wasCutOff,
  };
}
