// The commands that reach one member of etcd, which differ with what runs it.
import type { Case } from '../../case/case';
import { hostOf, type Member, membersOf, nameOf } from '../../case/etcd/members';
import { shellWord } from '../../common/words';

interface Platform {
  /** In a member's data directory, or in the path of its log. */
  mark: RegExp;
  /** Each takes the member's node. */
  readLog(node: string): string;
  /** Lists every member, with its leader, size and errors. */
  status(node: string): string;
}

const STATUS = 'etcdctl endpoint status --cluster -w table';
const tls = (folder: string, [ca, client]: string[]): string =>
  `--cacert ${folder}/${ca}.crt --cert ${folder}/${client}.crt --key ${folder}/${client}.key`;
const ofRancher = (name: string): string =>
  `\`${STATUS} ${tls(`/var/lib/rancher/${name}/server/tls/etcd`, ['server-ca', 'client'])}\` on a server`;
const inPod = (pod: string, folder: string): string =>
  `\`kubectl -n kube-system exec etcd-${pod} -- ${STATUS} ${tls(folder, ['ca', 'healthcheck-client'])}\``;
const CONTAINER_LOG = 'crictl logs $(crictl ps -aq --name ^etcd$ | head -1)';

const PLATFORMS: Platform[] = [
  { mark: /\/rancher\/k3s\//, readLog: (node) => `\`journalctl -u k3s\` on ${node}`, status: () => ofRancher('k3s') },
  {
    mark: /\/rancher\/rke2\//,
    readLog: (node) => `\`tail /var/log/pods/kube-system_etcd-*/etcd/*.log\` on ${node}`,
    status: () => ofRancher('rke2'),
  },
  {
    mark: /\/var\/lib\/rancher\/etcd/,
    readLog: (node) => `\`docker logs etcd\` on ${node}`,
    status: () => `\`docker exec etcd ${STATUS}\` on an etcd node`,
  },
  {
    mark: /\/var\/lib\/minikube\//,
    readLog: () => '`minikube logs`',
    status: (node) => inPod(node, '/var/lib/minikube/certs/etcd'),
  },
  {
    mark: /service-logs\/etcd/,
    readLog: (node) => `\`talosctl -n ${node} logs etcd\``,
    status: (node) => `\`talosctl -n ${node} etcd status\``,
  },
  {
    mark: /openshift-etcd/,
    readLog: (node) => `\`oc -n openshift-etcd logs etcd-${node} -c etcd\``,
    status: (node) => `\`oc -n openshift-etcd rsh -c etcdctl etcd-${node} ${STATUS}\``,
  },
];
const OF_ANY: Omit<Platform, 'mark'> = {
  readLog: (node) => `\`${CONTAINER_LOG}\` on ${node}`,
  status: () => `\`${STATUS}\``,
};

export interface Commands {
  /** Completes "Read its log with …". */
  readLog: string;
  status: string;
  /** "on cp-1". */
  onHost: string;
  /** Its peer address and its ID, or a placeholder. */
  address: string;
  id: string;
}

export function commandsFor(theCase: Case, member: Member | undefined): Commands {
  const { all } = membersOf(theCase);
  const signs = [...all.map(({ dataDir }) => `${dataDir}/`), ...theCase.index.files.map(({ path }) => path)];
  const { readLog, status } = PLATFORMS.find(({ mark }) => signs.some((sign) => mark.test(sign))) ?? OF_ANY;
  const nodeOf = (one: Member | undefined): string => {
    const name = one ? (one.node ?? nameOf({ ...one, id: undefined })) : '';
    return shellWord(hostOf(name), 'NODE');
  };
  const other = all.find((one) => one !== member && one.writers.length > 0) ?? member;
  return {
    readLog: readLog(nodeOf(member)).replace(/ on NODE$/, ' on its host'),
    status: status(nodeOf(other)),
    onHost: `on ${nodeOf(member).replace(/^NODE$/, 'its host')}`,
    address: /^\w[\w.-]*:\d+$/.test(member?.address ?? '') ? (member?.address ?? '') : 'HOST:2380',
    id: member?.id ?? 'ID',
  };
}
