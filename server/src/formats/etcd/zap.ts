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

/** For a record whose caller was dropped, or has moved since. */
const OWN_MESSAGE =
  /^"?(?:apply request took too long|slow fdatasync|waiting for ReadIndex response|leader failed to send out heartbeat|raft\.node: |starting an etcd server)/;
/** The callers of raft and bbolt are named after their version, as those of etcd's client are. */
const OWN_FIELD = / logger="(?:raft|bbolt)"| stacktrace="go\.etcd\.io\/(?:etcd\/(?:server|pkg|raft)|raft|bbolt)/;
/** gRPC logs through whoever holds it, so its records are the same in etcd and in the apiserver. */
const GRPC_CALLER = /^(?:zapgrpc|grpclog)\//;

export function isEtcdCaller(caller: string): boolean {
  return OWN_CALLER.test(caller);
}

/** For a record whose header came in fields. */
export function isEtcdRecord({ caller = '', text }: LogRecord): boolean {
  return OWN_CALLER.test(caller) || OWN_MESSAGE.test(text) || (caller !== '' && OWN_FIELD.test(text));
}

/** Whether the record is that of whichever program wrote the ones before it: gRPC's, or the Go runtime's last words. */
export function isAnyProgramsRecord({ caller = '', level, stamp }: LogRecord): boolean {
  return GRPC_CALLER.test(caller) || (level === 'F' && Number.isNaN(stamp));
}
