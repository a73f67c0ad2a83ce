import { defineRules } from '../../../model/rule';
import { writeDetail } from './detail';
import { addressIn, field, MEMBER, startingWith, valueOf } from './fields';

const marker = { severity: 'marker', checks: [] as string[] } as const;
const ATTRIBUTES = /\{Name:(\S*) ClientURLs:\[(\S*)/;

/** `cp-1=10.0.0.1:2380,cp-2=…` of --initial-cluster. */
function peersIn(initialCluster: string): string {
  return initialCluster.replace(/https?:\/\//g, '');
}

/** What a member says of itself in zap's fields. */
export function selfIn(message: string): Parameters<typeof writeDetail>[1] {
  const [, name, clientUrl] = ATTRIBUTES.exec(message) ?? [];
  return {
    self: valueOf(message, 'local-member-id'),
    cluster: valueOf(message, 'cluster-id'),
    name: name ?? valueOf(message, 'name'),
    address: addressIn(valueOf(message, '(?:initial-)?advertise-peer-urls')),
    clientAddress: addressIn(clientUrl ?? valueOf(message, 'advertise-client-urls')),
    dataDir: valueOf(message, 'data-dir'),
  };
}

/** Who a member is, and its starts and stops. */
export const MEMBER_RULES = defineRules([
  {
    ...marker,
    code: 'etcd-start',
    title: 'A new etcd process',
    explanation: 'Each process prints its version once, as it starts.',
    pattern: startingWith(
      `starting an etcd server${field('etcd-version', 'subject')}`,
      'etcd Version: (?<subject2>\\S+)',
    ),
    read: (_, message) => ({
      detail: writeDetail('', { ...selfIn(message), peers: peersIn(valueOf(message, 'initial-cluster')) }),
    }),
    samples: ['I "starting an etcd server" etcd-version="3.5.16"', 'I etcd Version: 3.3.15'],
  },
  {
    ...marker,
    code: 'etcd-ready',
    title: 'etcd is ready',
    explanation: 'The member has joined a quorum, and now serves clients.',
    pattern: startingWith('ready to serve client requests', 'serving client traffic'),
    samples: ['I ready to serve client requests'],
  },
  {
    ...marker,
    code: 'etcd-stop',
    title: 'An orderly stop of etcd',
    explanation: 'The member was told to stop. Its connections to the others break from here on.',
    pattern: startingWith('received signal; shutting down', 'received \\w+ signal, shutting down'),
    samples: [
      'I "received signal; shutting down" signal="terminated"',
      'I received terminated signal, shutting down...',
    ],
  },
  {
    ...marker,
    code: 'etcd-member',
    title: "One of etcd's members",
    explanation:
      'The line ties an ID to a name or an address. After a start, etcd logs the past changes of its members again.',
    pattern: startingWith(
      `(?:re)?starting member (?<self>${MEMBER}) in cluster (?<cluster>${MEMBER})`,
      `added member (?<subject>${MEMBER}) \\[(?<url>\\S+).* to cluster (?<cluster2>${MEMBER})`,
      `published \\{Name:.* to cluster (?<cluster3>${MEMBER})`,
      '(?:name = (?<name>\\S+)|data dir = (?<dataDir>\\S+)|initial advertise peer URLs = (?<ownUrl>\\S+)|initial cluster = (?<peers>\\S+))',
      `(?:added remote peer|(?:recovered/)?added member)${field('(?:remote|added|recovered-remote)-peer-id', 'subject2')}`,
      `(?<voter>${MEMBER}) \\[logterm: \\d+, index: \\d+\\] sent Msg(?:Pre)?Vote request to (?<subject3>${MEMBER}) at term`,
      '(?:re)?starting local member|published local member|closing etcd server|now serving peer',
    ),
    read: ({ self, voter, cluster, cluster2, cluster3, url, name, dataDir, ownUrl, peers }, message) => {
      const own = selfIn(message);
      return {
        detail: writeDetail('', {
          ...own,
          self: self ?? voter ?? own.self,
          cluster: cluster ?? cluster2 ?? cluster3 ?? own.cluster,
          name: name ?? own.name,
          dataDir: dataDir ?? own.dataDir,
          address: ownUrl ? addressIn(ownUrl) : own.address,
          peerAddress: addressIn(url ?? valueOf(message, '(?:remote|added-peer|recovered-remote)-peer-urls')),
          peers: peersIn(peers ?? ''),
        }),
      };
    },
    samples: [
      'I "added remote peer" local-member-id="5170" remote-peer-id="6fc9"',
      'I "restarting local member" cluster-id="a009" local-member-id="5170"',
      'I added member 5320353a7d98bdee [https://172.18.0.4:2380] to cluster b61dd090a9d8a70a',
      'I name = cp-1',
      'I 5170 [logterm: 2, index: 40] sent MsgPreVote request to 6fc9 at term 2',
    ],
  },
  {
    ...marker,
    code: 'etcd-member-left',
    title: 'A member was removed',
    explanation: 'It no longer counts for the quorum. After a start, etcd logs past removals again.',
    pattern: startingWith(
      `removed member (?<subject>${MEMBER}) from`,
      `removed member${field('removed-remote-peer-id', 'subject2')}`,
    ),
    samples: ['I "removed member" removed-remote-peer-id="6fc9"', 'I removed member 6fc9 from cluster a009'],
  },
]);
