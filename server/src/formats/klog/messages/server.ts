import { firstLineOf } from '../../../common/strings';
import { defineRules, type Rule } from '../../../model/rule';

/** Messages about the apiserver process. */
export const SERVER_RULES = defineRules([
  {
    code: 'panic',
    isCommon: true,
    severity: 'error',
    title: 'The apiserver panicked',
    explanation: 'A panic in a request is normally recovered, and only that request fails.',
    checks: ['Search the Kubernetes issues for the first frames of the stack.'],
    pattern: /^"?Observed a panic|^"?(?<echo>apiserver panic'd)|^http2?: panic serving/,
    // That line gives no reason, and also follows a timeout that aborts a response by way of a panic.
    read: ({ echo }) => ({ detail: echo && 'echo' }),
    samples: ['E Observed a panic: runtime error: invalid memory address or nil pointer dereference'],
  },
  {
    code: 'health-check-failed',
    severity: 'warning',
    isEcho: true,
    isNormalAtStartUp: true,
    title: 'A health check failed',
    explanation:
      'A failing readyz takes this apiserver out of its load balancer, and a failing livez gets it restarted.',
    checks: ["Run `kubectl get --raw '/readyz?verbose'`, and start from the checks marked [-]."],
    infoStart: /[\w/,-]+ check failed/,
    // `shutdown` fails at every stop.
    pattern: /^(?!(?:poststarthook\/[\w/-]+,)*shutdown check failed)(?<subject>[\w/,-]+) check failed(?:: \w+z|$)/m,
    samples: ['I etcd,etcd-readiness check failed: readyz'],
  },
  {
    code: 'out-of-files',
    severity: 'error',
    title: 'The apiserver ran out of file descriptors',
    explanation: 'It can neither accept connections nor open any until some are closed.',
    checks: ['Compare process_open_fds with the limit, and look for a client that leaks connections.'],
    isCommon: true,
    infoStart: /http: Accept error/,
    // In k3s the kubelet can run out of inotify instances, which Linux words the same.
    pattern: /(?<!(?:inotify\w*|watcher): )too many open files/,
    samples: ['I http: Accept error: accept tcp [::]:6443: accept4: too many open files; retrying in 5ms'],
  },
  {
    code: 'flow-control-config',
    severity: 'warning',
    title: 'Priority and fairness is misconfigured',
    explanation: 'A request matched no FlowSchema, or a priority level could not be used.',
    checks: ['Run `kubectl get flowschemas,prioritylevelconfigurations`, and look at recent changes to them.'],
    pattern:
      /no match found for request|^Ignoring PriorityLevelConfiguration object|Configuration error in existing priority level/,
    samples: ['E Ignoring PriorityLevelConfiguration object batch because its spec is broken'],
  },
  {
    code: 'flow-control-limits',
    severity: 'info',
    isWorthTelling: true,
    title: 'Priority and fairness could not share out its seats again',
    explanation: 'It tries every 10 s, and keeps the limits that it had. No request fails for it.',
    checks: ['If requests are also rejected with HTTP 429, look at the borrowing limits of the priority levels.'],
    pattern: /Unable to derive new concurrency limits/,
    samples: ['E "Unable to derive new concurrency limits" err="impossible: ran out of bounds"'],
  },
  {
    code: 'client-throttling',
    isCommon: true,
    severity: 'info',
    title: 'An internal client throttled itself',
    explanation:
      "The rate limiter of one of the process's own clients made it wait. This is not priority and fairness.",
    checks: ['If it goes on, the URL in the line shows which controller is busy.'],
    infoStart: /Waited for |"Waited before sending|Throttling request took/,
    pattern: /due to client-side throttling|^"Waited before sending request"|^Throttling request took/,
    samples: [
      'I Waited for 1.1s due to client-side throttling, not priority and fairness, request: GET:https://[::1]:6443/apis',
    ],
  },
]);

/** Takes every warning and error that no other rule does, so that none is dropped. */
export const UNKNOWN_RULE: Rule<'unknown-message'> = {
  code: 'unknown-message',
  levels: ['W', 'E'],
  isCommon: true,
  severity: 'info',
  title: 'Warnings or errors that no rule knows',
  explanation: 'They are grouped by their wording and counted. Nothing is known here of how serious they are.',
  checks: ['Read one, and search the Kubernetes issues for its fixed words.'],
  pattern: /^.{0,100}/,
  read: (_, message) => ({ subject: patternOf(message) }),
  samples: ['E something new went wrong for "shop/web" after 12 tries'],
};

/** The message without what varies: quoted values, and words with a digit or a slash in them. */
function patternOf(message: string): string {
  // Every error that a handler did not expect has the same first words.
  const unexpected = /^apiserver received an error that is not an metav1\.Status: (?:.*\}: )?(.+)/.exec(message);
  if (unexpected) return patternOf(unexpected[1]);
  const structured = /^"[^"]{1,120}"/.exec(message);
  if (structured) return structured[0];
  const firstLine = firstLineOf(message.slice(0, 240));
  const words = firstLine.replace(/"(?:[^"\\]|\\.)*"?/g, '"…"').split(/\s+/);
  return words
    .slice(0, 12)
    .map((word) => (/[\d/]/.test(word) ? '…' : word))
    .join(' ')
    .slice(0, 120);
}
