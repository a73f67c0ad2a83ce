import { describe, expect, it } from 'vitest';
import { isOursToClaim } from '../../client/src/extension/claims';
import { COMPONENTS } from '../../server/src/components/components';
import { analyse } from '../support/analyse';
import { DAY, klog, logOf, version } from '../support/lines';

const read = (...records) => analyse(logOf(...records.flat(4)));
const each = (count, fromMs, stepMs, line) => Array.from({ length: count }, (_, at) => line(fromMs + at * stepMs, at));
const ofKind = ({ incidents }, kind) => incidents.filter((incident) => incident.kind === kind);
const tagged = (tag, ...lines) => lines.flat(4).map((line) => `Mar 05 10:00:00 cp-1 ${tag}: ${line}`);
const iso = (atMs) => new Date(DAY + atMs).toISOString().replace(/\.\d+/, '');
const logfmt = (level, atMs, message) => `time="${iso(atMs)}" level=${level} msg="${message}"`;
const systemd = (atMs, message) => `Mar 05 ${iso(atMs).slice(11, 19)} cp-1 systemd[1]: ${message}`;

const boot = (atMs, options, name = 'v1.29.4') => [
  version(atMs, name, options),
  klog('I', atMs + 1000, 'Serving securely on [::]:6443', options),
  klog('I', atMs + 2000, 'all system priority classes are created successfully', options),
];
const calm = (fromMs, toMs, options) =>
  each(5, fromMs, (toMs - fromMs) / 4, (atMs) => klog('I', atMs, 'Starting x', options));
const schedulerStart = (atMs, options) => [
  klog('I', atMs, '"Starting Kubernetes Scheduler" version="v1.29.4"', { caller: 'server.go:154', ...options }),
  klog('I', atMs + 100, 'Serving securely on 127.0.0.1:10259', options),
  klog('I', atMs + 200, 'attempting to acquire leader lease kube-system/kube-scheduler...', options),
];
const acquired = (atMs) => klog('I', atMs, 'successfully acquired lease kube-system/kube-scheduler');
const call = (error) => (atMs) =>
  klog(
    'E',
    atMs,
    `error retrieving resource lock kube-system/kube-scheduler: Get "https://10.0.0.1:6443/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler?timeout=5s": ${error}`,
  );
const refused = call('dial tcp 10.0.0.1:6443: connect: connection refused');
const lost = (atMs) => [
  klog('I', atMs, 'failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition'),
  klog('E', atMs + 5000, '"Leaderelection lost"', { caller: 'server.go:242' }),
];
const pod = (name, ...lines) => lines.flat(4).map((line) => `[pod/${name}-cp-1/${name}] ${line}`);

describe.each(['scheduler', 'supervisor'])('the rules of the %s', (name) => {
  const { rules, match } = COMPONENTS[name];
  const own = rules.filter((rule) => !COMPONENTS.apiserver.rules.includes(rule));
  it.each(own.flatMap(({ code, samples }) => samples.map((sample) => [sample, code])))('take %s', (sample, code) => {
    expect(match({ level: sample[0], text: sample.slice(2), messageStart: 0 }).rule.code).toBe(code);
  });
});

describe('a lease', () => {
  it('is lost once, for the reason of the calls before, and regained', () => {
    const timeout = call('context deadline exceeded');
    const report = read(
      schedulerStart(0),
      acquired(1000),
      timeout(295_000),
      lost(300_000),
      schedulerStart(310_000),
      acquired(325_000),
    );
    expect(report.incidents).toMatchObject([
      { kind: 'lease-lost', subject: 'scheduler', regained: expect.stringMatching(/10:05:25/) },
    ]);
    expect([report.health, report.processes]).toEqual(['degraded', []]);
    expect(report.headline).toContain('the scheduler lost its lease: the apiserver did not answer in time');
  });

  it('is not lost by an orderly stop, with or without leader election', () => {
    for (const words of ['"Requested to terminate, exiting"', '"command failed" err="finished without leader elect"'])
      expect(read(schedulerStart(0), klog(words.includes('failed') ? 'E' : 'I', 90_000, words)).incidents).toEqual([]);
  });

  it("does not end an apiserver whose container's log stands before it in a paste", () => {
    const report = read(boot(0), calm(3000, 400_000), lost(300_000));
    expect([report.health, report.processes[0].ended, ofKind(report, 'lease-lost').length]).toEqual([
      'degraded',
      null,
      1,
    ]);
  });
});

describe("a neighbour's log alone", () => {
  it('does not call the control plane healthy', () => {
    expect(read(schedulerStart(0), acquired(1000), calm(2000, 600_000)).health).toBe('unknown');
  });

  it("is not the apiserver's, though the error after its usage text names no program", () => {
    const report = read(
      'Usage:',
      '  kube-controller-manager [flags]',
      '',
      'Error: unknown flag: --pod-eviction-timeout',
    );
    expect([report.health, report.processes]).toEqual(['degraded', []]);
    expect(report.incidents).toMatchObject([
      { kind: 'component-failure', subject: 'controller-manager', cause: 'config' },
    ]);
    expect(report.incidents[0].nextChecks[0]).toContain(
      'grep -n -e pod-eviction-timeout /etc/kubernetes/manifests/kube-controller-manager.yaml',
    );
  });
});

describe('failed calls to the apiserver', () => {
  const scheduler = (...lines) => pod('kube-scheduler', schedulerStart(0), acquired(5000), lines);

  it('show that it is down where its own log just stops', () => {
    const report = read(
      pod('kube-apiserver', boot(0), calm(3000, 200_000)),
      scheduler(each(40, 210_000, 3000, refused)),
    );
    expect(report.health).toBe('down');
    expect(report.incidents).toMatchObject([
      { kind: 'apiserver-unreachable', subject: '10.0.0.1:6443', cause: 'refused' },
    ]);
  });

  it('are an effect of a kill that only the next start shows', () => {
    const report = read(
      pod('kube-apiserver', boot(0), boot(260_000), calm(263_000, 900_000)),
      scheduler(each(15, 210_000, 3000, refused)),
    );
    expect(ofKind(report, 'apiserver-unreachable').map(({ causedBy }) => causedBy)).toEqual(['restart-1']);
  });

  it('are nothing during an orderly restart, or before the first start', () => {
    const stop = klog('I', 208_000, 'Shutting down kubernetes service endpoint reconciler');
    const restarted = read(
      pod('kube-apiserver', boot(0), stop, boot(240_000), calm(243_000, 900_000)),
      scheduler(each(10, 210_000, 3000, refused)),
    );
    const booted = read(
      pod('kube-apiserver', boot(30_000), calm(33_000, 900_000)),
      pod('kube-scheduler', schedulerStart(0), each(10, 1000, 3000, refused)),
    );
    expect([restarted.health, booted.health]).toEqual(['healthy', 'healthy']);
  });

  it("are nothing in a new cluster's first minutes, before the apiservers whose logs are kept", () => {
    const later = pod('kube-apiserver', boot(900_000), calm(903_000, 2_000_000));
    expect(read(later, scheduler(each(30, 210_000, 3000, refused))).health).toBe('healthy');
  });

  it("are no outage where the apiserver rejects the client's credentials", () => {
    const rejected = (atMs) =>
      klog('E', atMs, 'error retrieving resource lock kube-system/kube-scheduler: Unauthorized');
    const report = read(scheduler(each(40, 210_000, 3000, rejected)));
    expect([report.health, report.incidents[0].cause]).toEqual(['degraded', 'unauthorized']);
  });
});

describe('k3s', () => {
  const start = (atMs) => logfmt('info', atMs, 'Starting k3s v1.30.2+k3s2 (faeaf1b0)');
  const run = (atMs, pid) => [start(atMs), boot(atMs + 5000, { pid }, 'v1.30.2+k3s2')];
  const cadvisor = (atMs, pid) =>
    klog('E', atMs, '"Failed to start cAdvisor" err="inotify_init: too many open files"', {
      caller: 'kubelet.go:1530',
      pid,
    });

  it('is ended by its kubelet, not by a race that the apiserver survived, whichever pids come again', () => {
    const race = (atMs, pid) =>
      klog('E', atMs, 'Unable to perform initial Kubernetes service initialization: namespaces "default" not found', {
        pid,
      });
    const report = read(
      each(4, 0, 30_000, (atMs, at) => [
        run(atMs, 75 + (at % 2)),
        race(atMs + 7500, 75 + (at % 2)),
        cadvisor(atMs + 9000, 75 + (at % 2)),
      ]),
    );
    expect(report.processes.map(({ ended }) => ended)).toEqual(['error', 'error', 'error', 'error']);
    expect([report.health, report.episodes.length]).toEqual(['down', 1]);
    expect(ofKind(report, 'component-failure')).toMatchObject([{ subject: 'kubelet', exits: 4 }]);
  });

  it("does not give the apiserver the repeats of kube-proxy's last error, or a wrapper's commands", () => {
    const error = 'open /proc/sys/net/netfilter/nf_conntrack_max: no such file or directory';
    const report = read(
      tagged(
        'microk8s.daemon-kubelite[70]',
        each(60, 0, 1, (at) => `+ export A${at}=b`),
        boot(0, { pid: 70 }),
        klog('E', 5000, `"Error running ProxyServer" err="${error}"`, { caller: 'server.go:537', pid: 70 }),
        `Error: ${error}`,
        klog('F', 5001, `Proxy exited ${error}`, { caller: 'daemon.go:46', pid: 70 }),
      ),
      tagged('microk8s.daemon-kubelite[80]', boot(8000, { pid: 80 }), calm(11_000, 400_000, { pid: 80 })),
    );
    expect(report.episodes.map(({ rootCause }) => rootCause)).toEqual(['component-failure-1']);
    expect(report.notices.map(({ code }) => code)).not.toContain('text-not-understood');
  });

  it('is ended by whatever error came just before systemd saw it exit', () => {
    const error = klog('E', 200_400, '"Failed to frob" err="no cgroups"', { caller: 'frob_linux.go:9', pid: 2001 });
    const report = read(
      tagged('k3s[2001]', run(0, 2001), error),
      systemd(200_000, 'k3s.service: Main process exited, code=exited, status=1/FAILURE'),
    );
    expect(report.headline).toContain('Down: k3s exited: its last error was Failed to frob: no cgroups');
  });

  it('restarts cleanly where only systemd tells of the stop', () => {
    const stop = [
      systemd(100_000, 'Stopping Lightweight Kubernetes...'),
      systemd(101_000, 'k3s.service: Deactivated successfully.'),
    ];
    const report = read(
      tagged('k3s[2001]', run(0, 2001)),
      stop,
      tagged('k3s[2002]', run(102_000, 2002), calm(110_000, 600_000, { pid: 2002 })),
    );
    expect([report.health, report.processes.map(({ ended }) => ended)]).toEqual(['healthy', ['shutdown', null]]);
  });

  it('counts an exit once that k3s and systemd both tell, and starts no apiserver for it', () => {
    const report = read(
      each(3, 0, 10_000, (atMs, at) => [
        systemd(atMs, `k3s.service: Scheduled restart job, restart counter is at ${at}.`),
        tagged(
          `k3s[300${at}]`,
          start(atMs),
          logfmt('fatal', atMs + 1000, 'starting kubernetes: bootstrap data is encrypted with a different token'),
        ),
        systemd(atMs + 3000, 'k3s.service: Main process exited, code=exited, status=1/FAILURE'),
      ]),
    );
    expect([report.health, report.processes]).toEqual(['down', []]);
    expect(report.headline).toContain('k3s failed to start 3 times: starting kubernetes: bootstrap data');
  });

  it("leaves containerd's lines alone", () => {
    const other = tagged('containerd[9]', logfmt('fatal', 50_000, 'database is locked'));
    expect(
      read(tagged('kube-apiserver[2001]', boot(0, { pid: 2001 }), calm(3000, 600_000, { pid: 2001 })), other).health,
    ).toBe('healthy');
  });
});

it("takes systemd's word that an apiserver was killed", () => {
  const report = read(
    tagged('kube-apiserver[2001]', boot(0, { pid: 2001 })),
    systemd(500_000, 'kube-apiserver.service: Main process exited, code=killed, status=9/KILL'),
  );
  expect([report.health, report.incidents.map(({ kind }) => kind)]).toEqual(['down', ['crash']]);
  expect(report.headline).toContain('SIGKILL');
});

describe('minikube logs', () => {
  const dump = (state, ...more) => [
    '==> container status <==',
    'CONTAINER   IMAGE   CREATED   STATE   NAME   ATTEMPT   POD ID',
    `c4360ce59f201   90550c43ad2bc   7 seconds ago   ${state}   kube-apiserver   4   e596b00afefa7`,
    '82299792d87c7   90550c43ad2bc   9 minutes ago   Exited   kube-apiserver   3   364b5b28cfaf1',
    '==> describe nodes <==',
    ...more,
    '==> kube-apiserver [c4360ce59f20] <==',
    boot(0),
    calm(3000, 600_000),
  ];
  const refusal = 'The connection to the server localhost:8443 was refused - did you specify the right host or port?';

  it('is down if kubectl was refused as the logs were collected', () => {
    const report = read(dump('Created', refusal));
    expect([report.health, report.incidents[0].container]).toEqual(['down', 'Created']);
  });

  it('is down if its start gave up, unless an apiserver ran after that', () => {
    const words = 'X Exiting due to K8S_APISERVER_MISSING: wait 6m0s for node: apiserver process never appeared';
    const start = ['==> Last Start <==', klog('W', 0, words, { caller: 'out.go:270', pid: 3976 })];
    expect([read(start).health, read(start, dump('Running')).health]).toEqual(['down', 'healthy']);
  });

  it('goes by the last of two pastes', () => {
    expect(read(dump('Created', refusal), dump('Running')).health).toBe('healthy');
  });

  it('counts a run once that was pasted twice', () => {
    const report = read(dump('Running'), dump('Running'));
    expect([report.processes.length, report.incidents]).toEqual([1, []]);
  });
});

it("takes no start from the lines of OpenShift's wrapper", () => {
  const wrapper = klog('I', 0, 'Launching sub-process "/usr/bin/hyperkube kube-apiserver"', { caller: 'main.go:182' });
  const report = read(wrapper, boot(100, { pid: 20 }), calm(3000, 600_000, { pid: 20 }));
  expect([report.processes.length, report.incidents]).toEqual([1, []]);
});

describe('a failed start', () => {
  it.each([
    ['Error: unknown flag: --insecure-port', 'Remove --insecure-port'],
    [klog('E', 0, '"command failed" err="unrecognized feature gate: TTLAfterFinished"'), 'grep -n -e TTLAfterFinished'],
    [
      klog(
        'E',
        0,
        '"command failed" err="failed to listen on 0.0.0.0:6443: listen tcp 0.0.0.0:6443: bind: address already in use"',
      ),
      "ss -ltnp 'sport = :6443'",
    ],
  ])('on %s has a check that fits', (line, check) => {
    expect(read(line).incidents[0].nextChecks[0]).toContain(check);
  });

  it("names k3s's own files", () => {
    const report = read(tagged('k3s[2001]', logfmt('fatal', 0, 'apiserver exited: unknown flag: --insecure-port')));
    expect(report.incidents[0].nextChecks[0]).toContain('/etc/rancher/k3s');
  });

  it.each([
    [
      'pods/kube-system_kube-apiserver-cp_1/kube-apiserver/0.log',
      '2026-03-05T10:00:00.1Z stderr F Error: unknown flag: --tpyo',
      true,
    ],
    ['apiserver.log', 'Error: unknown flag: --tpyo', true],
    ['Untitled-1', 'Error: unknown flag: --insecure-port', true],
    ['Untitled-1', 'Usage:\n  kube-apiserver [flags]\n\nError: unknown flag: --tpyo', true],
    ['Untitled-1', 'Error: unknown flag: --tpyo', false],
    ['kubelet.log', 'Error: unknown flag: --insecure-port', false],
    [
      'kube-scheduler.log',
      klog('E', 0, '"command failed" err="unrecognized feature gate: X"', { caller: 'run.go:72' }),
      false,
    ],
    ['notes.txt', 'After the upgrade I got\nError: unknown flag: --insecure-port', false],
    ['apiserver.log', 'listening on :3000\nError: connect ECONNREFUSED', false],
  ])('in %s, %j, is claimed: %s', (path, text, isClaimed) => {
    expect(isOursToClaim(path, `${text}\n`)).toBe(isClaimed);
  });
});

it("dates a wrong flag's error by its container runtime, as it has no time of its own", () => {
  const cri = (atMs, line) => `${new Date(DAY + atMs).toISOString()} stderr F ${line}`;
  const report = read(
    cri(0, version(0)),
    cri(1000, boot(0)[1]),
    cri(7_200_000, 'Error: unknown flag: --insecure-port'),
  );
  expect(ofKind(report, 'startup-failure').map(({ start }) => start)).toEqual(['2026-03-05T12:00:00.000']);
});

describe("RKE2's journal", () => {
  const start = logfmt('info', 0, 'Starting rke2 v1.29.4+rke2r1 (4fda7e70)');
  const waits = (count) =>
    each(count, 30_000, 30_000, (atMs) => logfmt('info', atMs, 'Waiting for API server to become available'));
  const own = klog('E', 5000, "couldn't get current server API group list", { caller: 'status.go:71', pid: 2001 });

  it('is down while it waits for the apiserver, of which it holds no line', () => {
    const report = read(tagged('rke2[2001]', start, own, waits(20)));
    expect([report.health, report.processes, report.incidents[0].cause]).toEqual(['down', [], 'not-ready']);
  });

  it('shows no trouble in a start that waits a while', () => {
    expect(
      read(tagged('rke2[2001]', start, waits(4), logfmt('info', 130_000, 'rke2 is up and running'))).incidents,
    ).toEqual([]);
  });
});

describe('a part of a log', () => {
  const selfSigned = klog('I', 0, 'Generated self-signed cert in-memory', { caller: 'serving.go:386' });

  it("gives the apiserver nothing of a minikube tail that lacks the apiserver's section", () => {
    const report = read(
      calm(0, 60_000),
      '==> kube-scheduler [136a5fa01f50] <==',
      schedulerStart(0),
      '==> storage-provisioner [9a2ca6412bf9] <==',
      klog('F', 70_000, 'error getting server version: i/o timeout', { caller: 'main.go:39' }),
    );
    expect([report.health, report.processes, report.incidents]).toEqual(['unknown', [], []]);
  });

  it.each([
    [
      'scheduler',
      [
        selfSigned,
        klog(
          'E',
          30,
          '"command failed" err="failed to create listener: failed to listen on 127.0.0.1:10259: address already in use"',
        ),
      ],
    ],
    ['controller-manager', ['  -h, --help   help for kube-controller-manager', '', 'Error: unknown flag: --a']],
  ])('tells a failed start of the %s from one of the apiserver', (subject, lines) => {
    expect(read(lines).incidents).toMatchObject([{ kind: 'component-failure', subject }]);
  });

  it('is too short to be called healthy if it covers a moment of a running apiserver', () => {
    const admitted = (atMs) => klog('I', atMs, 'quota admission added evaluator for: pods');
    expect([500, 60_000].map((stepMs) => read(each(4, 0, stepMs, admitted)).health)).toEqual(['unknown', 'healthy']);
  });

  it('says why a supervisor waits for its datastore, and that this is no fault in a start that ends well', () => {
    const start = logfmt('info', 0, 'Starting rke2 v1.30.4+rke2r1 (abc)');
    const waits = each(50, 1000, 5000, (atMs) =>
      logfmt('info', atMs, 'Failed to test data store connection: this server is not a member. Found [a=b]'),
    );
    expect(read(start, waits).headline).toMatch(/^Down: .*not ready for 245 s.*: this server is not a member \(/);
    expect(read(start, waits, logfmt('info', 250_000, 'rke2 is up and running')).episodes).toEqual([]);
  });

  it("reads k3s's last words as a terminal shows them", () => {
    const { headline } = read(
      'INFO[0000] Starting k3s v1.30.2+k3s2 (abc)  ',
      'FATA[0002] starting kubernetes: no database',
    );
    expect(headline).toBe('Down: k3s failed to start: starting kubernetes: no database.');
  });

  it("takes the kernel's word that it killed the apiserver, and not another process", () => {
    const killed = (name) => [
      tagged('kube-apiserver[500]', boot(0, { pid: 500 }), calm(3000, 60_000, { pid: 500 })),
      `Mar 05 10:01:05 cp-1 kernel: Out of memory: Killed process 500 (${name}) total-vm:404820kB`,
    ];
    expect(read(killed('kube-apiserver')).headline).toMatch(/^Down: .*lack of memory/);
    expect(read(killed('java')).health).toBe('healthy');
  });

  it('excuses a post-start hook that fails readyz for seconds, and not one that never finishes', () => {
    const unready = (count) =>
      each(count, 1500, 5000, (atMs) => klog('I', atMs, 'poststarthook/rbac/bootstrap-roles check failed: readyz'));
    expect(read(boot(0), unready(3), calm(20_000, 600_000)).findings).toEqual([]);
    expect(read(boot(0), unready(120)).headline).toMatch(/^Degraded, still going on: .*rbac\/bootstrap-roles/);
  });

  it('says that a scheduler is forbidden its lease', () => {
    const forbidden = (atMs) =>
      klog(
        'E',
        atMs,
        'error retrieving resource lock kube-system/kube-scheduler: leases "kube-scheduler" is forbidden: User "system:anonymous"',
      );
    const { health, incidents } = read(each(60, 0, 5000, forbidden));
    expect([health, incidents[0].cause]).toEqual(['degraded', 'forbidden']);
  });

  it('mentions clients that refuse the certificate, and not probes that hang up', () => {
    const told = (error) =>
      read(
        boot(0),
        each(9, 60_000, 5000, (atMs) => klog('I', atMs, `http: TLS handshake error from 10.0.0.7:1: ${error}`)),
      ).verdict.join();
    expect(told('remote error: tls: bad certificate')).toContain('bad certificate');
    expect(told('EOF')).not.toContain('handshake');
  });
});
