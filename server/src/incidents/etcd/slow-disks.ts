// Whose disk was slow, and how slow.
import type { Case } from '../../case/case';
import { type Member, membersOf, nameOf } from '../../case/etcd/members';
import { formatDuration } from '../../common/words';
import { SLOW_SYNC } from '../../formats/etcd/messages/slowness';

export interface SlowDisks {
  count: number;
  worstMs: number;
  /** The member with the slowest sync. Empty if the logs give it no name. */
  name: string;
  /** Its data directory, where the logs give it. */
  dataDir: string | undefined;
}

/** Of the members that logged a slow sync among these rows. */
export function slowestSyncs(theCase: Case, rows: readonly number[]): Map<Member | undefined, number> {
  const members = membersOf(theCase);
  const slowest = new Map<Member | undefined, number>();
  for (const row of rows) {
    if (theCase.subjectOf(row) !== SLOW_SYNC) continue;
    const member = members.authorOf(row);
    slowest.set(member, Math.max(slowest.get(member) ?? 0, theCase.index.messages.durationMs[row] || 0));
  }
  return slowest;
}

export function slowDisksIn(theCase: Case, rows: readonly number[]): SlowDisks | undefined {
  const slowest = [...slowestSyncs(theCase, rows)].sort(([, a], [, b]) => b - a);
  if (slowest.length === 0) return undefined;
  const [[member, worstMs]] = slowest;
  // The ID of an only member tells nobody anything.
  const name = member ? nameOf(membersOf(theCase).all.length > 1 ? member : { ...member, id: undefined }) : '';
  return { count: slowest.length, worstMs, name, dataDir: member?.dataDir };
}

/** " (worst 18.0 s, on cp-1)". */
export function describeWorst(disks: SlowDisks | undefined): string {
  if (!disks || disks.worstMs === 0) return '';
  return ` (worst ${formatDuration(disks.worstMs)}${disks.name && `, on ${disks.name}`})`;
}
