import { defineRules, type Rule } from '../../../model/rule';
import { writeDetail } from './detail';
import { MEMBER, startingWith, valueOf } from './fields';
import { selfIn } from './member';

const marker = { severity: 'marker', checks: [] as string[] } as const;

/** raft starts a line with the ID of the member that writes it. */
const SELF = `(?<self>${MEMBER})`;
const readSelf: Rule['read'] = ({ self, self2, changed }, message) => ({
  detail: writeDetail(changed ? 'changed' : '', { self: self ?? self2 ?? valueOf(message, 'local-member-id') }),
});

/** Whether a member has a leader. */
export const ELECTION_RULES = defineRules([
  {
    code: 'etcd-leader-lost',
    severity: 'warning',
    isEcho: true,
    title: 'etcd lost its leader',
    explanation:
      'Nothing is written, and no quorum read is answered, until a new one is elected. The line does not say why: ' +
      'the leader stopped, stood still or was cut off, a second or two earlier.',
    checks: ["Read the old leader's log for the seconds before: a stop, `slow fdatasync` or late heartbeats."],
    pattern: startingWith(
      `raft\\.node: ${SELF} (?:lost leader|(?<changed>changed) leader from ${MEMBER} to) ${MEMBER} at term \\d+`,
      `(?<self2>${MEMBER}) stepped down to follower since quorum is not active`,
    ),
    read: readSelf,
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
      '/health error(?:; no leader|.*RAFT NO LEADER)',
      '(?<publish>failed to publish local member to cluster through raft|publish error: )(?=.*request timed out)',
    ),
    read: ({ publish }, message) => ({ detail: writeDetail(publish ? 'timed-out' : '', selfIn(message)) }),
    samples: [
      'W serving /health false; no leader',
      'W "/health error" output="RAFT NO LEADER"',
      'E publish error: etcdserver: request timed out',
    ],
  },
  {
    ...marker,
    code: 'etcd-leader-elected',
    title: 'etcd has a leader',
    explanation: 'Each member logs this when it learns of the leader, after every start too.',
    pattern: startingWith(`raft\\.node: ${SELF} elected leader (?<subject>${MEMBER}) at term \\d+`),
    read: readSelf,
    samples: ['I raft.node: 75fb7df1dacfc315 elected leader b71f75320dc06a6c at term 2'],
  },
  {
    ...marker,
    code: 'etcd-election',
    title: 'An election',
    explanation: 'This member has heard from no leader for a second or two. That is normal after a start.',
    pattern: startingWith(`${SELF} is starting a new election at term \\d+`),
    read: readSelf,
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
    code: 'etcd-unhealthy',
    severity: 'warning',
    isEcho: true,
    minCount: 3,
    title: 'etcd failed its health checks',
    explanation:
      'It could not answer a read in time: it had no leader, or was too slow. After enough of these the kubelet restarts it.',
    checks: ['Look for `slow fdatasync`, elections and lost peers just before.'],
    pattern: startingWith('Health check error', 'serving /health false', '/health error'),
    samples: [
      String.raw`E "Health check error" path="/readyz" reason="[-]linearizable_read failed: etcdserver: request timed out\n" status-code=503`,
      'W /health error; QGET failed etcdserver: request timed out (status code 503)',
    ],
  },
]);
