import type { Case } from '../case/case';
import { groupBy } from '../common/rows';
import { capitalize, countOf, printable } from '../common/words';
import type { Work } from '../common/work';
import type { Incident } from '../model/incident';
import { because, failuresOf, isRepeated, mainCauseOf } from './failures';
import { type Dependency, type Found, type IncidentKind, windowOf } from './kind';

declare module '../model/incident' {
  interface KindNames {
    'authentication-failure': true;
  }
}

const FIND_CLIENT =
  "The line does not name the client. An audit log does: `jq -c 'select(.responseStatus.code == 401) | [.sourceIPs, .userAgent]' audit.log`.";
const CLOCKS = 'Compare the clocks of the control-plane nodes and of the issuer.';

/** By cause: what completes "rejected: …", and what to check. */
const REASONS: Record<string, { words: string; check?: string | string[] }> = {
  'token-expired': {
    words: 'a token has expired',
    check: 'Restart or upgrade the client: one that reads its token only once fails when that is rotated.',
  },
  'token-early': { words: 'a token is not valid yet', check: CLOCKS },
  'token-signature': {
    words: 'a token is signed with a key that the apiserver does not have',
    check:
      'Check that every apiserver has the same --service-account-key-file, with the old key too after a rotation. Restart pods that hold older tokens.',
  },
  'token-audience': {
    words: 'a token is meant for another audience',
    check: 'Compare the audience in the line with --api-audiences, or with the OIDC client ID.',
  },
  'token-issuer': {
    words: 'a token is from another issuer',
    check: "Compare the token's iss claim with --service-account-issuer or --oidc-issuer-url.",
  },
  'token-revoked': { words: "a token's pod, Secret or service account is gone" },
  'token-unknown': { words: 'no authenticator accepted the bearer token' },
  'certificate-date': {
    words: 'a client certificate has expired or is not yet valid',
    check: [
      "Find the client certificate with the line's serial number or dates: `kubeadm certs check-expiration` lists the control plane's, and `openssl x509 -noout -subject -serial -dates -in FILE` reads any other, such as /var/lib/kubelet/pki/kubelet-client-current.pem.",
      'Renew it, with `kubeadm certs renew NAME` or from its issuer, and restart its client. If its dates are right, compare the clocks.',
    ],
  },
  'certificate-trust': {
    words: 'a client certificate is from an unknown authority',
    check: 'Look for a client with the kubeconfig of another or an earlier cluster, and check --client-ca-file.',
  },
  'certificate-usage': {
    words: 'a certificate is not meant for a client',
    check:
      'Issue it again with the usage "client auth". `openssl x509 -noout -ext extendedKeyUsage` shows what it has.',
  },
  'lookup-failed': {
    words: 'the credential could not be checked',
    check: 'The credential may be fine. Check storage, and any authentication webhook, at that time.',
  },
};

/** Every cluster sees these now and then, when a pod is deleted or a scanner passes. */
const EVERYDAY = ['token-revoked', 'token-unknown'];
const MIN_LINES = { usual: 3, everyday: 5 };
const MIN_EVERYDAY_MS = 60_000;
const MAX_REASON_CHARS = 100;

export interface Rejections {
  requests: number;
  /** Why the issuer or the checker could not be reached. */
  connection: string | null;
}

type Failure = Incident<Rejections>;

const OF_LOOKUP: Dependency[] = [
  { on: ['no-storage'], afterMs: 15_000 },
  { on: ['slow-storage'], afterMs: 1000 },
];

export const AUTHENTICATION_FAILURE: IncidentKind<Rejections> = {
  name: 'authentication-failure',
  reference: {
    explanation:
      'Requests got HTTP 401, for one reason. A few revoked or unknown tokens turn up in any cluster, and are only information.',
    check: 'Find the client in the audit log, with `apiserver-log top --code 401 --by client`.',
    causes: {
      ...Object.fromEntries(Object.entries(REASONS).map(([cause, { words }]) => [cause, `${capitalize(words)}.`])),
      'issuer-unreachable': "The OIDC issuer's discovery document or keys could not be fetched.",
    },
  },
  find: findFailures,
  isScattered: true,
  causes: () => ['rejected-credentials'],
  follows: ({ cause }) => (cause === 'lookup-failed' ? OF_LOOKUP : []),
  // To refuse a bad credential is right. It is trouble when a client keeps being refused, or a good one is.
  harm: ({ cause, evidence, facts }) => ({
    errors: evidence.messages?.length ?? 0,
    failures: cause === 'lookup-failed' || cause === 'issuer-unreachable' ? facts.requests : 0,
  }),
  title: (failure) => describe(failure, ''),
  describe: (failure, calendar) => [`${describe(failure, calendar.during(failure.startMs, failure.endMs))}.`],
  headline: (failure) => describe(failure, ''),
  checks: ({ cause, subject, facts }) => {
    if (cause !== 'issuer-unreachable') return [REASONS[cause ?? '']?.check ?? [], FIND_CLIENT].flat();
    const issuer = /^https:\/\/[\w./:-]+$/.test(subject ?? '') ? subject : 'ISSUER';
    return [
      `Run \`curl ${issuer}/.well-known/openid-configuration\` on the apiserver's host, which does not use the cluster's DNS.`,
      facts.connection?.startsWith('certificate')
        ? "Check the issuer's certificate against --oidc-ca-file, or certificateAuthority in --authentication-config."
        : "Check that the issuer is up, and that --oidc-issuer-url or --authentication-config has its address right. The apiserver keeps trying, so the issuer's return needs no restart.",
    ];
  },
  details: ({ facts }) => ({ requests: facts.requests, connectionCause: facts.connection }),
  nameGroup: (count, { cause, facts }) =>
    cause === 'issuer-unreachable'
      ? countOf(count, 'unreachable OIDC issuer')
      : countOf(facts.requests, 'rejected login'),
};

function describe({ cause, subject, example, facts: { requests, connection } }: Failure, when: string): string {
  const rejected = `${countOf(requests, 'request')} could not be authenticated`;
  if (cause !== 'issuer-unreachable') {
    const reason = cause === null ? errorIn(example ?? '') : REASONS[cause].words;
    return `${rejected}${when}${reason && `: ${reason}`}`;
  }
  return `The OIDC issuer${subject === null ? '' : ` ${subject}`} could not be used${when}${because(connection)}${requests > 0 ? `, so ${rejected}` : ''}`;
}

/** The authenticators' own words, less those of the ones that the token was not meant for. */
function errorIn(line: string): string {
  const error = /(?:err="|due to an error: )((?:[^"\\]|\\.|"(?! \w+=|$))*)/.exec(line)?.[1] ?? '';
  const reason = error.replace(/invalid bearer token(?:, )?/g, '').replace(/^\[+|(?:, )?\]+$/g, '');
  return printable(reason.replaceAll('\\"', '"'), MAX_REASON_CHARS);
}

function* findFailures(theCase: Case): Work<Found<Rejections>[]> {
  const { timeMs } = theCase.index.messages;
  const all = yield* failuresOf(theCase, ['authentication-failure', 'oidc-failure']);
  const isIssuers = (row: number): boolean => theCase.codeOf(row) === 'oidc-failure';
  const found: Found<Rejections>[] = [];
  for (const [cause, rows] of yield* groupBy(all, (row) => theCase.detailOf(row).split(' ')[0])) {
    const window = windowOf(theCase, rows);
    const { cause: connection, row } = yield* mainCauseOf(theCase, rows, 1);
    const issuers = rows.filter(isIssuers);
    const isSerious = EVERYDAY.includes(cause)
      ? isRepeated(rows, timeMs, MIN_LINES.everyday) &&
        (rows.length > 2 * MIN_LINES.everyday || !(window.endMs - window.startMs < MIN_EVERYDAY_MS))
      : isRepeated(rows, timeMs, MIN_LINES.usual);
    found.push({
      ...window,
      severity: isSerious ? 'warning' : 'info',
      cause: cause === 'other' ? null : cause,
      subject: (issuers.length > 0 && theCase.subjectOf(issuers[0])) || null,
      example: theCase.exampleOf({ table: 'messages', row }),
      facts: { requests: rows.length - issuers.length, connection },
    });
  }
  return found;
}
