// A rule can cut a reason or a subject out of its line, and so away from the words that mark it as a credential.
import { expect, it } from 'vitest';
import { RULES } from '../../server/src/components/components';
import { analyse } from '../support/analyse';
import { CREDENTIAL, WITH_CREDENTIALS } from './credentials';

const klog = (level, second, caller, message) =>
  `${level}0305 10:00:${second}.000000       1 ${caller}.go:150] ${message}\n`;
const zap = (level, second, msg, more = {}) =>
  `${JSON.stringify({ level, ts: `2026-03-05T10:00:${second}.000Z`, caller: 'etcdmain/etcd.go:1', msg, ...more })}\n`;
const logrus = (level, second, message) =>
  `Mar 05 10:00:${second} n k3s[1]: time="2026-03-05T10:00:${second}Z" level=${level} msg=${JSON.stringify(message)}\n`;
const repeated = (lineAt) => [20, 25, 30, 35, 40, 45].map(lineAt).join('');
const APISERVER = klog('I', 10, 'server', 'Version: v1.30.3') + klog('I', 10, 'server', 'Adding GroupVersion  v1');
const ETCD = zap('info', 10, 'starting an etcd server', { 'etcd-version': '3.5.16', name: 'a' });
const MANAGER = klog('I', 10, 'controllermanager', '"Starting" version="v1.30.3"');

const CARRIERS = {
  "the apiserver's exit": (error) =>
    `${klog('I', 10, 'server', 'Version: v1.30.3')}Error: error creating storage factory: ${error}\n`,
  "the apiserver's failed command": (error) =>
    APISERVER + klog('E', 20, 'run', `"command failed" err=${JSON.stringify(error)}`),
  'a panic': (error) => `${APISERVER}panic: ${error}\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:1 +0x1\n`,
  "etcd's exit": (error) => ETCD + zap('fatal', 20, 'discovery failed', { error }),
  "etcd's warnings": (error) => ETCD + repeated((second) => zap('warn', second, 'something new', { error })),
  "etcd's peer": (error) =>
    ETCD +
    repeated((second) =>
      zap('warn', second, 'prober detected unhealthy status', { 'remote-peer-id': 'b71f75320dc06a6c', error }),
    ),
  "the controller manager's exit": (error) =>
    MANAGER + klog('E', 20, 'run', `"command failed" err=${JSON.stringify(error)}`),
  "k3s's exit": (error) => logrus('info', 10, 'Starting k3s v1.30.3+k3s1 (0a1b2c3d)') + logrus('fatal', 20, error),
};

it.each(Object.keys(CARRIERS))('no credential comes out of %s', (name) => {
  const reports = WITH_CREDENTIALS.map((error) => analyse(CARRIERS[name](error)));
  expect(reports.filter(({ incidents, findings }) => incidents.length + findings.length > 0).length).toBeGreaterThan(
    40,
  );
  expect(reports.flatMap((report) => JSON.stringify(report).match(CREDENTIAL)?.[0] ?? [])).toEqual([]);
});

it("no credential comes out of any of the apiserver's known messages", () => {
  const samples = RULES.filter(({ severity }) => severity !== 'harmless').flatMap((rule) => rule.samples);
  const leaks = samples.flatMap((sample, at) => {
    const errors = WITH_CREDENTIALS.filter((_, index) => (index + at) % 32 === 0);
    return errors.flatMap((error) => {
      const message = sample.endsWith('"')
        ? `${sample.slice(2, -1)}: ${JSON.stringify(error).slice(1)}`
        : `${sample.slice(2)}: ${error}`;
      const report = analyse(APISERVER + repeated((second) => klog(sample[0], second, 'server', message)));
      return JSON.stringify(report).match(CREDENTIAL)?.[0] ?? [];
    });
  });
  expect(leaks).toEqual([]);
});
