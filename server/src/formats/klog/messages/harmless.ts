import { defineRules } from '../../../model/rule';

const harmless = { severity: 'harmless', checks: [] as string[] } as const;

/** How Go reports a client that closed its connection or its stream. */
export const CLIENT_GONE = String.raw`(?:http2: (?:stream closed|request body closed due to handler exiting)|client disconnected|stream error: stream ID \d+; CANCEL|write tcp \S+ (?:write: (?:broken pipe|connection reset by peer)|use of closed network connection)|tls: use of closed connection)`;
const NOT_A_STATUS = String.raw`apiserver received an error that is not an metav1\.Status: `;

/** Messages that look alarming and are not. Each pattern is anchored, since a real fault can quote the same words. */
export const HARMLESS_RULES = defineRules([
  {
    ...harmless,
    code: 'skipped-api',
    title: 'A disabled API version',
    explanation: 'Alpha and beta versions are off by default, and every start lists them.',
    pattern: /^Skipping API \S+ because it has no resources|^API group "[^"]*" is not enabled, skipping/,
    samples: ['W Skipping API batch/v1beta1 because it has no resources.'],
  },
  {
    ...harmless,
    code: 'etcd-dial-canceled',
    title: 'A spare connection to etcd was given up',
    explanation: 'The client dials more than it needs and cancels the rest. A healthy apiserver prints dozens.',
    pattern:
      /^(?:.{0,100}addrConn\.(?:create|reset)Transport failed[^]*(?:operation was canceled|use of closed network connection|(?:handshake failed: |Err ?: ?)context canceled)"?(?:\. Reconnecting\.\.\.)?\s*$|Failed to dial \S+ (?:context canceled|grpc: the connection is closing); please retry)/,
    samples: [
      'W Failed to dial 127.0.0.1:2379: grpc: the connection is closing; please retry.',
      'W [core] [Channel #1 SubChannel #2]grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:2379: operation was canceled"',
      'W [core] grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}. Err: write tcp 127.0.0.1:35926->127.0.0.1:2379: use of closed network connection',
      'W grpc: addrConn.createTransport failed to connect to {https://127.0.0.1:2379 0  <nil>}. Err :connection error: desc = "transport: authentication handshake failed: context canceled". Reconnecting...',
    ],
  },
  {
    ...harmless,
    code: 'caller-left',
    title: 'The caller went away',
    explanation:
      'A client hung up, so the work for its request was canceled. That is no fault of etcd or the apiserver.',
    pattern: new RegExp(
      [
        '^"?retrying of unary invoker failed.*code = Canceled desc = (?:context canceled|grpc: the client connection is closing)',
        String.raw`^${NOT_A_STATUS}(?:&errors\.errorString\{s:"(?:context canceled|${CLIENT_GONE})"|.*\}: (?:rpc error: code = Canceled desc = )?(?:context canceled|${CLIENT_GONE})$)`,
        '^"?(?:httputil: ReverseProxy read error during body copy|http: proxy error|Error while proxying request|watch chan error): (?:rpc error: code = Canceled desc = )?context canceled',
        `^(?:apiserver was unable to (?:write a (?:fallback )?JSON response|close cleanly the response writer): |unable to encode watch object [^:]*: )?${CLIENT_GONE}`,
        // A watch that its client has left can fail to be written in any way.
        '^(?:"Failed to encode watch event" err="|unable to encode watch object [^:]*: )(?:write tcp |http2?: |stream error: |client disconnected)',
      ].join('|'),
    ),
    samples: [
      'W "retrying of unary invoker failed" logger="etcd-client" attempt=0 error="rpc error: code = Canceled desc = context canceled"',
      'W "retrying of unary invoker failed" logger="etcd-client" attempt=0 error="rpc error: code = Canceled desc = grpc: the client connection is closing"',
      'E apiserver received an error that is not an metav1.Status: &errors.errorString{s:"context canceled"}',
      'E apiserver received an error that is not an metav1.Status: &status.Error{s:(*status.Status)(0xc0)}: rpc error: code = Canceled desc = context canceled',
      'E apiserver was unable to write a JSON response: client disconnected',
      'E unable to encode watch object *v1.WatchEvent: write tcp 10.0.0.1:6443->10.0.0.9:51234: write: broken pipe',
      'E "Failed to encode watch event" err="client disconnected" logger="UnhandledError"',
      'E unable to encode watch object *v1.WatchEvent: write tcp 10.0.0.1:6443->10.0.0.9:51234: write: connection timed out (&streaming.encoder{})',
      'E http2: stream closed',
      'E httputil: ReverseProxy read error during body copy: context canceled',
    ],
  },
  {
    ...harmless,
    code: 'caller-left-unauthenticated',
    title: 'The caller went away while its token was checked',
    explanation: '"invalid bearer token" is what every authenticator says that the token is not meant for.',
    pattern:
      /^"?Unable to authenticate the request(?:" err="| due to an error: )(?:\[|invalid bearer token, )*(?:(?:Post|Get) \S+ |rpc error: code = Canceled desc = |client rate limiter Wait returned an error: )?context canceled\]*(?:"|\s*$)/,
    samples: [
      'E "Unable to authenticate the request" err="[invalid bearer token, context canceled]"',
      'E Unable to authenticate the request due to an error: [invalid bearer token, Post https://127.0.0.1:21362/authenticate: context canceled]',
    ],
  },
  {
    ...harmless,
    code: 'stream-closed',
    title: 'A streaming client disconnected',
    explanation: 'The client of an exec, attach or port-forward session closed its connection.',
    pattern:
      /^"?(?:Error (?:proxying data from (?:backend to client|client to backend)|on socket receive)|Copying std(?:in|out|err) failed|Waiting for server to close stdin failed|(?:Websocket|SPDY) Ping failed|Unable to write frame|next reader: |(?=io: read\/write on closed pipe)).*(?:broken pipe|closed pipe|connection reset by peer|use of closed (?:network )?connection|websocket: close (?:100[0156]|sent)|EOF|read: connection timed out)/,
    samples: [
      'E Error proxying data from backend to client: write tcp 10.0.0.1:6443->10.0.0.9:51234: write: broken pipe',
      'E Error proxying data from client to backend: read tcp 10.0.0.1:6443->10.0.0.9:51234: read: connection reset by peer',
      'E Error proxying data from client to backend: next reader: websocket: close 1006 (abnormal closure): unexpected EOF',
      'E "Copying stdout failed" err="io: read/write on closed pipe"',
      'E Error on socket receive: read tcp 10.0.0.1:6443->10.0.0.9:51234: use of closed network connection',
    ],
  },
  {
    ...harmless,
    code: 'old-revision',
    isCommon: true,
    title: 'A watch or page token was too old',
    explanation: 'etcd compacts old revisions. The client lists again and carries on.',
    pattern:
      /^(?:"?watch chan error|apiserver received an error that is not|"?retrying of unary invoker failed|\S+ watch of .*? ended with: |"(?:Warning: )?watch ended with error"|etcd: endpoint \S+ compact failed).*(?:required revision has been compacted|too old resource version|resourceVersion for the provided watch is too old)/,
    samples: [
      'W watch chan error: etcdserver: mvcc: required revision has been compacted',
      'W "retrying of unary invoker failed" error="rpc error: code = OutOfRange desc = etcdserver: mvcc: required revision has been compacted"',
      'W k8s.io/client-go/informers/factory.go:135: watch of *v1.Secret ended with: too old resource version: 12 (40)',
      'E etcd: endpoint ([https://127.0.0.1:2379]) compact failed: etcdserver: mvcc: required revision has been compacted',
    ],
  },
  {
    ...harmless,
    code: 'stale-endpoints',
    title: 'Old endpoints were cleared at start-up',
    explanation:
      'The first start of a new cluster prints this too, so it does not show that the last exit was unclean.',
    pattern:
      /^"?Found stale data, removed previous endpoints|^(?:Unable to remove|Error removing) old endpoints from kubernetes service: (?:StorageError: key not found|no (?:master IPs|API server IP addresses) were listed in storage)/,
    samples: [
      "E Found stale data, removed previous endpoints on kubernetes service, apiserver didn't exit successfully previously",
      'E Unable to remove old endpoints from kubernetes service: StorageError: key not found, Code: 1, Key: /registry/masterleases/10.0.0.1',
      'E Error removing old endpoints from kubernetes service: no API server IP addresses were listed in storage, refusing to erase all endpoints for the kubernetes Service',
    ],
  },
  {
    ...harmless,
    code: 'lost-update',
    title: 'Another writer was first',
    explanation: 'Each apiserver updates the same objects. The one that loses reads the object again and retries.',
    pattern:
      /^(?:[\w.-]+ failed with ?: |"Failed to update lease" err="|unable to sync kubernetes service: )Operation cannot be fulfilled on .*the object has been modified/,
    samples: [
      'E v1beta1.metrics.k8s.io failed with: Operation cannot be fulfilled on apiservices.apiregistration.k8s.io "v1beta1.metrics.k8s.io": the object has been modified; please apply your changes to the latest version and try again',
      'E "Failed to update lease" err="Operation cannot be fulfilled on leases.coordination.k8s.io \\"apiserver-a\\": the object has been modified; please apply your changes to the latest version and try again"',
    ],
  },
  {
    ...harmless,
    code: 'no-request-info',
    title: 'An internal request to an aggregated API',
    explanation: "It comes with the apiserver's own calls to an aggregated API. Any failure has a line of its own.",
    pattern: /^no RequestInfo found in the context/,
    samples: ['W no RequestInfo found in the context'],
  },
  {
    ...harmless,
    code: 'no-openapi-spec',
    title: 'An aggregated API has no OpenAPI spec',
    explanation:
      'Its server answered, but publishes no spec. Only `kubectl explain` and client-side validation miss it.',
    pattern:
      /^(?:(?:loading OpenAPI spec for|Error updating APIService) "[^"]*" (?:failed with|with err): |(?=failed to download ))(?:failed to download \S+ )?(?:OpenAPI spec does not exist|resource not found|failed to retrieve openAPI spec, http error: ResponseCode: 404|APIService \S+ does not exist for update)/,
    samples: [
      'E loading OpenAPI spec for "v1beta1.metrics.k8s.io" failed with: OpenAPI spec does not exist',
      'E loading OpenAPI spec for "v1.example.com" failed with: failed to retrieve openAPI spec, http error: ResponseCode: 404, Body: 404 page not found',
      'E loading OpenAPI spec for "v1.example.com" failed with: APIService v1.example.com does not exist for update',
      'E Error updating APIService "v1.example.com" with err: failed to download v1.example.com: resource not found',
    ],
  },
  {
    ...harmless,
    code: 'slow-openapi',
    title: 'The OpenAPI spec took a while to build',
    explanation: 'It is merged again in the background whenever a CRD changes. No request waits for that.',
    pattern: /^slow openapi aggregation of "/,
    samples: ['W slow openapi aggregation of "widgets.example.com": 1.2s'],
  },
  {
    ...harmless,
    code: 'deprecated-api-warning',
    isCommon: true,
    title: 'A client inside the process got a warning',
    explanation: 'Its request worked. The API or the field is deprecated, or is not known and was dropped.',
    pattern:
      /^"?(?:Warning: )?[\w./-]+ \w+ is deprecated in v1\.\d+\+|^"?(?:Warning: )?(?:unknown field \\?"|(?:spec|metadata)[.[]\S*: |would violate PodSecurity|Use tokens from the TokenRequest API)/,
    samples: [
      'W unknown field "spec.template.metadata.creationTimestamp"',
      'W would violate PodSecurity "restricted:latest": runAsNonRoot != true',
      'W Use tokens from the TokenRequest API or manually created secret-based tokens instead of auto-generated secret-based tokens.',
      'W spec.template.spec.nodeSelector[beta.kubernetes.io/os]: deprecated since v1.14; use "kubernetes.io/os" instead',
      'W v1 ComponentStatus is deprecated in v1.19+',
      'W "Warning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice"',
    ],
  },
  {
    ...harmless,
    code: 'webhook-echo',
    title: 'An echo of a webhook failure',
    explanation: 'When several validating webhooks fail or deny one request, each after the first is logged once more.',
    pattern:
      /^Internal error occurred: failed calling (?:admission )?webhook|^admission webhook "[^"]*" denied the request/,
    samples: [
      'E Internal error occurred: failed calling webhook "a.example.com": failed to call webhook: EOF',
      'E admission webhook "a.example.com" denied the request: no',
    ],
  },
  {
    ...harmless,
    code: 'routine',
    title: 'Routine',
    explanation: 'The apiserver notes an API group or a kind of object that it sees for the first time.',
    pattern: /^(?:Adding GroupVersion|quota admission added evaluator for)/,
    samples: [
      'I Adding GroupVersion example.com v1 to ResourceManager',
      'I quota admission added evaluator for: jobs.batch',
    ],
  },
]);
