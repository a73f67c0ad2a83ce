import { causeOf } from '../../causes';
import { defineRules } from '../../../model/rule';

/** Each authenticator adds its own error to a list, so the first that says more than "invalid bearer token" decides. */
const REASONS: [cause: string, subject: string, pattern: RegExp][] = [
  ['issuer-unreachable', 'oidc', /oidc: authenticator not initialized|oidc: verify token: .*fetching keys/],
  ['lookup-failed', 'credential not checked', /\b(?:Post|Get) \\?"?https?:|deadline exceeded|etcdserver: |rpc error: /],
  ['token-expired', 'token has expired', /[Tt]oken (?:has|is) expired/],
  ['token-early', 'token is not valid yet', /not valid yet|before the nbf|issued in the future/],
  ['certificate-date', 'certificate has expired', /certificate has expired/],
  ['certificate-trust', 'unknown authority', /unknown authority/],
  [
    'token-signature',
    'invalid signature',
    /error in cryptographic primitive|invalid signature|no keys found|failed to verify (?:id token )?signature/,
  ],
  ['token-audience', 'wrong audience', /is invalid for the target audiences|expected audience/],
  [
    'token-revoked',
    'token has been invalidated',
    /has been (?:invalidated|deleted|marked as invalid)|does not match (?:claim|server's copy)|\\?" not found/,
  ],
  ['certificate-usage', 'not a client certificate', /incompatible key usage/],
  ['token-issuer', 'wrong issuer', /issued by a different provider|invalid issuer claim/],
  ['other', 'oidc', /oidc: /],
  ['token-unknown', 'invalid bearer token', /(?:["[]|: |bearer token, )invalid bearer token(?!,)/],
];

/** Messages about who a client is, and whether it may. */
export const AUTHENTICATION_RULES = defineRules([
  {
    code: 'authentication-failure',
    severity: 'warning',
    title: 'Requests could not be authenticated',
    explanation: 'The request got HTTP 401. The error says why, but not which client sent it.',
    checks: ['Find the client in the audit log, by its 401 responses.', 'Check for pods that hold an old token.'],
    pattern: /^"?Unable to authenticate the request/,
    read: (_, message) => {
      const [cause, subject] = REASONS.find(([, , pattern]) => pattern.test(message)) ?? ['other', ''];
      const isCall = cause === 'lookup-failed' || cause === 'issuer-unreachable';
      return { subject, detail: isCall ? `${cause} ${causeOf(message).code}` : cause };
    },
    samples: [
      'E "Unable to authenticate the request" err="[invalid bearer token, service account token has expired]"',
      'E Unable to authenticate the request due to an error: invalid bearer token',
    ],
  },
  {
    code: 'oidc-failure',
    severity: 'warning',
    title: 'The OIDC issuer could not be used',
    explanation: "The apiserver could not fetch the issuer's discovery document, and rejects its tokens until it can.",
    checks: ['Fetch the URL in the line from the control-plane host, with the CA in --oidc-ca-file.'],
    pattern: /^"?oidc authenticator: (?:initializing plugin|async token verifier for issuer: "[^"]*"): (?<error>.*)/,
    read: ({ error = '' }, message) => ({
      subject: /https:\/\/[^\s"]+?(?=\/\.well-known|\\?")/.exec(message)?.[0],
      detail: `issuer-unreachable ${causeOf(error).code}`,
    }),
    samples: [
      'E oidc authenticator: initializing plugin: Get "https://id.example.com/.well-known/openid-configuration": EOF',
    ],
  },
  {
    code: 'auth-webhook-failure',
    severity: 'error',
    title: 'An authentication or authorization webhook failed',
    explanation: 'The apiserver could not get an answer from the webhook, so requests that depend on it were refused.',
    checks: ['Check the server named in the webhook kubeconfig, and the path to it from the control plane.'],
    pattern: /^"?Failed to make webhook (?<subject>authenticator|authorizer) request(?!.*context canceled)/,
    samples: ['E Failed to make webhook authorizer request: Post "https://authz.example.com/": EOF'],
  },
  {
    code: 'signing-keys-stale',
    severity: 'warning',
    title: 'Service account keys could not be refreshed',
    explanation: 'The external signer did not give its public keys, so tokens signed with a new key are rejected.',
    checks: ['Check the signer behind --service-account-signing-endpoint.'],
    pattern:
      /^"?(?:Error while syncing keys|when syncing supported public keys|Key id "[^"]*" not found after refresh)/,
    samples: ['E "Error while syncing keys" err="rpc error: code = Unavailable"'],
  },
]);
