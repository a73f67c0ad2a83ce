import type { Case } from '../case/case';
import { filterRows, groupBy } from '../common/rows';
import { countOf, shellWord } from '../common/words';
import type { Work } from '../common/work';
import type { Incident } from '../model/incident';
import { because, failuresOf, mainCauseOf } from './failures';
import { type Found, type IncidentKind, windowOf } from './kind';

declare module '../model/incident' {
  interface KindNames {
    'encryption-failure': true;
  }
}

/** A plugin that starts beside the apiserver can be this late without harm. */
const PLUGIN_START_MS = 10_000;

export interface EncryptionErrors {
  lines: number;
  /** For KMS, a connection's cause. Otherwise what does not fit: the `provider`, the `key`, or the key in `kms`. */
  reason: string | null;
}

type Failure = Incident<EncryptionErrors>;

export const ENCRYPTION_FAILURE: IncidentKind<EncryptionErrors> = {
  name: 'encryption-failure',
  reference: {
    explanation:
      'Encryption at rest could not be used, for one resource or through one KMS plugin. One object that cannot be decrypted fails every list of its resource.',
    check: 'Check the providers, keys and sockets in --encryption-provider-config, on every apiserver.',
    causes: {
      'cannot-decrypt': 'No configured provider or key fits a stored object, or the KMS plugin refuses it.',
      'kms-unreachable': 'The KMS plugin does not answer.',
    },
  },
  find: findFailures,
  isScattered: true,
  causes: ({ cause }) => [cause === 'kms-unreachable' ? 'no-kms' : 'unreadable-resource', 'server-errors'],
  harm: ({ severity, facts }) => (severity === 'info' ? {} : { failures: facts.lines, errors: facts.lines }),
  groupRepeats: (roots) => groupBy(roots, ({ cause }) => cause),
  title: (failure) => describe(failure, ''),
  describe: (failure, calendar) => [
    `${describe(failure, calendar.during(failure.startMs, failure.endMs))}.`,
    `${countOf(failure.facts.lines, 'line shows', 'lines show')} it.`,
    failure.cause === 'cannot-decrypt'
      ? 'One such object fails every list of its resource, and a starting apiserver does not become ready.'
      : 'Meanwhile the resources that it encrypts cannot be written, and readyz fails.',
  ],
  headline: (failure) => describe(failure, ''),
  checks: ({ cause, subject, facts }) =>
    cause === 'kms-unreachable'
      ? [
          'Check that the KMS plugin runs on this node (`crictl ps -a`), and read its log: it may not reach its key service.',
          "Check that the endpoint in --encryption-provider-config is the plugin's socket, and is mounted into the apiserver.",
        ]
      : [
          facts.reason === 'kms'
            ? "Read the KMS plugin's log, and check that its key is enabled and that it may decrypt with it."
            : 'Put the provider and key that wrote these objects back into --encryption-provider-config, on every apiserver. Keep the old file.',
          `A stored value starts with the names of its provider and key: \`etcdctl get /registry/${shellWord(subject ?? '', 'RESOURCE')}/NAMESPACE/NAME | head -c 120\`.`,
        ],
  details: ({ facts }) => ({ errors: facts.lines }),
  nameGroup: (count, { cause }) =>
    cause === 'cannot-decrypt'
      ? `${countOf(count, 'resource')} that cannot be decrypted`
      : countOf(count, 'unreachable KMS plugin'),
};

const MISFITS: Record<string, string> = {
  provider: 'no configured provider matches their prefix',
  key: 'no configured key fits',
  kms: 'the KMS plugin refused',
};

function describe({ cause, subject, facts: { reason } }: Failure, when: string): string {
  if (cause === 'cannot-decrypt')
    return `Stored ${subject ?? 'objects'} could not be decrypted${when}: ${MISFITS[reason ?? 'key']}`;
  return `The KMS plugin${subject === null ? '' : ` at ${subject}`} could not be used${when}${because(reason)}`;
}

function* findFailures(theCase: Case): Work<Found<EncryptionErrors>[]> {
  const sockets = new Set(theCase.messagesOf('kms-failure').map((row) => theCase.subjectOf(row)));
  const kms = yield* filterRows(yield* failuresOf(theCase, ['kms-failure', 'grpc-unreachable']), (row) => {
    const subject = theCase.subjectOf(row);
    return (
      theCase.codeOf(row) === 'kms-failure' || (subject !== '' && sockets.has(subject)) || /kms|encrypt/i.test(subject)
    );
  });
  return [
    ...(yield* describeEach(theCase, kms, 'kms-unreachable')),
    ...(yield* describeEach(theCase, yield* failuresOf(theCase, ['decryption-failure']), 'cannot-decrypt')),
  ];
}

/** The transformer logs the bare error, and whoever called it names the subject. So unnamed rows go with the first named. */
function* describeEach(theCase: Case, all: Uint32Array, cause: string): Work<Found<EncryptionErrors>[]> {
  const { writer, timeMs } = theCase.index.messages;
  const named = all.find((row) => theCase.subjectOf(row) !== '');
  const found: Found<EncryptionErrors>[] = [];
  for (const [subject, rows] of yield* groupBy(
    all,
    (row) => theCase.subjectOf(row) || theCase.subjectOf(named ?? row),
  )) {
    const window = windowOf(theCase, rows);
    const telling = rows.filter((row) => theCase.subjectOf(row) === subject);
    const { cause: reason, row } = yield* mainCauseOf(theCase, telling);
    const run = theCase.runs.at(writer[row], timeMs[row]);
    const ready = run?.rows.ready;
    const wasOnlyLate =
      cause === 'kms-unreachable' &&
      ready !== undefined &&
      window.endMs < timeMs[ready] + PLUGIN_START_MS &&
      (run?.endMs ?? 0) > window.endMs + 6 * PLUGIN_START_MS;
    found.push({
      ...window,
      severity: wasOnlyLate ? 'info' : 'error',
      cause,
      subject: subject || null,
      example: theCase.exampleOf({ table: 'messages', row }),
      facts: { lines: rows.length, reason },
    });
  }
  return found;
}
