import { describe, expect, it } from 'vitest';
import { analyse } from '../support/analyse';
import { DAY, klog, logOf, routine, version } from '../support/lines';

const each = (count, stepMs, line) => Array.from({ length: count }, (_, at) => line(1000 + at * stepMs));
const read = (...records) => analyse(logOf(routine(0), ...records.flat()));
const causes = ({ incidents }) => incidents.map(({ kind, cause }) => [kind, cause]);
const failedCall = (error) => (atMs) =>
  klog('W', atMs, `"retrying of unary invoker failed" logger="etcd-client" error="rpc error: code = ${error}"`);

describe('storage', () => {
  const dial = (atMs) =>
    klog(
      'W',
      atMs,
      '[core] grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379", }. Err: connection error: desc = "connect: connection refused"',
    );

  it('is up again once the log goes on for much longer than the failed dials ever paused', () => {
    expect(read(each(41, 500, dial), routine(25_000)).health).toBe('degraded');
    expect(read(each(6, 4000, dial), routine(25_000)).health).toBe('down');
  });

  it('is not down while every query is answered, however late, and is not called etcd under kine', () => {
    const slow = (atMs) =>
      `time="${new Date(DAY + atMs).toISOString()}" level=info msg="Slow SQL (started: x) (total time: 4.2s): INSERT INTO kine(name) values(?)"`;
    const report = read(each(25, 2000, slow));
    expect([report.health, report.headline]).toEqual(['degraded', expect.stringContaining('for about 52.2 s')]);
    expect(report.verdict[0]).not.toContain('etcd');
    expect(read(each(25, 2000, failedCall('DeadlineExceeded desc = context deadline exceeded'))).health).toBe('down');
  });

  it.each([
    [
      'failed to connect to `host=db user=k3s`: dial error (dial tcp 10.0.0.5:5432: connect: connection refused)',
      'refused',
    ],
    ['FATAL: sorry, too many clients already (SQLSTATE 53300)', null],
    ['attempt to write a readonly database', null],
  ])("names kine's database for %s", (error, cause) => {
    const report = read(each(10, 2000, failedCall(`Unknown desc = ${error}`)));
    expect(causes(report)).toEqual([['storage-outage', cause]]);
    expect(report.headline).not.toContain('etcd');
  });
});

describe('certificates and tokens', () => {
  it('gives no all-clear while clients refuse an expired certificate', () => {
    const refusal = 'http: TLS handshake error from 10.0.0.3:4411: remote error: tls: expired certificate';
    const report = read(each(10, 2000, (atMs) => klog('I', atMs, refusal)));
    expect([report.health, report.headline]).toEqual(['degraded', expect.stringContaining('expired')]);
  });

  it("says that the certificate of the apiserver's own connection has expired", () => {
    const failure =
      'informers/factory.go:150: failed to list *v1.Pod: Get "https://[::1]:6443/api/v1/pods": x509: certificate has expired or is not yet valid: current time 2026-03-05T10:00:00Z is after 2026-03-01T00:00:00Z';
    expect(read(each(10, 2000, (atMs) => klog('W', atMs, failure))).headline).toContain('certificate has expired');
  });

  it.each([
    ['x509: certificate specifies an incompatible key usage', 'certificate-usage'],
    ['[invalid bearer token, oidc: verify token: oidc: id token issued by a different provider]', 'token-issuer'],
  ])('has a cause for %s', (error, cause) => {
    const line = (atMs) => klog('E', atMs, `"Unable to authenticate the request" err="${error}"`);
    expect(causes(read(each(10, 2000, line)))).toEqual([['authentication-failure', cause]]);
  });
});

it.each([
  'error: failed to create listener: failed to listen on 0.0.0.0:6443: listen tcp 0.0.0.0:6443: bind: address already in use',
  'Error: enable-admission-plugins plugin "PodSecurityPolicy" is unknown',
  'Error: "kube-apiserver" does not take any arguments, got ["a"]',
])('reads a start that printed only %s', (line) => {
  expect(analyse(logOf(line)).incidents.map(({ kind }) => kind)).toEqual(['startup-failure']);
});

it('says in the headline whether a start succeeded after the one that failed', () => {
  const failed = [version(0), klog('E', 500, '"command failed" err="open /pki/sa.pub: no such file or directory"')];
  const started = [version(20_000), klog('I', 21_000, 'Serving securely on [::]:6443')];
  expect(analyse(logOf(failed, started)).headline).toMatch(/^Degraded, now over: the apiserver failed to start/);
  expect(analyse(logOf(failed, version(20_000))).headline).not.toContain('now over');
});
