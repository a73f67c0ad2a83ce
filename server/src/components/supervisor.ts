import { STORAGE_RULES } from '../formats/klog/messages/storage';
import { SUPERVISOR_RULES } from '../formats/supervisor/messages';
import type { LogRecord } from '../model/record';
import { defineComponent } from './component';
import { matcherOf } from './match';

/** kine stands in for etcd in k3s and its like, and RKE2 has an etcd client of its own. */
const STORAGE_CODES: (typeof STORAGE_RULES)[number]['code'][] = [
  'etcd-full',
  'database-error',
  'etcd-call-failed',
  'etcd-unreachable',
  'slow-sql',
  'compaction-failed',
];
const RULES = [...SUPERVISOR_RULES, ...STORAGE_RULES.filter(({ code }) => STORAGE_CODES.includes(code))];
const matchRule = matcherOf(RULES);
const PROGRAM = /\b(?:k3s|rke2|k0s|kubelite|kine|kube-(?:apiserver|controller-manager|scheduler))\b/g;

export const SUPERVISOR = defineComponent({
  title: 'the supervisor',
  syntaxes: ['logfmt', 'plain'],
  paths: { file: /rke2(?!-agent)/i },
  marks: {
    // A journal's tag comes last. A host can be called k3s-1, and containerd writes logfmt too.
    source: /\b(?:k3s|rke2|k0s|kine)$/,
    message:
      /^(?:Starting (?:k3s|rke2) v1|(?:k3s|rke2) is up and running|Running kube-apiserver|Waiting for API server to become|Kine available|Slow SQL|error while (?:range|get|list)|error in txn|Compact failed|COMPACT |Failed to (?:list latest changes|ping database)|Errors present on etcd|Failed to test (?:data store|etcd) connection|starting kubernetes: )/,
  },
  rules: RULES,
  match: (record) => matchRule(record, messageOf(record)),
  runMarks: {
    'supervisor-start': 'start',
    'supervisor-ready': 'ready',
    'supervisor-stop': 'signal',
    'supervisor-fatal': 'exit',
    'unit-failed': 'exit',
  },
  hostOf: (source) => source.replace(/^\[.*\]$/, ''),
});

/** The program that a supervisor's line is about, from the line's source or else from the version that it printed. */
export function supervisedProgramOf(source: string, version: string | null): string | undefined {
  return (source.match(PROGRAM) ?? version?.match(PROGRAM))?.at(-1);
}

function messageOf({ text, messageStart, syntax }: LogRecord): string {
  const message = text.slice(messageStart);
  if (syntax !== 'logfmt' || !text.startsWith('time=')) return message.trimEnd();
  return (
    message.includes('" duration=') ? message : message.replace(/(?<!\\)"(?: [\w-]+=.*)?$/, (end) => end.slice(1))
  ).replace(/\\(["\\])/g, '$1');
}
