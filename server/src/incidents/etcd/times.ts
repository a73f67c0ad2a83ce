import type { Case } from '../../case/case';
import type { Member } from '../../case/etcd/members';
import { groupBy, latestBefore, partitionPoint } from '../../common/rows';
import type { Work } from '../../common/work';
import type { RuleCode } from '../../components/components';

/** The kubelet waits for up to five minutes before it starts a container again, and a healthy etcd compacts as often. */
export const MAX_BACK_OFF_MS = 360_000;

/** A static pod is replaced, or a node rebooted, within this. */
export const MAX_RESTART_MS = 300_000;
/** With the default election timeout, etcd gives up on a request after this. */
export const ETCD_TIMEOUT_MS = 7000;
/** An election takes a second or two, and a split vote twice that. */
export const USUAL_ELECTION_MS = 5000;
/** No split vote lasts this long. */
export const MAX_ELECTION_MS = 30_000;
/** A member gives up on its leader after the election timeout: 1 s by default, and up to 10 s in k3s. */
export const NOTICED_WITHIN_MS = 15_000;

/** The rows of one rule in a period, oldest first. */
export function rowsBetween(theCase: Case, code: RuleCode, fromMs: number, toMs: number): readonly number[] {
  const { timeMs } = theCase.index.messages;
  const rows = theCase.messagesOf(code);
  return rows.slice(
    partitionPoint(rows.length, (at) => timeMs[rows[at]] < fromMs),
    partitionPoint(rows.length, (at) => timeMs[rows[at]] <= toMs),
  );
}

/** Whether the member's log covers that time, so that its silence means something. */
export function isLogged({ firstMs, lastMs }: Member, timeMs: number): boolean {
  return firstMs <= timeMs && timeMs <= lastMs + MAX_BACK_OFF_MS;
}

/** By member: the function that gives, of its periods that have started by some time, the one that lasts longest. */
export function* latestOfEach<Period extends { member: Member; startMs: number; endMs: number }>(
  periods: readonly Period[],
): Work<Map<Member | undefined, (timeMs: number) => Period | undefined>> {
  const byMember = yield* groupBy(periods, ({ member }) => member);
  return new Map(Array.from(byMember, ([member, own]) => [member, latestBefore(own)]));
}
