import { defineRules } from '../../../model/rule';
import { MEMBER, startingWith } from './fields';

const harmless = { severity: 'harmless', checks: [] as string[] } as const;

/** They raise nothing, and are here for what a hover can say of them. */
export const HARMLESS_RULES = defineRules([
  {
    ...harmless,
    code: 'etcd-trace',
    title: "etcd's own trace of a slow request",
    explanation:
      '`process raft request` and `agreement among raft nodes` are waits for the disk, the other members or earlier ' +
      'requests. The `range keys` steps are the cost of the read itself. One request can log up to three lines.',
    pattern: startingWith('trace\\[\\d+\\] \\w+', 'request stats'),
    samples: ['I "trace[898719933] range" duration="120ms"'],
  },
  {
    ...harmless,
    code: 'etcd-housekeeping',
    title: "etcd's housekeeping",
    explanation:
      'The apiserver has etcd compact every five minutes, and etcd saves a snapshot after so many writes. ' +
      'The time that a compaction took includes its pauses, so requests did not wait that long.',
    pattern: startingWith(
      'compact tree index|store\\.index: compact|finished scheduled compaction|storing new hash',
      'triggering snapshot|start to snapshot|saved snapshot|compacted [Rr]aft log',
    ),
    samples: ['I "finished scheduled compaction" compact-revision=7 took="12ms"'],
  },
  {
    ...harmless,
    code: 'etcd-connection-closed',
    title: 'A connection to etcd ended',
    explanation: 'A probe or a client went away, or a member is stopping. A member that is lost has lines of its own.',
    pattern: startingWith(
      'rejected connection(?=.*(?:EOF|reset by peer|use of closed network))',
      '(?:lost|closed|stopped) (?:the |an existing )?TCP streaming connection',
      `failed to (?:find (?:member ${MEMBER}|remote peer) in cluster|get version)|cannot get the version of member`,
      '(?:\\[\\w+\\] ?(?:\\[[^\\]]*\\] ?)?)?(?:grpc|transport): ',
      'failed to (?:send|receive) (?:watch|lease keepalive) ',
    ),
    samples: ['W "rejected connection" remote-addr="10.0.0.7:5123" error="EOF"'],
  },
]);
