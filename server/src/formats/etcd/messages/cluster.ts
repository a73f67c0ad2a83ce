import { defineRules } from '../../../model/rule';
import { field, MEMBER, startingWith } from './fields';

const marker = { severity: 'marker', checks: [] as string[] } as const;
const PEER = field('remote-peer-id|peer-id|remote-member-id', 'subject');

/** What the error says of a peer: its host answered for it, or nothing did. */
function fateOfPeer(message: string): string {
  if (/timeout|timed out|no route to host|unreachable|sending buffer is full/.test(message)) return 'network';
  return /refused|EOF|reset by peer|broken pipe|failed to find local node/.test(message) ? 'stopped' : '';
}

/** Elections, and what members say of each other. */
export const CLUSTER_RULES = defineRules([
  {
    code: 'etcd-leader-lost',
    severity: 'warning',
    title: 'etcd lost its leader',
    explanation:
      'Nothing is written, and no quorum read is answered, until a new one is elected. The line does not say why: ' +
      'the leader stopped, stood still or was cut off, a second or two earlier.',
    checks: ["Read the old leader's log for the seconds before: a stop, `slow fdatasync` or late heartbeats."],
    pattern: startingWith(
      `raft\\.node: ${MEMBER} (?:lost leader|changed leader from ${MEMBER} to) ${MEMBER} at term (?<detail>\\d+)`,
      `${MEMBER} stepped down to follower since quorum is not active`,
    ),
    samples: [
      'I raft.node: 75fb7df1dacfc315 lost leader b71f75320dc06a6c at term 2',
      'I raft.node: 75fb7df1dacfc315 changed leader from b71f75320dc06a6c to b8427a9848e55a7 at term 3',
      'W 75fb7df1dacfc315 stepped down to follower since quorum is not active',
    ],
  },
  {
    code: 'etcd-no-leader',
    severity: 'warning',
    title: 'etcd had no leader',
    explanation: 'This member cannot serve. If that lasts, fewer than half of the other members can be reached.',
    checks: ['Run `etcdctl endpoint status --cluster`, and start the members that are down.'],
    pattern: startingWith(
      'serving /health false; no leader',
      '/health error; no leader',
      'failed to publish local member to cluster through raft',
      'publish error: etcdserver: request timed out',
    ),
    samples: ['W serving /health false; no leader', 'E publish error: etcdserver: request timed out'],
  },
  {
    ...marker,
    code: 'etcd-leader-elected',
    title: 'etcd has a leader',
    explanation: 'Each member logs this when it learns of the leader, after every start too.',
    pattern: startingWith(`raft\\.node: ${MEMBER} elected leader (?<subject>${MEMBER}) at term (?<detail>\\d+)`),
    samples: ['I raft.node: 75fb7df1dacfc315 elected leader b71f75320dc06a6c at term 2'],
  },
  {
    ...marker,
    code: 'etcd-election',
    title: 'An election',
    explanation: 'This member has heard from no leader for a second or two. That is normal after a start.',
    pattern: startingWith(`${MEMBER} is starting a new election at term (?<detail>\\d+)`),
    samples: ['I 75fb7df1dacfc315 is starting a new election at term 2'],
  },
  {
    ...marker,
    code: 'etcd-leader-transfer',
    title: 'A planned change of leader',
    explanation: 'The leader hands over, as it does before it stops. That takes milliseconds.',
    pattern: startingWith(`${MEMBER} \\[term \\d+\\] (?:starts to transfer leadership|received MsgTimeoutNow)`),
    samples: ['I 9e737febb6b99eee [term 5] starts to transfer leadership to 628170c800dbcee'],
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
      `(?:peer became inactive|prober detected unhealthy status|failed to reach the peer URL|dropped internal Raft message)${PEER}`,
      `(?:lost TCP streaming connection with remote peer)(?=.*error)${field('remote-peer-id', 'subject2')}`,
      `(?:failed to (?:read|write|dial)|health check for peer|dropped internal raft message to|failed to reach the peerURL\\S* of member) (?<subject3>${MEMBER})\\b`,
    ),
    read: (_, message) => ({ detail: fateOfPeer(message) }),
    samples: [
      'W "peer became inactive (message send to peer failed)" peer-id="b71f75320dc06a6c" error="unexpected EOF"',
      'W health check for peer b71f75320dc06a6c could not connect: dial tcp 10.0.0.2:2380: i/o timeout',
      'E failed to read b71f75320dc06a6c on stream Message (unexpected EOF)',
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
]);
