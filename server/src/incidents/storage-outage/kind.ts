import { groupBy } from '../../common/rows';
import { countOf, times } from '../../common/words';
import type { Incident } from '../../model/incident';
import { because, shellAddress, showCertificate } from '../failures';
import { duringAll, type IncidentKind, lengthOf } from '../kind';
import { findOutages, type OutageFacts } from './find';

declare module '../../model/incident' {
  interface KindNames {
    'storage-outage': true;
  }
}

type Outage = Incident<OutageFacts>;

const STATUS = '`etcdctl endpoint status --cluster -w table`';
const KUBEADM_CERTIFICATES =
  'With kubeadm, `kubeadm certs check-expiration` shows which to renew with `kubeadm certs renew`.';

/** A time in which storage could not be reached, or turned calls down. */
export const STORAGE_OUTAGE: IncidentKind<OutageFacts> = {
  name: 'storage-outage',
  find: findOutages,
  isSubjectLocal: true,
  causes: ({ cause, facts }) => [
    !facts.isBlocking ? 'etcd-member-away' : cause === 'no-space' ? 'full-storage' : 'no-storage',
  ],
  // A slow disk costs etcd its leader, and not the reverse.
  follows: ({ cause }) =>
    cause === 'leader-election' ? [{ on: ['slow-disk'], afterMs: 5000, spansRepeats: true }] : [],
  harm: (outage) => {
    const { lines, isBlocking, isOngoing, wasWaitedOut } = outage.facts;
    if (!isBlocking) return wasWaitedOut ? {} : { errors: lines, isOngoing };
    return { outageMs: lengthOf(outage), failures: lines, isOngoing, isDown: isOngoing };
  },
  groupRepeats: (roots) => groupBy(roots, ({ cause }) => cause),
  title: (outage) => describe(outage, ''),
  describe: (outage, calendar) => {
    const { lines, isBlocking, isOngoing, wasWaitedOut, etcdStartedMs } = outage.facts;
    return [
      `${describe(outage, calendar.during(outage.startMs, outage.endMs))}.`,
      `${countOf(lines, 'line shows', 'lines show')} it${isOngoing ? ', up to the end of the log' : ''}.`,
      !Number.isNaN(etcdStartedMs) && `etcd's own log shows it starting at ${calendar.timeOf(etcdStartedMs, 's')}.`,
      wasWaitedOut
        ? 'The apiserver waited for it, and then started.'
        : !isBlocking && 'Other endpoints, if there are any, may have served meanwhile.',
    ].filter((sentence) => sentence !== false);
  },
  headline: (outage) => describe(outage, ''),
  checks,
  details: ({ facts }) => ({ errors: facts.lines, ongoing: facts.isOngoing }),
  nameGroup: (count, { facts }) =>
    facts.wasWaitedOut
      ? 'a wait for etcd at start-up'
      : countOf(
          count,
          facts.isBlocking ? 'storage outage' : 'lost connection to etcd',
          facts.isBlocking ? undefined : 'lost connections to etcd',
        ),
  describeGroup: (group, { calendar }) => {
    const endpoints = new Set(group.map(({ subject }) => subject)).size;
    const worst = endpoints > 1 ? { ...group[0], subject: countOf(endpoints, 'endpoint') } : group[0];
    return `${describe(worst, `${group.length > endpoints ? ` ${times(group.length)}` : ''}${duringAll(group, calendar)}`)}.`;
  },
};

function describe({ cause, subject, facts: { nuance, isKine } }: Outage, when: string): string {
  const store = isKine ? 'The database behind kine' : 'etcd';
  const peer = `${isKine ? 'kine' : 'etcd'}${subject === null || isKine ? '' : ` at ${subject}`}`;
  switch (cause) {
    case 'no-space':
      return `${store} refused writes${when}: ${nuance === 'disk' ? 'its disk is full' : 'its space quota is used up'}`;
    case 'locked':
      return `${store} failed requests${when}: the database is locked`;
    case 'corrupt':
      return `${store} failed requests${when}: its data is corrupt`;
    case 'leader-election':
      return `etcd failed requests${when}: it had no leader, or was changing it`;
    case 'certificate-rejected':
      return `${peer} rejected the apiserver's client certificate${nuance === 'expired' ? ' as expired' : ''}${when}`;
    default:
      return isKine && subject === null
        ? `${store} failed requests${when}${because(cause)}`
        : `Connections to ${peer} failed${when}${because(cause)}`;
  }
}

function checks({ cause, subject, facts: { nuance, isKine, hasEtcdLog, etcdStartedMs } }: Outage): string[] {
  const address = shellAddress(subject, 'HOST:2379');
  switch (cause) {
    case 'no-space':
      return nuance === 'disk'
        ? ['Free space on the disk that holds the database: `df -h` on its host shows which is full.']
        : [
            `Take the revision from ${STATUS}, then run \`etcdctl compact REVISION\`, \`etcdctl defrag --cluster\` and \`etcdctl alarm disarm\`.`,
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
    case 'leader-election':
      return [
        `Check that most members are up, with ${STATUS}.`,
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
      return [`Read the dates with ${showCertificate(address)}, and check the clocks.`, KUBEADM_CERTIFICATES];
    case 'certificate-trust':
      return [`Check that --etcd-cafile holds the issuer that ${showCertificate(address)} prints.`];
    case 'certificate-name':
      return [`The host in --etcd-servers must be among the names that ${showCertificate(address)} prints.`];
    case 'tls':
      return ['Check that --etcd-servers and etcd agree on http or https.'];
    case 'dns':
      return ["Check the name in --etcd-servers with `getent hosts NAME` on the apiserver's host."];
    default:
      if (isKine) return ["Read kine's lines in the same journal, and check that its database is up."];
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
