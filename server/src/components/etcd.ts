import { ELECTION_RULES } from '../formats/etcd/messages/elections';
import { EXIT_RULES } from '../formats/etcd/messages/exits';
import { UNKNOWN_RULE } from '../formats/etcd/messages/fallbacks';
import { HARMLESS_RULES } from '../formats/etcd/messages/harmless';
import { MEMBER_RULES } from '../formats/etcd/messages/member';
import { PEER_RULES } from '../formats/etcd/messages/peers';
import { SLOWNESS_RULES } from '../formats/etcd/messages/slowness';
import { STORAGE_RULES } from '../formats/etcd/messages/storage';
import { defineComponent } from './component';
import { matcherOf } from './match';

/** Last words are the exit, whatever error they quote. An alarm comes before the health check that it fails. */
const RULES = [
  ...EXIT_RULES,
  ...SLOWNESS_RULES,
  ...STORAGE_RULES,
  ...ELECTION_RULES,
  ...PEER_RULES,
  ...MEMBER_RULES,
  ...HARMLESS_RULES,
  UNKNOWN_RULE,
];
const matchRule = matcherOf(RULES);

export const ETCD = defineComponent({
  title: 'etcd',
  syntaxes: ['zap'],
  paths: {
    pod: /^(?:kube-system|openshift-etcd)\/etcd(?:-server|-manager-main|-manager)?-(?!operator|guard|quorum-guard)(.+)/,
    container: /^etcd(?:-container|-member|-manager)?$/,
    file: /etcd/i,
    folder: /^etcd$/,
  },
  signature:
    /caller(?:\\*"){1,2}: ?(?:\\*"){1,2}(?:etcdserver|etcdmain|wal|mvcc|rafthttp|embed)\/| [IWEN] \| (?:etcdserver|etcdmain|wal|mvcc|rafthttp): /,
  rules: RULES,
  match: (record) => matchRule(record, record.text.slice(record.messageStart)),
  runMarks: {
    'etcd-start': 'start',
    'etcd-ready': 'ready',
    'etcd-stop': 'signal',
    'etcd-fatal': 'exit',
    'etcd-bad-flags': 'exit',
    'etcd-removed': 'exit',
  },
  // The sections of `minikube logs` are one member's containers, which differ only in their IDs.
  hostOf: (source) =>
    /\betcd-(\w[\w.-]*)/.exec(source)?.[1] ??
    source
      .replace(/\[?\betcd(?: \[\w+\])?\]?/g, '')
      .trim()
      .slice(0, 80),
});
