// Many programs log with zap, among them the etcd client inside the apiserver. Only the caller tells etcd's server.
import type { LogRecord } from '../../model/record';

/** Packages that no other program has. */
const OWN_PACKAGES =
  'etcdmain|etcdserver|etcdhttp|embed|rafthttp|v3rpc|v3compactor|v3alarm|v3discovery|v2discovery|v2store|mvcc|wal|traceutil|osutil|fileutil|netutil';
/** In packages with common names, the files. */
const OWN_FILES = {
  api: 'capability',
  apply: String.raw`apply\w*|uber_applier|backend|quota|corrupt`,
  auth: 'store|simple_token|jwt|range_perm_cache',
  backend: String.raw`backend|batch_tx|config_linux|verify`,
  flags: 'flag',
  lease: 'lessor',
  membership: String.raw`cluster|store\w*`,
  raft: 'raft|node|log|log_unstable',
  read: 'read',
  schedule: 'schedule',
  schema: 'schema|membership|migration|alarm|cindex|confstate|storage|changes',
  snap: 'snapshotter|db',
  storage: 'backend|quota|hooks',
  transport: 'listener|listener_tls',
  txn: 'util|txn|range',
  version: 'monitor|manager',
};
const OWN_CALLER = new RegExp(
  `^(?:(?:${OWN_PACKAGES})/|(?:${Object.entries(OWN_FILES)
    .map(([folder, files]) => `${folder}/(?:${files})`)
    .join('|')})\\.go:)`,
);

/** Many programs have packages of these names, but not with these files. */
const APISERVER_CALLER =
  /^(?:(?:cacher|etcd3|finisher|httplog|responsewriters|controlplane)\/\w+|filters\/(?:authentication|authorization|timeout|wrap|priority\w*)|(?:mutating|validating)\/dispatcher|oidc\/oidc|server\/(?:hooks|genericapiserver)|(?:apiserver|remote)\/(?:\w*available_controller|handler_\w+))\.go:/;

/** For a record whose caller was dropped, or has moved since. */
const OWN_MESSAGE =
  /^"?(?:apply request took too long|slow fdatasync|waiting for ReadIndex response|leader failed to send out heartbeat|raft\.node: |starting an etcd server)/;
/** The callers of raft and bbolt are named after their version, as those of etcd's client are. */
const OWN_FIELD = / logger="(?:raft|bbolt)"| stacktrace="go\.etcd\.io\/(?:etcd\/(?:server|pkg|raft)|raft|bbolt)/;
const OWN_FRAME =
  /(?:go\.etcd\.io|github\.com\/coreos)\/(?:etcd\/(?:server|etcdserver|etcdmain|raft|mvcc|wal)|raft|bbolt)\b/;
/** The goroutine that panicked is printed first. */
const MAX_FRAME_LINES = 30;
/** gRPC logs through whoever holds it, so its records are the same in etcd and in the apiserver. */
const GRPC_CALLER = /^(?:zapgrpc|grpclog)\//;

export function isEtcdCaller(caller: string): boolean {
  return OWN_CALLER.test(caller);
}

export function isApiserverCaller(caller: string): boolean {
  return APISERVER_CALLER.test(caller);
}

/** For a record whose header came in fields. */
export function isEtcdRecord({ caller = '', text }: LogRecord): boolean {
  return OWN_CALLER.test(caller) || OWN_MESSAGE.test(text) || (caller !== '' && OWN_FIELD.test(text));
}

/** Whether the record is that of whichever program wrote the ones before it: gRPC's, or the Go runtime's last words. */
export function isAnyProgramsRecord({ caller = '', level, stamp }: LogRecord): boolean {
  return GRPC_CALLER.test(caller) || (level === 'F' && Number.isNaN(stamp));
}

/** A panic that is pasted alone has only its stack to tell whose it is. */
export function isEtcdPanic({ level, stamp, continuation = [] }: LogRecord): boolean {
  return (
    level === 'F' &&
    Number.isNaN(stamp) &&
    continuation.slice(0, MAX_FRAME_LINES).some(({ text }) => OWN_FRAME.test(text))
  );
}
