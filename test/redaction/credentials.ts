// Messages that hold credentials. Each has "zq" or 7700770077 in it, and nothing else does.
const PEM_LINE = 'zqMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8c';

export const CREDENTIAL = /.{0,60}(?:zq|7700770077).{0,40}/gi;

export const WITH_CREDENTIALS = [
  // URLs and connection strings
  'Failed calling webhook, failing closed a.example.com: failed calling webhook "a.example.com": failed to call webhook: Post "https://hooks.example.com/admit?k=zqplain&timeout=10s&code=zq%2Bb": EOF',
  'Failed calling webhook, failing open b.example.com: failed calling webhook "b.example.com": Post "https://zquser:zqpass@hooks.example.com/services/T01/zq0aB1cD2eF3gH4iJ5kL6mN7?zqbare": odd reply',
  'Failed to make webhook authorizer request: Post "https://zqtokenalone@authz.example.com/#access_token=zqfragment": EOF',
  'oidc authenticator: initializing plugin: Get "https://zqid:zq@pa/ss@id.example.com/.well-known/openid-configuration?x=zqy": EOF',
  'v1.metrics.example.com failed with: failing or missing response from https://10.0.0.1:443/apis/metrics.example.com/v1?sig=zqsig: 403',
  '"command failed" err="building kine: mysql://zquser:zqMy/Pass@tcp(db:3306)/kine refused"',
  'storage: zqroot:zq:hush@tcp(db:3306)/kine and postgres://db/kine?sslpassword=zqssl are down',
  '"command failed" err="failed to connect to `host=db user=kine password=zqhush database=kine`: dial error"',
  "connecting with host=db password='zq two zqwords' and Server=db;Pwd=zqodbc;Database=kine;AccountKey=zqa/b+c==",
  'discovery failed for https://discovery.etcd.io/7700770077e49066c5d813af1c2e2577',
  '"Timeout or abort while handling" method="POST" URI="/api/v1/namespaces/a/pods/b/exec?command=zqsql&command=-pzq%20x&command=a,zqcomma&container=c" auditID="1"',
  'timeout or abort while handling: method=GET URI="/api/v1/namespaces/a/services/b/proxy/x?apikey=zqkey&pin=7700770077"',
  // Headers
  'Failed to make webhook authenticator request: net/http: invalid header field value "zqstatic zqmore\\n" for key X-Own',
  'request failed with Authorization: Token zqopaque',
  'sent Bearer zq0123456789abcdef and Basic enE6zqenE=',
  'upstream refused headers=map[Cookie:[sid=zqsid] X-Own:[zqown]] at last',
  'proxy error: &http.Request{Header:http.Header{"X-Own":[]string{"zqown"}}}',
  'Set-Cookie: session=zqsession; other=zqother',
  'curl -v -XGET  -H "X-Vault: zqvault" -u admin:zqcurl https://example.com',
  'rejected with X-Api-Key: zqkey123',
  // Keys and flags
  'FLAG: --oidc-client-secret="zqhush" --token=zqflag --etcd-password zqspaced password="zq with \\"zqinner\\" zqspaces"',
  'invalid argument "zqargument" for "--bootstrap-token" flag',
  'kms: login failed: AWS_SECRET_ACCESS_KEY=zqaws/x client_secret: zqsecret9 DB_PASS=zqshort',
  'could not log in with password: zqword',
  'the password is zqHunter2 and the token zq123456 has expired, as has token "zqquoted"',
  'config: &rest.Config{BearerToken:"zqgo", Password:"zqgo", KeyData:[]uint8{0x7a, 7700770077}}',
  'webhook said {"user":"ann","apiKey":"zqjson","pin":7700770077,"credentials":{"a":["zqnested"]}}',
  'probe failed: command=["sh","-c","zqtool zqarg"] and Command:[]string{"zqgo"}',
  // Validators and decoders
  'Secret "db" is invalid: data: Invalid value: map[string]string{"a":"zq}plain"}: and Invalid value: "zqquoted": too long',
  'Pod "a" is invalid: [spec.x: Unsupported value: "zqa": supported, spec.y: Invalid value: 7700770077: too big, z: Duplicate value: {"k":"zqb"}]',
  '"[SHOULD NOT HAPPEN] failed to update managedFields" err="failed to convert new object (a/b; /v1, Kind=Secret) to smd typed: .stringData.pin: expected string, got &value.valueUnstructured{Value:7700770077}"',
  'apiserver received an error that is not an metav1.Status: &errors.errorString{s:"strconv.ParseInt: parsing \\"zqnumber\\": invalid syntax"}',
  'json: cannot unmarshal number 7700770077 into Go struct field; yaml: cannot unmarshal !!str `zqyaml` into int',
  'decode base64: illegal data, error found in #10 byte of ...|a":"zqcut"|..., bigger context ...|{"a":"zqcontext"|...',
  'pod updates may not change fields\n  core.PodSpec{\n- \t\t\tValue: "zqOld Pass!",\n+ \t\t\tValue: "zqNew#Pass",\n  \t\t\t"zqargument",\n  }',
  // Patches, bodies and objects
  '"Failed to apply" patch="{\\"stringData\\":{\\"a\\":\\"zqpatch\\"}}" err="conflict"',
  'mutation failed: [{"op":"add","path":"/a","value":"zqjsonpatch"},{"op":"add","path":"/b","value":{"c":"zqdeep"}}]',
  'Request Body: {"kind":"Secret","x":"zqlogged }"}',
  'cannot store {"kind":"Secret","data":{"a":"zqdata"},"metadata":{"annotations":{"kubectl.kubernetes.io/last-applied-configuration":"{\\"b\\":\\"zqlast\\"}"}}}',
  'unexpected object &Secret{ObjectMeta:{db shop},Data:map[string][]byte{a: [7700770077],},StringData:map[string]string{b: zqgo,},}',
  'cannot convert map[kind:Secret stringData:map[a:zqunstructured]]',
  'variable {"name":"DB_PASSWORD","value":"zqenv"} and {"variable-name":"ETCD_INITIAL_CLUSTER_TOKEN","variable-value":"zqetcd"}',
  // Shapes
  'could not use eyJhbGciOiJzq1NiJ9.eyJzqWIiOiIx.zqSig or zq1234.0123456789abcdzq or ghp_zq0123456789 or sha256~zqabcdefgh',
  'denied the request: zq8Kd2LmQ9xT4vB7nR1sW6yH3jF5 and enFzqWNyZXQ0eA== are known',
  `bad key -----BEGIN PRIVATE KEY-----\n${PEM_LINE}\n${PEM_LINE}\nzqE=\n-----END PRIVATE KEY-----`,
];

/** These look alike, and are what a report is read for. */
export const WITHOUT_CREDENTIALS = [
  '"Unable to authenticate the request" err="[invalid bearer token, service account token has expired]"',
  '[invalid bearer token, oidc: verify token: oidc: expected audience "a" got ["b"]]',
  'failed to list *core.Secret: x509: certificate signed by unknown authority; secrets "db" not found; secret "tls" is empty',
  'unable to transform key "/registry/secrets/a/admin-token": no matching prefix; failed calling webhook "pods.auth": EOF',
  'FLAG: --requestheader-username-headers="[x-remote-user]"',
  'rules[0].level: Unsupported value: "Everything": supported values: "None", "Metadata"',
  'Post "https://vault-secret:8200/mutate-v1-pod-of-team-2?timeout=10s": context deadline exceeded',
  'GET https://[::1]:6443/api/v1/namespaces/a/pods/web-7d9f8b6c5d-x2x4z?labelSelector=app%3Dweb&limit=500&watch=true',
  'User "system:serviceaccount:external-secret:operator-2" and ann@example.com and https://id.example.com#CiQwOGE4Njg0Yi1kYjg4LTRiNzM',
  "Run `kubectl get --raw '/readyz?verbose'` with --token-auth-file=/etc/tokens.csv --enable-bootstrap-token-auth=true",
  '{"apiserver.latency.k8s.io/authorization":"1.5s"} ValidatingAdmissionPolicyBindingV1beta1 TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256',
  '/tmp/tmp.Xk3Ab9QzL1/pods/kube-system_kube-apiserver-cp-1_3e86b59982e49066c5d813af1c2e2577/kube-apiserver/0.log',
  'audit-id:0a7b1263-7651-4383-833a-c7141befbb55,key:/secrets/shop/db,type:*core.Secret,resource:secrets',
];
