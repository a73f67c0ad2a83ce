import type { Case } from '../case/case';
import { type Member, membersOf, nameOf } from '../case/etcd/members';
import { slowestSyncs } from '../incidents/etcd/slow-disks';

const IP_ADDRESS = /^\d+(?:\.\d+){3}$/;

/** A member was last seen where its own log ends, or else where a peer last found it again. */
export function memberFacts(theCase: Case): object[] {
  const { clock, messages } = theCase.index;
  const members = membersOf(theCase);
  const slowest = slowestSyncs(theCase, theCase.messagesOf('etcd-slow'));
  const metMs = new Map<Member | undefined, number>(
    theCase.messagesOf('etcd-peer-active').map((row) => [members.withId(theCase.subjectOf(row)), messages.timeMs[row]]),
  );
  return members.all
    .filter((member) => nameOf(member) !== '' || slowest.has(member))
    .map((member) => {
      const { id = null, name = null, node = null, cluster = null } = member;
      const syncMs = slowest.get(member);
      return {
        id,
        name,
        address: member.address ?? (IP_ADDRESS.test(node ?? '') ? node : null),
        node,
        clusterId: cluster,
        slowestSyncMs: syncMs ? Math.round(syncMs) : null,
        lastSeen: clock.format(member.lastMs || (metMs.get(member) ?? NaN)),
      };
    });
}
