// Warnings and errors that say nothing of the apiserver's health, however often they come.
import { defineRules } from '../../../model/rule';

/** Matches a message, plain or structured, that starts in one of these ways. */
const startingWith = (starts: string[]): RegExp => new RegExp(`^"?(?:${starts.join('|')})`);

export const REMARK_RULES = defineRules([
  {
    code: 'internal-remark',
    severity: 'harmless',
    isCommon: true,
    title: "A remark for Kubernetes' developers",
    explanation:
      'It is about how the code calls or measures itself. No request is the worse for it, and there is nothing to do.',
    checks: [],
    pattern: startingWith([
      'http: (?:superfluous |multiple )?response\\.Write(?:Header)? (?:call|on hijacked)',
      '(?:Hijack|Write|WriteHeader) called (?:after|with 101)',
      'calling componentGlobalsRegistry\\.AddFlags more than once',
      'duplicate path registration of|registered "[^"]*" from ',
      'Unable to cancel request for|Adjusting keepalive ping interval|\\[core\\] Adjusting keepalive',
      'resyncPeriod \\S+ is (?:smaller|too small)|The specified resyncPeriod',
      'unexpected strict error when field validation|Unexpected cache invalidation|Capping watch cache capacity',
      'Unexpected: filtering x-kubernetes-group-version-kind|\\S+ throwing out update with empty RV',
      // Metrics
      'failed to register \\S+ metric \\S+ duplicate metrics collector|Failed to (?:create metric|extract TimingRatioHistogramVec)',
      '[Uu]nable to (?:measure|determine if the obj.{0,60} for measuring) watchlist latency|Could not get process start time',
      // Priority and fairness sets its virtual clock right by itself.
      '(?:Overflow|Underflow)" err="(?:queueset|queue|request)::|(?:queueset|queue|request)::\\w+ (?:over|under)flow',
      // Two plugins wrote the same audit annotation, and the first counts.
      '[Ff]ailed to set (?:annotations\\[|(?:admission audit|failed open|mutation|patch) annotation)|Dropping mismatched audit annotation',
      // OpenShift's own patches
      'ClusterQuotaAdmission received non-meta object|invalid resource name "\\.": ',
    ]),
    samples: [
      'E http: superfluous response.WriteHeader call from k8s.io/apiserver/pkg/server/httplog.(*respLogger).WriteHeader (httplog.go:242)',
      'W calling componentGlobalsRegistry.AddFlags more than once, the registry will be set by the latest flags',
      'E failed to register depth metric admission_quota_controller: duplicate metrics collector registration attempted',
      'E "Overflow" err="queueset::currentR overflow" QS="workload-high"',
      'W Failed to set admission audit annotation a/b to c for validating webhook a.example.com: admission annotations are not allowd to be overwritten',
      'W ClusterQuotaAdmission received non-meta object *unstructured.Unstructured',
    ],
  },
  {
    code: 'watch-list-fallback',
    severity: 'harmless',
    isCommon: true,
    title: 'An informer listed instead of streaming',
    explanation: 'The server did not stream the list as a watch, so the client asked in the older way.',
    checks: [],
    pattern: startingWith([
      '(?:Warning: )?[Tt]he watchlist request (?:for .{1,100} )?ended with an error, falling back',
    ]),
    samples: [
      'W The watchlist request for pods ended with an error, falling back to the standard LIST semantics, err = EOF',
    ],
  },
  {
    code: 'malformed-request',
    severity: 'info',
    title: 'A client sent a request that is not valid',
    explanation: 'Its options, headers or protocol were wrong. Only that request is affected.',
    checks: ['If it repeats, find the client by the path in the line, or by its 400 responses in the audit log.'],
    pattern: startingWith([
      'Couldn\'t parse (?:request|list options|resourceVersion)|Failed to convert options while estimating|Failed to parse "',
      'Error - invalid timeout specified|exceeded max warning header size',
      'unable to upgrade: |Unable to hijack response|error upgrading websocket connection|SPDY upgrade failed|invalid headers: ',
      'expected aggregated discovery group version|aggregated discovery version \\w+ is removed',
      'x509: subject with cn=.{0,200} is not in the allowed list',
    ]),
    samples: [
      'E "Couldn\'t parse request" err="invalid selector"',
      'W x509: subject with cn=system:kube-proxy is not in the allowed list: [front-proxy-client]',
    ],
  },
  {
    code: 'audit-incomplete',
    severity: 'info',
    isWorthTelling: true,
    title: 'Audit events lack a body that could not be encoded',
    explanation: 'The request itself was served, and its event was written without that object.',
    checks: ['If the body is needed, search the Kubernetes issues for the type that the error names.'],
    pattern: startingWith([
      'Auditing failed of \\S* request|Audit failed for "[^"]*" response|Encoding failed of re(?:quest|sponse) object',
      '[Ee]rror while dropping managed fields from the ',
    ]),
    samples: ['W Auditing failed of  request: encoding failed: v1.Scale is not suitable for converting to "apps/v1"'],
  },
  {
    code: 'openapi-failure',
    severity: 'info',
    title: 'An OpenAPI or discovery document could not be built or read',
    explanation:
      'Its resources are still served. `kubectl explain`, client-side validation or a mutating policy may miss it.',
    checks: ['If it goes on, look at the CRD or APIService that the line names.'],
    pattern: startingWith([
      '[Ff]ailed to (?:build OpenAPI|initially create OpenAPI|created merged OpenAPI|calculate etag|repopulate local discovery)',
      'failed to (?:fetch openapi paths|parse group version|(?:get|unmarshal) schema for|create type converter)',
      '(?:adding|updating|removing) "[^"]*" (?:to|from) AggregationController failed',
      'internal error: schema resolution failure|error querying discovery endpoint for serverID',
    ]),
    samples: ['E failed to fetch openapi paths: Get "https://[::1]:6443/openapi/v3": net/http: TLS handshake timeout'],
  },
  {
    code: 'step-skipped',
    severity: 'info',
    title: 'The apiserver went on without a step',
    explanation: 'A check, a wait or some bookkeeping failed or took too long, and serving does not depend on it.',
    checks: ['Look for a storage stall or a shutdown at the same time.'],
    pattern: startingWith([
      'Deadline exceeded while waiting for storage readiness|timeout waiting for requests to drain',
      'Failed to (?:check if RequestWatchProgress|parse etcd version|shutdown server|label legacy service account token)',
      'failed to (?:shut down tracer provider|set SO_REUSE|(?:load key pair|read ca file) while getting backends)|Unable to send systemd',
      "Unable to remove peer endpoint leases|peer_endpoint_controller's RemoveEndpoints|(?:kubernetesservice )?RemoveEndpoints\\(\\) timed out",
      'oidc authenticator: error getting JWKS URL|provider did not return JWKS URL',
      // The scheduler and the controller manager print these as they start, in a process that holds all three.
      "No auth\\w+-kubeconfig provided|Error looking up in-cluster authentication|Continuing without authentication conf|To require authentication conf|Unable to get configmap/|Cluster doesn't provide |failed to read in-cluster kubeconfig",
      'error removing \\w+ eventhandler|failed to remove \\w+ event handler|Cache consistency check error',
      'failed to (?:parse PodSecurity namespace labels|list pods while checking new PodSecurity)|skipped reconcile-protected ',
    ]),
    samples: [
      'W timeout waiting for requests to drain for example.com/widgets, tearing down storage',
      'E "Failed to check if RequestWatchProgress is supported by etcd after retrying" err="context deadline exceeded"',
    ],
  },
  {
    code: 'request-while-not-ready',
    severity: 'info',
    title: 'Requests came before the apiserver was ready, or late in its shutdown',
    explanation: "OpenShift's apiserver notes these. The load balancer may not follow /readyz closely.",
    checks: ["If clients fail during rollouts, check the load balancer's health check."],
    pattern: /^(?:Loopback r|R)equest to ".*(?:before server is ready|very late in the graceful termination)/,
    samples: [
      'W Request to "/api/v1/pods" (source IP 10.0.0.9:51234, user agent "a") before server is ready, possibly a sign for a broken load balancer setup.',
    ],
  },
  {
    code: 'unexpected-state',
    severity: 'info',
    isCommon: true,
    title: 'The code met a state that it does not expect',
    explanation:
      'It skipped that object or event and went on. This points to a bug in Kubernetes, or to a clock that was set back.',
    checks: ['If something misbehaves at the same time, search the Kubernetes issues for the line.'],
    pattern: startingWith([
      "[Cc]ouldn't get (?:object from tombstone|key for object)|[Tt]ombstone contained object|unexpected object type: |invalid resource key",
      'Impossible: no |QS\\(\\S+\\).{0,80}(?:Impossible decision|implausibly high work)|Duplicate call to the Wait method',
      'selected queue is empty|dispatch before arrival|workEstimator is being invoked|Unexpected error from object count tracker',
      'Time went backwards from|no RequestInfo found in context',
      "failure to (?:version api object|set resourceVersion)|failed to (?:update|propagate) object version|couldn't create cachingObject",
      "error while accessing object's metadata|GetByKey returned error|shard matching failed",
      'Invalid (?:type conversion to|cache type in|StorageVersion provided)|validating webhook dispatch requires',
      'unexpected error composing mutating webhook|unsupported patch type for mutating webhook|failed to build impersonation cache key',
      'nil lease object|invalid lease object provided|apiserver received an error with wrong status field',
      'text/plain serializer not available|error (?:encoding|writing) (?:cached )?(?:statusz|flagz)',
      'failed to generate complete validation identifier|feature "[^"]*" is not implemented in',
    ]),
    samples: ["E Couldn't get object from tombstone &v1.Pod{}"],
  },
]);
