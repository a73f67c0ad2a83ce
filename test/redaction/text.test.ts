// Every private word in these lines holds "zq", and every private address starts with 10.77 or fd77.
import { describe, expect, it } from 'vitest';
import { RULES } from '../../server/src/components/components';
import { analyse } from '../support/analyse';
import { WRAPPERS } from '../support/wrappers';
import { essenceOf, lineCountOf, redact } from './redact';

const PRIVATE = /.{0,40}(?:zq|10\.77\.|10-77-|fd77).{0,40}/gi;
const klog = (message, level = 'E') => `${level}0305 10:00:01.000000       1 server.go:12] ${message}\n`;
const BASE64 = 'zqMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8c';

const MESSAGES = [
  'Failed calling webhook, failing open guard.zqcorp.policy: failed calling webhook "guard.zqcorp.policy": failed to call webhook: Post "https://zqhook.zqns.svc:443/validate-zqthing?timeout=10s": dial tcp 10.77.0.4:443: connect: connection refused',
  'Failed calling webhook, failing closed v.zqa.io: failed calling webhook "v.zqa.io": Post "https://[fd77::4]:443/": x509: certificate is valid for zqone, *.zqtwo, not zqthree',
  'dial tcp: lookup zqresolver on 10.77.0.10:53: no such host',
  'grpc: addrConn.createTransport failed to connect to {Addr: "zqetcd:2379", ServerName: "zqmember", }. Err: connection error',
  'v1beta1.zqmetrics.zqvendor failed with: failing or missing response from https://10.77.3.1:6443/apis/zqmetrics.zqvendor/v1beta1: 403',
  'conversion webhook for zqgroup.zqtld/v1, Kind=Widget failed: service "zqconverter" not found',
  'error resolving zqspace/zqbackend: secrets "zqtls" not found',
  '"Unable to authenticate the request" err="[invalid bearer token, serviceaccounts \\"zqrobot\\" not found]"',
  'pods is forbidden: User "Zqjane Zqdoe" cannot list resource "pods" in API group "" in the namespace "zqteam"',
  'oidc: issuer https://login.zqidp.com/realms/zqrealm refused zqann.zqlee+zqtag@zqmail.de for Zoë-zq@zqmail.de',
  'unable to transform key "/registry/secrets/zqvault/zqpassword": no matching prefix found',
  'error while range on /zqcluster/registry/zqcrd.zqorg/things/zqa1/zqb1 : database is locked',
  '"HTTP" verb="LIST" URI="/api/v1/pods?fieldSelector=spec.nodeName%3Dzqworker&labelSelector=zqlabel%20in%20(zqvalue)&continue=zqZXlKMklqb2k" latency="1ms" userAgent="zqtool/1.0" srcIP="[fd77:1:2:3:4:5:6:7]:5123" apf_pl="zqlevel" apf_fs="zqschema" resp=200',
  '"HTTP" verb="POST" URI="/api/v1/namespaces/zqops/pods/zqshell/exec?command=mysql%20-pzqsecret&container=zqmain" latency="1s" hijacked=true',
  'GET /apis/rbac.authorization.k8s.io/v1/clusterroles/zqrole%3Azqview: (1.2ms) 200 [zqagent/v1 (linux/amd64) 10.77.0.7:5123]',
  '"Deleting" pod="zqk/zqp" node="zqn" err="Get \\"https://ip-10-77-1-2.ec2.internal:10250/containerLogs/zqx/zqy/zqz\\""',
  'the ClusterIP 10.77.9.9 for Service zqinfra/zqregistry is not allocated; user system:node:zqhost; system:serviceaccount:zqs:zqt',
  'x509: subject CN=zqcommon,O=zqorganisation as arn:aws:sts::123456789012:assumed-role/zqadmins/zqsession',
  'open /home/zqlogin/.kube/config for https://zquser:zqpass@127.0.0.1/',
  'Authorization: Bearer zq0123456789abcdef, then eyJhbGciOiJzq1NiJ9.eyJzqWIiOiIx.zqSig and zq1234.0123456789abcdzq',
  'FLAG: --oidc-client-secret="zqhush" --token=zqflag password="zq with spaces"',
  `bad key -----BEGIN PRIVATE KEY-----\n${BASE64}\n${BASE64}\nzqEndA==\n-----END PRIVATE KEY-----`,
  'Secret "zqdb" is invalid: data: Invalid value: map[string]string{"a":"zqplain"}: and Invalid value: "zqquoted": too long',
  'would violate PodSecurity (containers "zqapp", "zqsidecar" must set it); error found in #10 byte of ...|a":"zqcut"|..., bigger',
  "Object 'Kind' is missing in 'apiVersion: v1\nstringData:\n  zqkey: zqvalue\n' (6170695665727369 ...)",
  'pod updates may not change fields other than `spec.tolerations`\n@@ -9,7 +9,7 @@\n    "Args": [\n-    "zqold"\n    ],',
  'Response Body: {"data":{"a":"zqlogged }"}}',
];
const TRACE = `I0305 10:00:03.000000       1 trace.go:236] Trace[7]: "Update" accept:application/json, */*,audit-id:0a7b1263-7651-4383-833a-c7141befbb55,client:fd77::9,api-group:zqg.zqh,api-version:v1,name:zqobject,subresource:,namespace:zqshop,protocol:HTTP/2.0,resource:leases,scope:resource,url:/apis/coordination.k8s.io/v1/namespaces/zqshop/leases/zqobject,user-agent:zqoperator/v0.1 (linux/amd64) kubernetes/0a1b2c3/zqsuffix,verb:PUT (05-Mar-2026 10:00:01.000) (total time: 2000ms):
Trace[7]: ["Call mutating webhook" configuration:zqconfig,webhook:zqmutate.zqb.com,resource:/v1, Resource=leases,subresource:,operation:UPDATE,UID:ed4147cc-0eb2-438b-a79b-cf7bec5353b3 1999ms (10:00:01.001)]
Trace[7]: ["GuaranteedUpdate etcd3" audit-id:0a7b1263-7651-4383-833a-c7141befbb55,key:/leases/zqshop/zqkeyed,type:*coordination.Lease,resource:leases 1400ms (10:00:01.600)
Trace[7]:  ---"Txn call completed" 1399ms (10:00:03.000)]
Trace[7]: [2.0001s] [2.0001s] END
`;
const ETCD = [
  {
    msg: 'starting an etcd server',
    name: 'zqfirst',
    'initial-cluster': 'zqsecond=https://zqpeer:2380',
    'initial-cluster-token': 'zqtoken',
  },
  {
    msg: 'apply request took too long',
    took: '904ms',
    prefix: 'read-only range ',
    request: 'key:"/registry/pods/zqe/" range_end:"/registry/pods/zqe0" ',
  },
  {
    msg: 'trace[1] range',
    detail: '{range_begin:/kubernetes.io/services/specs/zqf/zqi; range_end:; }',
    remote: '10.77.0.2:4546',
  },
]
  .map(
    (entry) =>
      `${JSON.stringify({ level: 'warn', ts: '2026-03-05T10:00:02.000Z', caller: 'etcdserver/util.go:170', ...entry })}\n`,
  )
  .join('');
const LOG = MESSAGES.map((message) => klog(message)).join('') + TRACE + ETCD;

const BODY = { kind: 'Secret', data: { a: 'zqbody "}]\\', b: ['zqnested', { c: '{"d":"zqinner"}' }] } };
/** Some of these keys end like those of names and secrets. */
const LATENCIES = Object.fromEntries(
  ['authorization', 'mutating-webhook', 'validating-webhook', 'decode-response-object', 'etcd', 'total'].map(
    (name, at) => [`apiserver.latency.k8s.io/${name}`, ['1.5s', '933.2ms', '12µs'][at % 3]],
  ),
);
const event = (more = {}) => ({
  kind: 'Event',
  apiVersion: 'audit.k8s.io/v1',
  level: 'RequestResponse',
  auditID: '481550b6-8b26-4589-acc6-7d76be5df562',
  stage: 'ResponseComplete',
  requestURI: '/api/v1/namespaces/zqshop/secrets?fieldManager=zqmanager&timeout=10s',
  verb: 'create',
  user: { username: 'zqalice', uid: 'zquid', groups: ['zqstaff', 'system:authenticated'], extra: { any: ['zqextra'] } },
  impersonatedUser: { username: 'https://zqissuer/#zqsubject' },
  sourceIPs: ['10.77.0.1'],
  userAgent: 'kubectl/v1.31.4 (linux/amd64) kubernetes/a78aa47',
  objectRef: { resource: 'secrets', namespace: 'zqshop', name: 'zqcreated', apiVersion: 'v1' },
  responseStatus: { metadata: {}, code: 201 },
  requestObject: BODY,
  responseObject: [{ op: 'add', value: 'zqpatch' }],
  requestReceivedTimestamp: '2026-03-05T10:00:01.000000Z',
  stageTimestamp: '2026-03-05T10:00:03.000000Z',
  annotations: {
    'authorization.k8s.io/reason': 'RBAC: allowed by RoleBinding "zqbinding/zqshop" of Role "zqrole" to User "zqalice"',
    ...LATENCIES,
    'failed-open.validating.webhook.admission.k8s.io/round_0_index_0': 'zqopen.zqc.zqd',
    'patch.webhook.admission.k8s.io/round_0_index_0': JSON.stringify({ patch: [{ value: 'zqinjected' }] }),
  },
  ...more,
});
const AUDIT = `${JSON.stringify(event())}\n${JSON.stringify(event({ verb: 'update' }))}\n`;
const cell = (value) => `"${(typeof value === 'string' ? value : JSON.stringify(value)).replaceAll('"', '""')}"`;

async function expectRedacted(text) {
  const redacted = await redact(text);
  expect(redacted.match(PRIVATE)?.[0]).toBeUndefined();
  expect(lineCountOf(redacted)).toBe(lineCountOf(text));
  expect(essenceOf(analyse(redacted))).toEqual(essenceOf(analyse(text)));
  return redacted;
}

it.each([
  ['user https://accounts.google.com#108234567890123456789', '108234567890123456789'],
  ['User "E1234" cannot list', 'E1234'],
  ['certificate is valid for shell.de', 'shell'],
  ['certificate is valid for v10.42.7.21', '10.42.7'],
  ['cannot decode {Raw:[112 97 115] Object:<nil>}', '97 115'],
  ['cannot decode [122 111 114 98 101 120]', '111 114'],
])('what only looks public goes: %s', async (message, word) => expect(await redact(klog(message))).not.toContain(word));

describe('no private word is left, and the diagnosis and the line numbers stay', () => {
  it.each(MESSAGES)('%s', (message) => expectRedacted(klog(message)));
  it.each(Object.keys(WRAPPERS))('%s', (name) => expectRedacted(WRAPPERS[name](LOG)));
  it.each(Object.keys(WRAPPERS))('audit events: %s', (name) => expectRedacted(WRAPPERS[name](AUDIT)));

  it.each([
    '2026-03-05T10:00:01Z stderr ',
    'Mar  5 10:00:01 zqhost k3s[812]: ',
    '2026-03-05T10:00:01+0100 zqhost kube-apiserver[8]: ',
    '[pod/kube-apiserver-zqnode/kube-apiserver] ',
    '\u001b[96mzqpod\u001b[0m zqcontainer ',
    '2026-03-05T10:00:01Z {cluster="zqprod", job="apiserver"} ',
    'zqadmin@zqbastion:~$ kubectl -n zqns logs zqpod\n',
  ])('the prefix %j', (prefix) => expectRedacted(prefix + TRACE.replaceAll('\nTrace', `\n${prefix}Trace`)));

  const { user, objectRef, auditID, requestURI, requestReceivedTimestamp: time } = event();
  const azure = {
    AuditId: auditID,
    Stage: 'ResponseComplete',
    Verb: 'create',
    RequestUri: requestURI,
    User: user,
    UserAgent: 'zqcli/1',
    ObjectRef: objectRef,
    RequestObject: { a: 'zqcell' },
    RequestReceivedTime: time,
    PodName: 'zqpod',
  };
  const google = {
    authenticationInfo: { principalEmail: 'zqann' },
    methodName: 'io.k8s.core.v1.nodes.update',
    resourceName: 'core/v1/nodes/zqnode',
    request: { a: 'zqsent' },
    response: BODY,
  };
  it.each(
    Object.entries({
      indented: JSON.stringify(event(), null, 2),
      'a list': JSON.stringify({ kind: 'EventList', apiVersion: 'audit.k8s.io/v1', items: [event(), event()] }),
      "a node's name before each": `zqmaster ${JSON.stringify(event())}`,
      legacy: `${time} AUDIT: id="1" stage="ResponseComplete" ip="10.77.0.1" method="list" user="zqu" groups="\\"zqg\\",\\"zqh\\"" as="zqas" asgroups="<lookup>" namespace="<none>" uri="/api/v1/nodes/zqn" response="200"`,
      "Azure's table": JSON.stringify(azure),
      "Azure's table, with values as strings": JSON.stringify({
        ...azure,
        User: JSON.stringify(user),
        RequestObject: '{"a":"zqs"}',
      }),
      "Azure's table as CSV": `${Object.keys(azure)}\n${Object.values(azure).map(cell)}\n`,
      "Google's": JSON.stringify({
        timestamp: time,
        protoPayload: google,
        logName: 'projects/zqproject/logs/x',
        resource: { labels: { cluster_name: 'zqc', project_id: 'zqproject' } },
      }),
    }),
  )('audit events: %s', async (_, text) => {
    expect(analyse(text).counts.records).toBeGreaterThan(0);
    await expectRedacted(text);
  });
});

describe('bodies', () => {
  it.each([undefined, 2])('go with their keys, and leave valid JSON (indent %s)', async (indent) => {
    const { requestObject, ...rest } = event();
    const redacted = JSON.parse(await redact(JSON.stringify({ ...rest, requestObject }, null, indent)));
    expect(Object.keys(redacted)).toEqual(Object.keys(rest).filter((key) => key !== 'responseObject'));
    expect(redacted.annotations).toMatchObject(LATENCIES);
  });

  it('go from an event that is cut off at either end, and the next event stays', async () => {
    const cut = AUDIT.indexOf('zqbody');
    for (const text of [
      `${AUDIT.slice(0, cut + 9)}\n${AUDIT}`,
      AUDIT.slice(cut - 3),
      AUDIT + AUDIT.slice(0, cut + 9),
    ]) {
      const redacted = await redact(text);
      expect(redacted.match(PRIVATE)?.[0]).toBeUndefined();
      expect(redacted).toContain('"verb":"update"');
    }
  });

  const large = event({
    requestObject: { items: Array.from({ length: 12_000 }, () => ({ value: 'zq lies deep in a body' })) },
  });
  it.each(
    Object.entries({
      indented: JSON.stringify(large, null, 1),
      "in a runtime's pieces": WRAPPERS['CRI with partial lines'](JSON.stringify(large)),
      "in Docker's pieces": WRAPPERS['Docker with partial lines'](JSON.stringify(large)),
      'in a dump of the cluster': `${JSON.stringify({ kind: 'PodList', ...large.requestObject }, null, 4)}\n${TRACE}`,
    }),
  )('go when they are longer than a block: %s', async (_, text) => {
    const redacted = await redact(text);
    expect(redacted.includes('zq')).toBe(false);
    expect(lineCountOf(redacted)).toBe(lineCountOf(text));
  });
});

describe('stand-ins', () => {
  it("leave Kubernetes' own names and loopback alone", async () => {
    const text = klog(
      'User "system:kube-scheduler" and user "system:serviceaccount:kube-system:replicaset-controller" at 127.0.0.1, [::1]:6443 and https://localhost:2379 ' +
        'GET /apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler /apis/apps/v1/namespaces/default/deployments v1beta1.metrics.k8s.io',
    );
    expect(await redact(text)).toBe(text);
  });

  it("leave versions and raft's dates readable", async () => {
    const text = 'v1.21.1+38b3ecc v1.28.13-eks-a737599 v1.27.3-gke.100 v1.30.4+k3s1 raft2020/12/24 13:56:28';
    expect(await redact(`${text} v1.20.4-zqcorp.1`)).toBe(`${text} v1.20.4-name-x1.1`);
  });

  it('are one for a name, wherever it stands', async () => {
    const text = '/namespaces/shop/pods/cart system:node:m1 lost shop https://cart.shop.svc kube-apiserver-m1';
    expect(await redact(text)).toBe(
      '/namespaces/ns-x1/pods/name-x1 system:node:node-x1 lost ns-x1 https://name-x1.ns-x1.svc kube-apiserver-node-x1',
    );
  });

  it('say nothing of the name, and two names never share one', async () => {
    expect(await redact('namespace="shop" 10.1.2.3')).toBe(await redact('namespace="billing" 172.16.0.9'));
    expect(await redact('namespace="shop" namespace="ns-x1"')).toBe('namespace="ns-x1" namespace="ns-x2"');
  });

  it.each(['payroll', 'Payroll', 'prod-db', 'worker-1', 'storage.com', 'kundenverträge', '給与', '123456789012'])(
    'replace %s, though it stands in a sentence',
    async (name) =>
      expect(await redact(`failed for ${name} again`)).toMatch(/^failed for \S*(?:[xX]1|f0+10*)\S* again$/),
  );
});

describe("the rules' samples", () => {
  const samples = RULES.flatMap((rule) => rule.samples).map((sample) =>
    /^[IWEF] /.test(sample) ? klog(sample.slice(2), sample[0]) : `${sample}\n`,
  );

  it('keep their rule and their cause', async () => {
    const essence = (text) => analyse(text).findings.map(({ code, cause }) => [code, cause]);
    for (const text of samples) expect(essence(await redact(text)), text).toEqual(essence(text));
  });

  it('still match their pattern', async () => {
    for (const { samples, pattern } of RULES)
      for (const sample of samples.map((each) => each.slice(2)))
        expect(pattern.test(await redact(sample)), sample).toBe(pattern.test(sample));
  });

  it('lose a fresh word wherever it is planted: in place of a word, before it, after it and inside it', async () => {
    const plantings = [
      (_, fresh) => fresh,
      (word, fresh) => `${fresh}-${word}`,
      (word, fresh) => `${word}.${fresh}`,
      (word, fresh) => `${word}_${fresh.toUpperCase()}`,
      (word, fresh) => word + fresh[0].toUpperCase() + fresh.slice(1),
      (word, fresh) => word + fresh + word,
    ];
    let count = 0;
    for (const sample of samples) {
      const lines = [...sample.matchAll(/[A-Za-z\d]+/g)].flatMap(({ 0: word, index }) =>
        plantings.map(
          (plant) =>
            sample.slice(0, index) + plant(word, `zq${(count++).toString(36)}`) + sample.slice(index + word.length),
        ),
      );
      expect((await redact(lines.join(''))).match(/.{0,80}zq.{0,40}/i)?.[0]).toBeUndefined();
    }
    expect(count).toBeGreaterThan(10_000);
  });
});
