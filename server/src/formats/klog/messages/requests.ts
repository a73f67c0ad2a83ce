import { readGoDurationMs } from '../../../common/duration';
import { defineRules } from '../../../model/rule';

/** A request whose client hangs up is logged with a 504 too, however short it was. */
const SHORTEST_USUAL_TIMEOUT_MS = 4900;

/** Messages about single requests. They come before the other rules, because they quote text that clients chose. */
export const REQUEST_RULES = defineRules([
  {
    code: 'request-throttled',
    severity: 'warning',
    title: 'Requests were rejected with HTTP 429',
    explanation: 'Priority and fairness, or a cache that was not ready, turned the request away. Only -v=3 logs this.',
    checks: ['Look at apiserver_flowcontrol_rejected_requests_total for this priority level, and at who fills it.'],
    infoStart: /"HTTP" /,
    needle: 'resp=429',
    pattern: /(?: apf_pl="(?<subject>[\w-]+)".*)? resp=429(?: statusStack=|$)/m,
    samples: [
      'I "HTTP" verb="LIST" URI="/api/v1/pods" latency="15s" userAgent="a" audit-ID="b" apf_pl="workload-low" resp=429',
    ],
  },
  {
    code: 'webhook-denial',
    severity: 'info',
    title: 'A webhook denied requests',
    explanation: 'The webhook worked and said no. Only validating webhooks log a denial.',
    checks: ['Read the Message in the line. If the request should pass, change the object or the policy.'],
    pattern: /^rejected by webhook "(?<subject>[^"]+)"/,
    samples: [
      'W rejected by webhook "policy.example.com": &errors.StatusError{ErrStatus:v1.Status{Message:"no", Code:403}}',
    ],
  },
  {
    code: 'webhook-match-condition',
    severity: 'error',
    title: "A webhook's match conditions could not be evaluated",
    explanation: 'A CEL expression in matchConditions failed, so the request was rejected without a call.',
    checks: ['Fix the expression that the error names, in the webhook configuration.'],
    pattern: /^Failed evaluating match conditions, failing closed (?<subject>[^\s:]+)/,
    samples: ['W Failed evaluating match conditions, failing closed policy.example.com: no such key: labels'],
  },
  {
    code: 'request-timeout',
    severity: 'info',
    title: 'Requests timed out or lost their client',
    explanation:
      'The deadline passed, or the client hung up, before the handler finished. One such request prints up to six lines. ' +
      'A "time-elapsed" is the time after the timeout, and not the latency.',
    checks: ['Look for a storage stall or a slow webhook at the same time.', "Compare with the client's own timeout."],
    pattern:
      /^"?(?:(?<abort>[Tt]imeout or abort while handling)|(?<finish>FinishRequest: post-timeout activity)|(?<late>[Pp]ost-timeout activity)|(?<fallback>apiserver was unable to write a fallback JSON response)|(?<write>apiserver was unable to write a JSON response: http: Handler timeout)|(?<status>apiserver received an error that is not an metav1\.Status: (?:&errors\.errorString\{s:"http: Handler timeout|context\.deadlineExceededError|&status\.Error\S+ rpc error: code = DeadlineExceeded desc = context deadline exceeded$)))|(?<other>request did not complete within)|^(?="HTTP" .* latency="(?<duration>[^"]+)")(?<http>.* resp=504\b)|(?<panic>killing connection\/stream because serving request timed out|net\/http: abort Handler)/,
    infoStart: /"HTTP" |http2: panic serving/,
    // A request prints each kind of line once at most, which is what lets them be counted.
    read: (groups, message) => {
      const kind = Object.keys(groups).find((name) => name !== 'duration' && groups[name] !== undefined) ?? '';
      const isDeadline =
        (kind === 'http' && readGoDurationMs(groups.duration ?? '') >= SHORTEST_USUAL_TIMEOUT_MS) ||
        (/deadlineExceeded|deadline exceeded|timeout=\d|request timed out/.test(message) &&
          // A watch always has a timeout, and is cut off whenever its client leaves.
          !/context canceled|[?&](?:watch|follow)=(?:true|1)/.test(message));
      const line = kind === 'status' && isDeadline ? 'status-deadline' : message.startsWith('http2') ? 'serving' : kind;
      return { detail: isDeadline ? `${line} deadline` : line };
    },
    samples: [
      'E timeout or abort while handling: method=GET URI="/api/v1/pods?timeout=5s" audit-ID="a"',
      'E "Post-timeout activity" logger="UnhandledError" timeElapsed="2.7ms" method="GET" path="/api/v1/pods" result=null',
      'E "Unhandled Error" err="apiserver was unable to write a JSON response: http: Handler timeout" logger="UnhandledError"',
    ],
  },
  {
    code: 'tls-certificate-expired',
    isCommon: true,
    severity: 'warning',
    title: "Clients refused the apiserver's certificate as expired",
    explanation: 'Those clients cannot connect. Either the serving certificate has run out, or their clocks are wrong.',
    checks: ['Run `kubeadm certs check-expiration`, and compare the clock of the client in the line.'],
    infoStart: /http: TLS handshake error/,
    pattern: /^http: TLS handshake error from \S+ remote error: tls: expired certificate/,
    samples: ['I http: TLS handshake error from 10.0.0.9:51234: remote error: tls: expired certificate'],
  },
  {
    code: 'tls-handshake',
    isCommon: true,
    severity: 'info',
    isWorthTelling: true,
    title: 'TLS handshakes with clients failed',
    explanation:
      '"EOF" is usually a TCP health probe. "bad certificate" means that a client did not trust the apiserver.',
    checks: ["Look up the address in the line. For a certificate error, check the CA in that client's kubeconfig."],
    infoStart: /http: TLS handshake error/,
    pattern: /^http: TLS handshake error from \S+ (?:.*(?<subject>bad certificate|unknown certificate\w*|EOF))?/,
    read: ({ subject }) => ({ detail: subject?.includes('certificate') ? '' : 'mild' }),
    samples: ['I http: TLS handshake error from 10.0.0.9:51234: remote error: tls: bad certificate'],
  },
]);
