import { groupBy } from '../../common/rows';
import { listOf } from '../../common/words';
import { finish } from '../../common/work';
import type { Notice } from '../../model/finding';
import type { Case } from '../case';
import { hostOf, type Member, membersOf, nameOf } from './members';

/**
 * No notice where members of different clusters call each other, which is an incident, or where both clusters run on
 * the same hosts, as a separate etcd for Events does.
 */
export function noticeOfClusters(theCase: Case): Notice[] {
  const logged = membersOf(theCase).all.filter(({ cluster, writers }) => cluster !== undefined && writers.length > 0);
  const clusters = finish(groupBy(logged, ({ cluster }) => cluster));
  if (clusters.size < 2 || theCase.messagesOf('etcd-cluster-mismatch').length > 0) return [];
  const machineOf = ({ address, node }: Member): string => hostOf(address ?? node ?? '');
  const machines = Array.from(clusters.values(), (members) => members.map(machineOf).sort().join());
  if (new Set(machines).size === 1) return [];
  const told = Array.from(clusters, ([id, members]) => `${id} (${listOf(members.map(nameOf), 3)})`);
  const message =
    `These logs are of ${clusters.size} etcd clusters that never call each other: ${listOf(told, 4)}. ` +
    'They were read as one control plane, so the result can mix them up. Open each cluster by itself.';
  return [{ code: 'several-clusters', message }];
}
