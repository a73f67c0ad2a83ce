import type { Case } from '../../case/case';
import type { Member } from '../../case/etcd/members';
import { partitionPoint } from '../../common/rows';
import type { RuleCode } from '../../components/components';

/** The kubelet waits for up to five minutes before it starts a container again, and a healthy etcd compacts as often. */
export const MAX_BACK_OFF_MS = 360_000;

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
