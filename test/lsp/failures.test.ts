// Every recorded failure as the editor shows it, beside the report of the command line.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { isOursToClaim } from '../../client/src/extension/claims';
import { printable } from '../../server/src/common/words';
import { outlineOf } from '../../server/src/export/outline';
import { openCase } from '../../server/src/sources/open-case';
import { hasSharedLogs, ROOT, SHARED_LOGS } from '../support/analyse';
import { startServer } from '../support/lsp-client.mjs';

const FOLDERS = [join(ROOT, 'test', 'logs'), ...(hasSharedLogs ? [SHARED_LOGS] : [])].map((logs) =>
  join(logs, 'failures'),
);
const PATHS = new Map(
  FOLDERS.flatMap((folder) => readdirSync(folder).map((name) => [name, join(folder, name, 'apiserver.log')])),
);
const NAMES = [...PATHS.keys()].sort();
const ERROR = 1;
let server;
let count = 0;

beforeAll(async () => void (server = await startServer()));
afterAll(() => server.stop());

async function show(name, uri = `untitled:Untitled-${++count}`) {
  const text = readFileSync(PATHS.get(name), 'utf8');
  await server.open(uri, text);
  const published = () => server.published.findLast((each) => each.uri === uri)?.diagnostics;
  await expect.poll(published, { timeout: 30_000, interval: 10 }).toBeDefined();
  const lines = text.split('\n');
  const hover = async (line, character) =>
    (await server.ask('hover', uri, { position: { line, character } }))?.contents.value;
  return {
    uri,
    text,
    lines,
    diagnostics: published(),
    hover,
    lineOf: (words) => lines.findIndex((line) => line.includes(words)),
  };
}

it.each(NAMES)('%s has its health on line 1, one error at its root, and the advice of the report', async (name) => {
  const { diagnosis, close } = await openCase([PATHS.get(name)]);
  close();
  const { episodes } = outlineOf(diagnosis, 'usual');
  for (const path of ['/var/log/pods/kube-system_kube-apiserver-cp_1/kube-apiserver/0.log', 'Untitled-1']) {
    const { uri, text, lines, diagnostics, hover } = await show(
      name,
      path.startsWith('/') ? `file:///${name}${path}` : undefined,
    );
    expect(isOursToClaim(path, text)).toBe(true);
    const [{ range, command }, overview] = await server.ask('codeLens', uri);
    expect([range.start.line, command.title, overview.command.title]).toEqual([
      0,
      printable(diagnosis.headline),
      'Overview',
    ]);

    const errors = diagnostics.filter(({ severity }) => severity === ERROR);
    expect(errors).toHaveLength(
      diagnosis.episodes.filter(({ health }) => ['down', 'degraded'].includes(health)).length,
    );
    const advice = [];
    for (const { range, code, severity } of diagnostics.filter((each) => each.severity <= 2)) {
      const { line } = range.start;
      for (const character of [0, lines[line].length >> 1, lines[line].trimEnd().length])
        expect(await hover(line, character), code).toBeDefined();
      if (severity === ERROR) advice.push(await hover(line, 0));
    }
    for (const { rows } of episodes)
      for (const [, check] of rows.filter(([label]) => label === 'Next')) expect(advice.join()).toContain(check);
  }
});

it.for([
  ['client-cert-expired', 'Unable to authenticate', /kubeadm certs check-expiration.*certs renew/, /old token/],
  ['etcd-cert-expired', 'has expired', /-dates/, /etcd is running/],
  ['etcd-cert-wrong-name', 'x509: ', /subjectAltName/, /etcd is running/],
  ['port-in-use', 'already in use', /ss -ltnp/, /lines just before/],
  ['unknown-flag', 'unknown flag', /Remove/, /lines just before/],
  ['kubelet-cert-untrusted', 'containerLogs', /--kubelet-certificate-authority/, /kubelet runs|status kubelet/],
  ['oidc-unreachable', 'Unable to authenticate', /openid-configuration/, /old token/],
])('the advice on %s fits its cause', async ([fault, words, fitting, unfitting], { skip }) => {
  const { hover, lineOf } = await show(NAMES.findLast((name) => name.endsWith(fault)) ?? skip());
  const advice = (await hover(lineOf(words), 0)).split('What to check')[1];
  expect(advice).toMatch(fitting);
  expect(advice).not.toMatch(unfitting);
});

it('leads from the exit of a crash loop to the etcd failure behind it, which alone is an error', async () => {
  const { uri, hover, lines, lineOf, diagnostics } = await show('1.29.4-crash-loop', 'file:///loop.log');
  const [exit, root] = [
    lines.findIndex((line) => /command failed.*deadline exceeded/.test(line)),
    lineOf('connection refused'),
  ];
  expect(await hover(exit, 0)).toMatch(
    new RegExp(`Caused by:.*etcd.*\\[line \\d+\\]\\(<file:///loop.log#L[^]*etcd is running`),
  );
  const [error] = diagnostics.filter(({ severity }) => severity === ERROR);
  expect(error.range.start.line).toBeGreaterThanOrEqual(root);
  expect(error.message).toMatch(/etcd.*refused/);
  expect((await server.ask('definition', uri, { position: { line: exit, character: 0 } })).range).toEqual(error.range);
  const effect = diagnostics.find(({ range }) => range.start.line === exit);
  expect([effect.severity, effect.relatedInformation[0].location.range]).toEqual([2, error.range]);
});
