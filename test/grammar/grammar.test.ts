import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(read('syntaxes/apiserver-log.tmLanguage.json'), 'grammar.json'),
}).loadGrammar('text.apiserver-log');

/** The short names that the tests use for scopes. */
const labels: Record<string, string> = {
  'meta.severity.info': 'info',
  'meta.severity.warning': 'warning',
  'meta.severity.error': 'error',
  'meta.severity.fatal': 'fatal',
  'meta.time': 'time',
  'comment.other.time': 'time',
  'comment.other.pid': 'pid',
  'comment.other.caller': 'caller',
  'constant.language.trace-id': 'id',
  'keyword.control.end': 'end',
  'entity.name.type.trace': 'trace',
  'entity.name.type.webhook': 'webhook',
  'entity.name.function.step': 'step',
  'entity.name.function.step.failed': 'failed',
  'variable.other.key': 'key',
  'constant.numeric': 'number',
  'constant.numeric.duration': 'duration',
  'constant.language': 'constant',
  'string.quoted.double': 'string',
  'meta.error-text': 'cause',
  'meta.webhook.failing-open': 'open',
  'meta.webhook.failing-closed': 'closed',
  'meta.webhook.canceled': 'canceled',
};

/** Writes each coloured run as ‹label text›, by its innermost scope. Fails if a line leaves a rule open. */
function mark(log: string): string {
  const lines = log.split('\n').map((line) => {
    const { tokens, ruleStack } = grammar!.tokenizeLine(line, textmate.INITIAL);
    expect(ruleStack.depth, `state after: ${line}`).toBe(1);
    const runs: { label?: string; text: string }[] = [];
    for (const { scopes, startIndex, endIndex } of tokens) {
      const label = scopes.map((scope) => labels[scope.replace('.apiserver-log', '')]).findLast(Boolean);
      const text = line.slice(startIndex, endIndex);
      const last = runs.at(-1);
      if (last && last.label === label) last.text += text;
      else runs.push({ label, text });
    }
    // White space at the edge of a run has no colour to see.
    return runs.map(({ label, text }) => (label ? text.replace(/\S(.*\S)?/, `‹${label} $&›`) : text)).join('');
  });
  return lines.join('\n');
}

/** Takes the marks off, and expects the grammar to put them back. */
function check(marked: string): void {
  expect(mark(marked.replace(/‹\w+ |›/g, ''))).toBe(marked);
}

const info = '‹info I0102› ‹time 03:04:05.000006›       ‹pid 1› ‹caller main.go:7]›';
const id = '‹id Trace[42]›:';

const cases = Object.entries({
  "etcd's text formats": `‹time 2026-03-05 10:00:10.000000› ‹warning W› | ‹caller wal:› sync is slow
‹time 2026-03-05 10:00:10.000000› ‹info N› | ‹caller etcdserver/membership:› set the version
‹time 2026-03-05 10:00:10.000000› ‹error C› | ‹caller etcdmain:› cannot listen
raft‹time 2026/03/05 10:00:10› ‹info INFO›: became leader
‹time 2026-03-05T10:00:10.000Z› ‹warning warn› ‹caller wal/wal.go:805› slow fdatasync`,
  'requests in a view': `[audit] ‹time 10:00:00.005› ‹info 200›     ‹duration 5 ms›  ‹step get› pods shop/web
‹time 10:00:04.005› ‹error 504›   ‹duration 60.0 s›  ‹step list› pods in shop
‹time 10:00:04.005› ‹warning 429›           ‹step list› pods in shop`,
  severities: `${info} Serving
‹warning W0102› ‹time 03:04:05.000006› ‹pid 1234567› ‹caller watch_cache.go:8]› Slow
‹error E0102› ‹time 03:04:05.000006›      ‹pid 12› ‹caller status.go:9]› Broken
‹fatal F0102› ‹time 03:04:05.000006›       ‹pid 1› ‹caller main.go:10]› Gone`,

  'a trace with a nested trace': `${info} ${id} ‹trace "Update"› ‹key accept›:application/json, */*,‹key audit-id›:,‹key client›:::1,‹key url›:/roles/system:node ‹time (02-Jan-2026 03:04:04.100)› (total time: ‹duration 900ms›):
${id} [‹trace "GuaranteedUpdate etcd3"› ‹key key›:/pods/a,‹key type›:*core.Pod ‹duration 899ms› ‹time (03:04:04.101)›
${id}  ---‹step "Txn call completed"› ‹duration 880ms› ‹time (03:04:04.990)›]
${id} ---‹step "About to apply patch"› ‹duration -880ms› ‹time (03:04:04.110)›
${id} [‹duration 900.5ms›] [‹duration 900.5ms›] ‹end END›`,

  'failed and successful steps': `${id} ---‹failed "Txn call failed"› ‹key err›:‹cause etcd said "no",code:14 after 5ms (twice)› ‹duration 7000ms› ‹time (03:04:05.000)›]
${id} ---‹step "Txn call finished"› ‹key len›:3,‹key err›:<nil> ‹duration 600ms› ‹time (03:04:05.000)›`,

  'the old bracket layout': `${info} ${id} ‹trace "List /api/v1/pods"› ‹time (started: 2020-01-02 03:03:03.5 +0000 UTC m=+1.5)› (total time: ‹duration 1m1.5s›):
${id} [‹duration 40µs›] [‹duration 900ns›] ‹step Listed 3 items from cache›
${id} [‹duration 1m1.4s›] [‹duration 1m1.4s›] ‹step Writing http response done› ‹key count›:3
${id} [‹duration 1m1.5s›] [‹duration 100ms›] ‹step Self-link added›
${id} [‹duration 1m1.5s›] [‹duration 0s›] ‹end END›`,

  pairs: String.raw`${info} ‹string "HTTP"› ‹key URI›=‹string "/a?b=1s"› ‹key latency›=‹duration "2.5ms"› ‹key resp›=‹number 200› ‹key hijacked›=‹constant true› ‹key ip›=10.0.0.1
${info} ‹string "Settings"› ‹key said›=‹string "a \"b\" c=1"› ‹key dir›=‹string "c:\\"› ‹key GOGC›=‹string ""› ‹key last›=‹string ""›`,

  'webhook failures': String.raw`${info} ‹open Failed calling webhook, failing open› ‹webhook a.example.com›: failed calling webhook "‹webhook a.example.com›": Post "https://a.svc/?timeout=10s": EOF
${info} ‹closed Failed calling webhook, failing closed› ‹webhook b-2.example.com›: failed calling admission webhook "‹webhook b-2.example.com›": EOF
${info} ‹closed Failed evaluating match conditions, failing closed› ‹webhook c.example.com›: no such key
${info} ‹open Panic calling webhook, failing open› ‹webhook d.example.com›: nil map
${info} ‹canceled Context canceled when calling webhook› ‹webhook e.example.com›
${info} rejected by webhook "‹webhook f.example.com›": no
${info} ‹string "Unhandled Error"› ‹key err›=‹string "failed calling webhook \"›‹webhook a.example.com›‹string \": EOF"› ‹key n›=‹number 1›
${id} [‹trace "Call mutating webhook"› ‹key configuration›:a,‹key webhook›:‹webhook a.example.com›,‹key resource›:/v1, Resource=pods ‹duration 600ms› ‹time (03:04:05.000)›]`,

  'running text': `${info} Waited for ‹duration 1.2s› on k8s v1.2s, plugins a,b:c, until the END`,
});

/** Lines cut short, each followed by one that must not suffer from it. */
const unbalanced = String.raw`${info} ‹key err›=‹string "never closed›
${info} plain ‹key a›=‹string \"never closed›
${info} plain ‹key a›=‹string ""never closed›
${id} ---‹step "Txn ca›
${id} ---‹failed "Txn call failed"› ‹key err›:‹cause cut "here›
${info} ${id} ‹trace "Get"› ‹key url›:/a"
${info} a stray " and,no:field`;

const flatten = (log: string) => log.replace(/\s+/g, ' ');

describe.each(cases)('%s', (_name, log) => {
  test('plain', () => check(log));
  test('flattened', () => check(flatten(log)));
  test('in a JSON string', () => check(`{"log":${JSON.stringify(log + '\n')},"stream":"stderr"}`));
  test('in a CSV cell', () => check(`7,"${log.replaceAll('"', '""')}"`));
  test.each([
    '2026-01-02T03:04:05.000000006Z stderr F ',
    'Jan 02 03:04:05 node k3s[9]: ',
    '[pod/kube-apiserver/"main] ',
    '\x1b[32mapiserver\x1b[0m',
  ])('behind %j', (prefix) => check(log.replace(/^/gm, prefix)));
});

describe('an unbalanced quote', () => {
  test('ends with its line', () => check(unbalanced));
  test('ends at the next record of a flattened log', () => check(flatten(unbalanced)));
});

test('a header cut off before the caller', () => check(`‹caller trace.go:7]› ${id} ‹trace "Get"›`));

test('the rest of a split trace line', () =>
  check('verb:GET ‹time (02-Jan-2026 03:04:04.100)› (total time: ‹duration 900ms›):'));

test('a record inside a logfmt value', () =>
  check(String.raw`‹key msg›=‹string "›${id} ---‹step \"Ready\"› ‹duration 9ms› ‹time (03:04:05.000)›"`));

test('JSON escapes for / and <', () =>
  check(String.raw`${id} ‹trace \"Get \/api\"› ‹key err›:\u003cnil\u003e ‹duration 9ms› ‹time (03:04:05.000)›`));

test('the level of an etcd client record', () => check('{"level":"‹warning warn›"} {"level":"‹error error›"}'));

test('the example log gets the same scopes when flattened', () => {
  const log = read('docs/example/case/cp-1/kube-apiserver.log');
  const runs = (text: string) => flatten(mark(text)).match(/‹[^›]*›/g);
  expect(runs(flatten(log))).toEqual(runs(log));
});

test('IDs, webhook names and durations are single words', () => {
  const { wordPattern } = JSON.parse(read('syntaxes/language-configuration.json'));
  const words = 'Trace[42]: ---"Done." audit-id:0a1b-2c3d,webhook:a-b.example.com 1.5µs'.match(
    RegExp(wordPattern, 'g'),
  );
  expect(words).toEqual(['Trace', '42', 'Done', 'audit-id', '0a1b-2c3d', 'webhook', 'a-b.example.com', '1.5µs']);
});
