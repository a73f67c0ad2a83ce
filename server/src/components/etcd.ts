import { CLUSTER_RULES } from '../formats/etcd/messages/cluster';
import { FATAL_RULE, UNKNOWN_RULE } from '../formats/etcd/messages/fallbacks';
import { HARMLESS_RULES } from '../formats/etcd/messages/harmless';
import { MEMBER_RULES } from '../formats/etcd/messages/member';
import { SLOWNESS_RULES } from '../formats/etcd/messages/slowness';
import { defineComponent } from './component';
import { matcherOf } from './match';

/** The fatal rule comes first: last words are the exit, whatever error they quote. */
const RULES = [FATAL_RULE, ...SLOWNESS_RULES, ...CLUSTER_RULES, ...MEMBER_RULES, ...HARMLESS_RULES, UNKNOWN_RULE];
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
  runMarks: { 'etcd-start': 'start', 'etcd-ready': 'ready', 'etcd-stop': 'signal', 'etcd-fatal': 'exit' },
  // The sections of `minikube logs` are one member's containers, which differ only in their IDs.
  hostOf: (source) =>
    /\betcd-(\w[\w.-]*)/.exec(source)?.[1] ??
    source
      .replace(/\[?\betcd(?: \[\w+\])?\]?/g, '')
      .trim()
      .slice(0, 80),
});
