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
      '(?:lost|closed|stopped|established) (?:the |an existing )?TCP streaming connection',
      'stopp(?:ing|ed) (?:in)?secure grpc server|closing (?:peer|client) listener|server (?:has stopped|error)',
      'stopped publish|(?:canceled sending merged snapshot|aborting cluster version update); server',
      'failed to (?:close (?:remote peer )?connection|close snapshot|(?:read|process|decode) [Rr]aft message)',
      'setting up serving from embedded etcd failed(?=.*(?:Server closed|closed network|server stopped|listener closed))',
      'rejected connection(?=.*(?:i/o timeout|unsupported|no cipher suite|no application protocol))',
      `failed to (?:find (?:member ${MEMBER}|remote peer) in cluster|get version)|cannot get the version of member`,
      '\\[{1,2}(?:core|transport)\\] |(?:grpc|transport): ',
      'failed to (?:send|receive) (?:pending )?(?:watch|lease keepalive) ',
    ),
    samples: ['W "rejected connection" remote-addr="10.0.0.7:5123" error="EOF"'],
  },
  {
    ...harmless,
    code: 'etcd-setup-notice',
    title: "A remark on etcd's settings",
    explanation: 'etcd prints it at every start with these settings, and then runs as usual.',
    pattern: startingWith(
      'Running http and grpc server on single port|simple token is not cryptographically signed|check file permission',
      "(?:unrecognized|found invalid) environment variable|it isn't recommended to use default name|'data-dir' was empty|no data-dir provided",
      '(?:The )?scheme (?:is|of \\w+ url) |ignoring (?:client|peer) auto TLS|automatically generate certificates',
      '(?:[Ff]lag |--|Allowed|V2 discovery).{0,120}(?:deprecated|no longer supported)|Detected that checkpointing is enabled',
      '(?:backend )?quota (?:\\S+ )?exceeds|exceeded recommended request limit|MaxRequestBytes|adjusting watch progress notify interval',
      'found (?:invalid file|unexpected non-snap file|orphaned)|ignored file|skipped unexpected non snapshot file|discovery token (?:is )?ignored',
      '[Ff]ailed to detect (?:storage )?schema version|failed to update storage version|consistent index (?:was )?never saved',
      'running etcd on unsupported architecture|failed to (?:notify systemd|get file descriptor)|cannot monitor file descriptor',
      'etcdserver: failed to register grpc metrics|path .{0,80}already registered|unable to set a member local address',
      'package github\\.com/|(?:could not|failed to) set resource limit|the server is already initialized as member',
    ),
    samples: ['W simple token is not cryptographically signed'],
  },
  {
    ...harmless,
    code: 'etcd-side-effect',
    title: 'A side effect in etcd',
    explanation:
      'It comes with a start, an upgrade, a change of leader or members, or slowness. What matters of that has lines of its own.',
    pattern: startingWith(
      'server is likely overloaded|ignored out-of-date read index response|timed out sending read state|failed to get read index',
      "Ignore the \\w+ (?:revoking )?request because|Failed to check current member's leadership|Current member .{0,24}isn't a leader",
      `failed to revoke (?:lease|${MEMBER})|(?:leadership transfer failed|${MEMBER} failed to transfer leadership)`,
      'failed to publish local member|publish error|failed to (?:apply request|add peer|lock file)|grpc service status changed',
      'skipped (?:removing already removed|attributes update|updating attributes)|Syncing member in v3store',
      'Health request error|some health checks cannot be excluded|rejected (?:Raft )?message to mismatch member',
      'failed to read (?:body of response|out the response body)|(?:reject|failed to cancel) downgrade',
      'rejecting promote learner|failed to promote a member|ignored streaming request|streaming request ignored',
      'leader found higher-versioned member|member \\w+ has a higher version|the local etcd version|remotes server has mismatching',
      'failed to (?:update cluster version|get downgrade enabled status)|error updating cluster version|Failed to monitor cluster version',
      "cannot fetch hash from|Skipped peer's hash|skipped revision in compaction hash check|found different compact revision",
      'failed (?:hash kv request|to (?:check|get) hash ?KV)|(?:compact )?revision from follower must be',
      'dropped (?:internal )?[Rr]aft message (?:since receiving|from)|rate limit on stream reader|unexpected error during readonly txn',
      'failed to start(?: etcd)?\\b|bootstrap failed|creating peer listener failed|forgot to set --|advertise client URLs are not set',
    ),
    samples: ['W server is likely overloaded', 'W "failed to revoke lease" error="lease not found"'],
  },
]);
