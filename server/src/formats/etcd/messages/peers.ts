import { defineRules } from '../../../model/rule';
import { causeOf } from '../../causes';
import { writeDetail } from './detail';
import { addressIn, field, MEMBER, startingWith, valueOf } from './fields';

const marker = { severity: 'marker', checks: [] as string[] } as const;
const PEER = field('remote-peer-id|peer-id|remote-member-id', 'subject');

/** A TLS alert comes from the other side, and so is about the certificate of the member that logs it. */
function refusalOfOwnCertificate(message: string): string | undefined {
  const alert = /remote error: tls: ([a-z ]*certificate[a-z ]*)/.exec(message)?.[1];
  if (alert === undefined) return undefined;
  if (alert.startsWith('expired')) return 'certificate-date';
  return alert.includes('authority') ? 'certificate-trust' : 'certificate-rejected';
}

function causeOfPeerError(message: string): string {
  if (/cluster ID mismatch/.test(message)) return 'cluster-mismatch';
  if (/does not match any of DNSNames|is not allowed|certificate authentication failed/.test(message))
    return 'certificate-name';
  if (/buffer is full|TLS handshake timeout/.test(message)) return 'timeout';
  return /failed to find local node/.test(message) ? 'dropped' : causeOf(message).code;
}

/** What members say of each other. */
export const PEER_RULES = defineRules([
  {
    code: 'etcd-cluster-mismatch',
    severity: 'error',
    title: "etcd's members have different cluster IDs",
    explanation:
      'They ignore each other. One of them started a new cluster, as a member does that has lost its data directory and ' +
      'has --initial-cluster-state=new, or that was restored alone.',
    checks: ['Remove the odd member with `etcdctl member remove`, delete its data directory, and add it again.'],
    pattern: startingWith(
      `(?:request sent was ignored (?:by remote peer )?due to|request) cluster ID mismatch(?! \\()${field('remote-peer-id|remote-peer-server-name', 'subject')}`,
      `request sent was ignored \\(cluster ID mismatch: \\w+\\[(?<subject2>${MEMBER})\\]=(?<theirs>${MEMBER}), local=(?<ours>${MEMBER})`,
      `request cluster ID mismatch \\(got (?<got>${MEMBER}) want (?<want>${MEMBER})`,
    ),
    read: ({ theirs, ours, got, want }, message) => ({
      detail: writeDetail('cluster-mismatch', {
        self: valueOf(message, 'local-member-id'),
        cluster: ours ?? want ?? valueOf(message, 'local-member-cluster-id'),
        peerCluster: theirs ?? got ?? valueOf(message, 'remote-peer-cluster-id'),
      }),
    }),
    samples: [
      'W "request cluster ID mismatch" local-member-id="8d59" local-member-cluster-id="94cc" remote-peer-server-name="b0ee" remote-peer-cluster-id="b53b"',
      'E "request sent was ignored due to cluster ID mismatch" remote-peer-id="8d59" remote-peer-cluster-id="94cc" local-member-cluster-id="b53b"',
      'E request sent was ignored (cluster ID mismatch: peer[8d59]=94cc, local=b53b)',
      'E request cluster ID mismatch (got 94cc want b53b)',
    ],
  },
  {
    code: 'etcd-peer-lost',
    severity: 'warning',
    title: 'An etcd member could not reach another',
    explanation:
      'A refused or closed connection suggests that the other member stopped; a timeout fits the network or a frozen ' +
      'member. It does not show that the quorum was lost.',
    checks: ["Read that member's log for the same time. `etcdctl member list` gives the name for an ID."],
    pattern: startingWith(
      `(?:peer became inactive|prober detected unhealthy status|failed to reach the peer URL|dropped (?:internal )?Raft message since sending)${PEER}`,
      `(?:lost TCP streaming connection with remote peer)(?=.*error)${field('remote-peer-id', 'subject2')}`,
      `(?:failed to (?:read|write|dial)(?= \\w+ on )|health check for peer|dropped internal raft message to|failed to reach the peerURL\\S* of member) (?<subject3>${MEMBER})\\b`,
    ),
    read: (_, message) => {
      const refusal = refusalOfOwnCertificate(message);
      return {
        detail: writeDetail(refusal ?? causeOfPeerError(message), {
          peerAddress: addressIn(message),
          fault: refusal && 'own',
        }),
      };
    },
    samples: [
      'W "peer became inactive (message send to peer failed)" peer-id="b71f75320dc06a6c" error="unexpected EOF"',
      'W health check for peer b71f75320dc06a6c could not connect: dial tcp 10.0.0.2:2380: i/o timeout',
      'E failed to read b71f75320dc06a6c on stream Message (unexpected EOF)',
    ],
  },
  {
    code: 'etcd-rejected-connection',
    severity: 'warning',
    title: 'etcd refused TLS connections',
    explanation:
      "A handshake with that address failed: one side does not accept the other's certificate, or sent none.",
    checks: ["Check the dates and the CA of the client's certificate, and of etcd's own."],
    pattern: startingWith(
      'rejected connection(?=.*(?:x509: |tls: .*(?:certificate|DNSNames)))(?: on (?<port>peer|client) endpoint| from "(?<address>[^"]+)")?',
    ),
    read: ({ port, address }, message) => {
      const refusal = refusalOfOwnCertificate(message);
      // Only a peer's address is compared with the names in its certificate.
      return {
        subject: (address ?? valueOf(message, 'remote-addr')).replace(/:\d+$/, ''),
        detail: writeDetail(refusal ?? causeOfPeerError(message), {
          port: port ?? (message.includes('any of DNSNames') ? 'peer' : ''),
          fault: refusal && 'own',
        }),
      };
    },
    samples: [
      'W "rejected connection on client endpoint" remote-addr="10.0.0.7:5123" error="remote error: tls: bad certificate"',
      `I rejected connection from "10.0.0.7:5123" (error "tls: failed to verify client's certificate: x509: certificate has expired or is not yet valid", ServerName "")`,
    ],
  },
  {
    code: 'etcd-login-refused',
    severity: 'info',
    title: "etcd turned down a client's login or request",
    explanation:
      "This is etcd's own authentication, which Kubernetes does not use: the apiserver logs in by certificate.",
    checks: ["Correct that client's user, password or token. `etcdctl user list` shows the users."],
    pattern: startingWith(
      'invalid (?:auth token|JWT token|authentication)|failed to (?:parse a|obtain .{1,20} from(?: a)?) (?:JWT|jwt) token',
      "request auth revision is less|cannot find a user|user doesn't exist|'has-role' requested|cannot delete 'root'|'root' user cannot",
      'ignored grant role request|rejecting HTTP request',
    ),
    samples: ['W "invalid auth token" token="a.1"'],
  },
  {
    code: 'etcd-plain-connection',
    severity: 'info',
    title: 'Something called etcd without TLS',
    explanation: 'A client, a probe or a peer has an http URL for a port on which etcd expects https.',
    checks: ['Correct the URL at that address. For a peer, `etcdctl member list` shows the URLs.'],
    pattern: startingWith('rejected connection(?=.*first record does not look)(?: from "(?<address>[^"]+)")?'),
    read: ({ address }, message) => ({ subject: (address ?? valueOf(message, 'remote-addr')).replace(/:\d+$/, '') }),
    samples: [
      'I rejected connection from "10.0.0.7:5123" (error "tls: first record does not look like a TLS handshake")',
    ],
  },
  {
    ...marker,
    code: 'etcd-peer-active',
    title: 'Another member can be reached',
    explanation: 'It is logged for each member after a start, and when one comes back.',
    pattern: startingWith(`peer became active${PEER}`, `peer (?<subject2>${MEMBER}) became active`),
    samples: ['I "peer became active" peer-id="b71f75320dc06a6c"', 'I peer b71f75320dc06a6c became active'],
  },
  {
    code: 'etcd-clock-drift',
    severity: 'warning',
    title: "The clocks of etcd's members differ",
    explanation:
      'They are over a second apart, or the probe was slow. Raft does not mind, but times from different nodes cannot be ' +
      'compared that closely.',
    checks: ['Check time synchronisation on the control-plane nodes.'],
    pattern: startingWith(
      `prober found high clock drift${PEER}`,
      `the clock difference against peer (?<subject2>${MEMBER}) is too high`,
    ),
    samples: [
      'W "prober found high clock drift" remote-peer-id="b71f75320dc06a6c" clock-drift="3.1s"',
      'W the clock difference against peer b71f75320dc06a6c is too high [3.1s > 1s]',
    ],
  },
  {
    code: 'etcd-member-behind',
    severity: 'info',
    title: 'An etcd member needed a whole snapshot',
    explanation: 'It was new, or too far behind to catch up from the log. Sending the database loads the leader.',
    checks: ['If it repeats, look at the disk and the network of the member that receives it.'],
    pattern: startingWith('sending merged snapshot', 'applying snapshot', 'start to send database snapshot'),
    samples: ['I "sending merged snapshot" to="b71f75320dc06a6c"', 'I applying snapshot at index 7...'],
  },
  {
    code: 'etcd-removed-peer',
    severity: 'info',
    title: 'A removed etcd member still calls',
    explanation: 'It is no longer part of the cluster, so its calls are turned away. The others serve on.',
    checks: ['Stop etcd on that machine. To use it again, delete its data directory and add it as a new member.'],
    pattern: startingWith(
      'rejected (?:the )?stream from .*(?:because|since) it was removed',
      'reject(?:ed Raft)? message from removed member',
    ),
    samples: ['W "rejected stream from remote peer because it was removed" local-member-id="c744"'],
  },
  {
    code: 'etcd-version-mismatch',
    severity: 'warning',
    title: "etcd's members run versions that cannot work together",
    explanation: 'A cluster is upgraded one minor version at a time, and only downgraded by `etcdctl downgrade`.',
    checks: ['Compare the versions in `etcdctl endpoint status --cluster -w table`.'],
    pattern: startingWith(
      'request sent was ignored by (?:remote )?peer.{0,40}server version incompatib',
      'failed (?:version compatibility check|to check version compatibility)|request version incompatibility',
      'cluster version of remote member is not compatible|the running cluster version\\(\\S+ is (?:higher|lower)',
      'Cannot downgrade from|Changing major storage version is not supported|Failed to validate schema',
    ),
    samples: ['W "cluster version of remote member is not compatible; too high" remote-member-id="b71f"'],
  },
  {
    code: 'etcd-change-refused',
    severity: 'warning',
    minCount: 3,
    title: 'etcd refused to change its members',
    explanation: 'Adding or removing that member would have put the quorum at risk, as another is not connected.',
    checks: ['Start or remove the member that is down first: `etcdctl endpoint health --cluster` names it.'],
    pattern: startingWith(
      'rejecting member (?:add|remove|promote)|Reject \\w+ member request|not enough started members',
      'not healthy for reconfigure|reconfigure breaks active quorum|Validation on configuration change failed',
    ),
    samples: ['W "rejecting member add request; not enough healthy members" local-member-id="b71f"'],
  },
  {
    code: 'etcd-cannot-join',
    severity: 'warning',
    minCount: 3,
    title: 'etcd could not find the cluster that it is to join',
    explanation: 'A peer of --initial-cluster, or the discovery service, did not resolve or did not answer.',
    checks: ['Check the names and addresses in --initial-cluster, and that those members run.'],
    pattern: startingWith(
      'failed to resolve (?:URL Host|during SRV)|failed resolving host|(?:failed to|could not) get cluster response',
      'failed to (?:register members itself|validate discovered endpoints|bootstrap; discovery)|retry connecting to discovery',
      'member (?:has been registered with discovery|with duplicated name)|failed to (?:read body of|unmarshal) cluster response',
      'discovery failed to|failed to get (?:from discovery server|cluster \\w+ from discovery)|error while waiting for peers',
    ),
    samples: ['W "failed to resolve URL Host" url="https://etcd-1:2380" error="lookup etcd-1: no such host"'],
  },
]);
