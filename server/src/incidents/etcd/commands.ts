// The commands that reach one member of etcd, which differ with what runs it.
import type { Case } from '../../case/case';
import { hostOf, type Member, membersOf, nameOf } from '../../case/etcd/members';
import { shellWord } from '../../common/words';
import { shellAddress } from '../failures';
import { onHost, type Platform, platformOf } from '../platform';

const STATUS = 'etcdctl endpoint status --cluster -w table';

export interface Commands {
  /** With the member's node. */
  platform: Platform;
  readLog: string;
  /** Lists every member, with the leader, sizes and alarms. It asks another member where there is one. */
  status: string;
  /** Its peer address and its ID, or a placeholder. */
  address: string;
  id: string;
}

/** A member that comes and goes has thousands of incidents. */
const known = new WeakMap<Member | Case, Commands>();

export function commandsFor(theCase: Case, member: Member | undefined): Commands {
  const commands = known.get(member ?? theCase) ?? writeCommands(theCase, member);
  known.set(member ?? theCase, commands);
  return commands;
}

function writeCommands(theCase: Case, member: Member | undefined): Commands {
  const logged = membersOf(theCase).all.filter(({ writers }) => writers.length > 0);
  const writer = member?.writers[0] ?? logged.at(0)?.writers[0];
  const { name } = platformOf(theCase, writer === undefined ? 0 : theCase.index.writers.list[writer].log);
  const on = (one: Member | undefined): Platform => ({
    name,
    node: (one && hostOf(one.node ?? nameOf({ ...one, id: undefined }))) || null,
  });
  return {
    platform: on(member),
    readLog: readLog(on(member)),
    status: showStatus(on(logged.find((one) => one !== member) ?? member)),
    address: shellAddress(member?.address ?? null, 'HOST:2380'),
    id: member?.id ?? 'ID',
  };
}

function readLog(platform: Platform): string {
  const node = shellWord(platform.node ?? '', 'NODE');
  switch (platform.name) {
    case 'k3s':
      return onHost(platform, 'journalctl -u k3s');
    case 'unit':
      return onHost(platform, 'journalctl -u etcd');
    case 'rke':
      return onHost(platform, 'docker logs --tail 100 etcd');
    case 'minikube':
      return '`minikube logs`';
    case 'talos':
      return `\`talosctl -n ${node} logs etcd\``;
    case 'openshift':
      return `\`oc -n openshift-etcd logs etcd-${node} -c etcd\``;
    default:
      return onHost(platform, "sh -c 'tail -n 100 /var/log/pods/kube-system_etcd-*/etcd/*.log'");
  }
}

function showStatus(platform: Platform): string {
  const node = shellWord(platform.node ?? '', 'NODE');
  const withTls = (folder: string, ca: string, client: string): string =>
    `${STATUS} --cacert ${folder}/${ca}.crt --cert ${folder}/${client}.crt --key ${folder}/${client}.key`;
  switch (platform.name) {
    case 'k3s':
    case 'rke2':
      return onHost(platform, withTls(`/var/lib/rancher/${platform.name}/server/tls/etcd`, 'server-ca', 'client'));
    case 'rke':
      return onHost(platform, `docker exec etcd ${STATUS}`);
    case 'talos':
      return `\`talosctl -n ${node} etcd status\``;
    case 'openshift':
      return `\`oc -n openshift-etcd rsh -c etcdctl etcd-${node} ${STATUS}\``;
    case 'minikube':
      return `\`kubectl -n kube-system exec etcd-${node} -- ${withTls('/var/lib/minikube/certs/etcd', 'ca', 'server')}\``;
    default:
      return platform.name === 'static-pod' && platform.node !== null
        ? onHost(platform, withTls('/etc/kubernetes/pki/etcd', 'ca', 'server'))
        : `\`${STATUS}\``;
  }
}
