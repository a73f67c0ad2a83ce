import type { Incident } from '../../model/incident';
import { KUBEADM_CERTIFICATES, shellAddress, showCertificate, WHO_STOPPED_IT } from '../failures';
import type { OutageFacts } from './facts';

export function checks({ cause, subject, facts }: Incident<OutageFacts>): string[] {
  const { nuance, isKine, hasEtcdLog, etcdStartedMs, missing, commands } = facts;
  const address = shellAddress(subject, 'HOST:2379');
  switch (cause) {
    case 'no-space':
      return nuance === 'disk'
        ? ['Free space on the disk that holds the database: `df -h` on its host shows which is full.']
        : [
            `Take the revision from ${commands.status}, then run \`etcdctl compact REVISION\`, \`etcdctl defrag --cluster\` and \`etcdctl alarm disarm\`.`,
            'Find which resource grew, in the metric apiserver_storage_objects, or raise --quota-backend-bytes.',
          ];
    case 'locked':
      return [
        "SQLite takes one writer at a time. Check its disk's latency with `iostat -x 1`, the size of state.db, and whether another process has it open.",
      ];
    case 'corrupt':
      return [
        isKine
          ? 'Stop the server, back the database up, and run `sqlite3 state.db "PRAGMA integrity_check"`. Restore a backup if it fails.'
          : 'Find the member that differs with `etcdctl endpoint hashkv --cluster`, and replace it or restore a snapshot.',
      ];
    case 'no-quorum':
      if (facts.onlyOf)
        return [
          `Check whether the other members have a leader, with ${commands.status}: these logs do not show it.`,
          'If they do, check the network and the peer certificates between them and this member. If not, start those that are away.',
        ];
      return [
        ...missing
          .slice(0, 2)
          .map(
            ({ name, readLog }) =>
              `${facts.isOngoing ? `Bring ${name} back. To see why it is` : `To see why ${name} was`} away, run ${readLog}.`,
          ),
        missing.length === 0 && `Find the members that are away with ${commands.status}, and start them.`,
        facts.isOngoing &&
          'Only if they are lost for good: take a snapshot of a member that is left, and make a new cluster of it ' +
            '(`etcdutl snapshot restore`, or `k3s server --cluster-reset`).',
      ].filter((check) => check !== false);
    case 'leader-election':
      return [
        `Check that most members are up, with ${commands.status}.`,
        hasEtcdLog
          ? "Check the old leader's disk and CPU, and the network between the members."
          : "etcd's log for that time tells why the leader was lost.",
      ];
    case 'certificate-rejected':
      return [
        "Check the dates and the issuer of --etcd-certfile against etcd's --trusted-ca-file: `openssl verify -CAfile CA CERT`.",
        KUBEADM_CERTIFICATES,
      ];
    case 'certificate-date':
      return [
        `Read the dates of etcd's certificate with ${showCertificate(address)}, and check the clocks.`,
        KUBEADM_CERTIFICATES,
      ];
    case 'certificate-trust':
      return [`Check that --etcd-cafile holds the issuer that ${showCertificate(address)} prints.`];
    case 'certificate-name':
      return [
        `The host in --etcd-servers must be among the names in etcd's certificate, which ${showCertificate(address)} prints.`,
      ];
    case 'tls':
      return ['Check that --etcd-servers and etcd agree on http or https.'];
    case 'dns':
      return ["Check the name in --etcd-servers with `getent hosts NAME` on the apiserver's host."];
    default:
      if (isKine && address === subject)
        return [
          `Check that the database of --datastore-endpoint runs, and that this node reaches it: \`nc -vz ${address.replace(':', ' ')}\`.`,
        ];
      if (isKine) return ["Read kine's lines in the same journal, and check that its database is up."];
      if (facts.wasStopped) return [`If nobody meant to stop etcd, ${WHO_STOPPED_IT}`];
      if (!Number.isNaN(etcdStartedMs))
        return [
          "Find out why etcd was not running: `crictl ps -a --name etcd` on its host gives its last container's exit code.",
        ];
      return [
        cause === 'refused' || cause === 'socket-missing' || cause === 'dropped'
          ? `Check whether etcd is running, with \`crictl ps -a --name etcd\` on its host${hasEtcdLog ? '' : ', and read its log with `crictl logs ID`'}.`
          : "Check the route and any firewall to etcd's host, and whether that host is overloaded.",
        cause === 'dropped' &&
          !hasEtcdLog &&
          'If it runs, look for "rejected connection" in its log: it also resets a client whose certificate it refuses.',
        `Run \`etcdctl --endpoints ${address} endpoint health\` with the apiserver's --etcd-cafile, --etcd-certfile and --etcd-keyfile.`,
      ].filter((check) => check !== false);
  }
}
