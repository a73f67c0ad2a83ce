import { withoutCredentials } from '../../../common/credentials/mask';
import { defineRules } from '../../../model/rule';
import { startingWith, WORDING, wordingOf } from './fields';

/** etcd's `main` ends every failed start with one of these, whatever failed. */
const EMPTY_WORDS =
  /^(?:discovery failed|failed to start(?: etcd)?|execute job failed|failed to verify flags|error verifying flags,|panic:)\s*/;

/** What is left of a clipped error is still the reason. */
const ERROR = /[ "](?:error|panic)(?:=|": ?)"((?:[^"\\]|\\.)*)/;

const CAUSES: [cause: string, words: RegExp][] = [
  ['no-space', /no space left on device|disk quota exceeded/],
  ['removed', /permanently removed from the cluster/],
  ['cluster-mismatch', /cluster ID mismatch/],
  [
    'config',
    /--[a-z]+-[a-z]|flag provided but|\bbind: |permission denied|\.(?:crt|key|pem): no such file|\btls: |already been bootstrapped|validating peerURLs|couldn't find local name|cannot fetch cluster info|invalid downgrade|unsupported architecture/,
  ],
];

/** The error, without a stack trace and without the arithmetic that follows some. */
function reasonOf(message: string): string {
  return [wordingOf(message).replace(EMPTY_WORDS, ''), ERROR.exec(message)?.[1]]
    .filter(Boolean)
    .join(': ')
    .replace(/\\[nt]/g, ' ')
    .replace(/\\(.)/g, '$1')
    .replace(/, recBytes: .*| \[recovered.*|\. See 'etcd --help'.*/, '');
}

/** A member's last words. The subject is the reason, and the detail its cause. */
export const EXIT_RULES = defineRules([
  {
    code: 'etcd-fatal',
    levels: ['F'],
    severity: 'error',
    title: 'etcd exited on an error',
    explanation: 'This member is down until it is started again. The others serve on if more than half are left.',
    checks: ['Read the error in the line. If it is about the data, replace the member or restore a snapshot.'],
    pattern: WORDING,
    read: (_, message) => {
      const subject = reasonOf(withoutCredentials(message)) || wordingOf(message);
      return { subject, detail: CAUSES.find(([, words]) => words.test(subject))?.[0] ?? 'crash' };
    },
    samples: ['F "failed to save Raft hard state and entries" error="no space left on device"'],
  },
  {
    code: 'etcd-bad-flags',
    severity: 'error',
    title: 'etcd rejected its flags',
    explanation: 'It exits after this line, though the line is only a warning.',
    checks: ["Correct the flag in etcd's manifest or unit file."],
    pattern: startingWith(
      'failed to verify flags|error verifying flags|failed to start(?! etcd)(?=.*--initial-cluster)',
    ),
    read: (_, message) => ({ subject: reasonOf(withoutCredentials(message)), detail: 'config' }),
    samples: ['W "failed to verify flags" error="expected IP in URL for binding (https://cp-1:2379)"'],
  },
  {
    code: 'etcd-removed',
    severity: 'error',
    title: 'This member was removed from the cluster',
    explanation: 'It stops, and with this data directory it cannot join again. The network is not at fault.',
    checks: ['If it is still wanted, delete its data directory and add it with `etcdctl member add`.'],
    needle: 'removed',
    pattern:
      /^(?!.*request(?:=|": ?)").*?(?:member has been permanently removed from the cluster|data-dir used by this member must be removed)/,
    read: () => ({ detail: 'removed' }),
    samples: [
      'W "server error" error="the member has been permanently removed from the cluster"',
      'E the data-dir used by this member must be removed.',
    ],
  },
]);
