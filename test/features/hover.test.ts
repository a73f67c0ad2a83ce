import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { markdownReport } from '../../server/src/export/markdown';
import { hover } from '../../server/src/features/hover';
import { locate } from '../../server/src/features/locate';
import { traceAsMarkdown } from '../../server/src/features/trace-markdown';
import { cursorIn, open } from '../support/analyse';
import { allocation, block, callFields, failure, klog, logOf, read, write } from '../support/lines';
import { WRAPPERS } from '../support/wrappers';

// As on GitHub and in VS Code, a bare domain name is no link, but a URL, www. and a mail address are.
const renderer = new MarkdownIt({ html: true, linkify: true });
renderer.linkify.set({ fuzzyLink: false }).add('www.', { validate: /^\w/ });

async function hoverAt(text, words, nth = 0) {
  const { log, cursor } = await open(cursorIn(text, words, nth));
  return hover(log, cursor)?.contents.value.replaceAll('&ensp;', '').replace(/ +/g, ' ');
}

it.each([0, 1, 2, 3])('says on line %i of a block what the request was and where its time went', async (line) => {
  const markdown = await hoverAt(logOf(write({ txnMs: 1085 })), 'Trace[', line);
  expect(markdown).toMatch(
    /Update leases kube-system\/kube-scheduler.*1\.09 s.*\n.*PUT from kube-scheduler \(10\.0\.0\.7\).*2026-03-05 10:00:00\.000/,
  );
  expect(markdown).toMatch(/storage write \| 1\.0[89] s \| 100% \| `█+`.*\n.*unattributed \| 2 ms/);
  expect(markdown).toContain('Incident: Storage stall');
});

it('works far along a one-line log', async () => {
  const text = WRAPPERS.flattened(
    logOf(Array.from({ length: 80 }, (_, id) => read({ id, startMs: id * 5000, readMs: 600 + id }))),
  );
  expect(text.indexOf('Trace[79]')).toBeGreaterThan(20_000);
  expect(await hoverAt(text, 'Trace[79]')).toContain('**680 ms**');
});

it('says what a step measures', async () => {
  expect(await hoverAt(logOf(read()), 'About to write')).toMatch(/storage read.*1\.00 s[^]*not the response/);
});

it("gives a nested trace's true duration beside the printed one", async () => {
  const items = (at) => [
    `["Call mutating webhook" ${callFields('a')} 3600ms ${at(0)}`,
    ` ---"Request completed" 600ms ${at(600)}]`,
  ];
  expect(await hoverAt(logOf(block({ totalMs: 3600, items })), 'Call mutating')).toMatch(
    /\*\*600 ms\*\*[^]*printed 3\.60 s/,
  );
});

it("counts a webhook's failures by cause, and says what to check", async () => {
  const text = logOf(
    allocation(0),
    failure(1000),
    failure(2000),
    failure(3000, { policy: 'closed', error: 'EOF' }),
    failure(4000, { webhook: 'b' }),
  );
  expect(await hoverAt(text, 'a.example.com', 1)).toMatch(
    /3 failed calls[^]*Connection refused \| 2 \| 10:00:01.000 \| 10:00:02.000[^]*dropped the connection \| 1 [^]*What to check/,
  );
  expect(await hoverAt(text, 'Failed calling')).toMatch(/went ahead[^]*targetPort/);
});

it("stays quiet on a header's fields, unless it is of an incident, and on ordinary text", async () => {
  expect(await hoverAt(logOf(write({ txnMs: 20 })), 'protocol:')).toBeUndefined();
  expect(await hoverAt(logOf(write()), 'protocol:')).toMatch(/Incident: Storage stall[^]*What to check/);
  expect(await hoverAt(logOf(klog('I', 0, 'hello there')), 'there')).toBeUndefined();
});

it.each([
  '![x](https://evil.example/a.png)',
  '[x](command:workbench.action.quit)',
  '<img src=x onerror=alert(1)>',
  '`**x**`|_y_|```',
  'www.evil.example',
  'me@evil.example',
  '\\[x\\](https:evil)',
])('keeps %s as text', async (hostile) => {
  const word = hostile.replace(/[ :/]/g, '');
  const text = logOf(
    write({
      agent: hostile.replaceAll('/', '∕'),
      url: `/api/v1/namespaces/a/pods/${word}`,
      step: `"Txn call failed" err:${hostile}`,
    }),
    block({
      id: 2,
      name: hostile,
      items: (at) => [
        `["Call mutating webhook" ${callFields(hostile)} 900ms ${at(0)}`,
        ` ---"${hostile}" 900ms ${at(900)}]`,
      ],
    }),
    failure(0, { webhook: word, error: hostile }),
    klog('E', 0, hostile),
  );
  const { log, document } = await open(text);
  const hovers = new Set(
    Array.from(text, (_, offset) => (offset % 5 ? undefined : hover(log, document.positionAt(offset))?.contents.value)),
  );
  const { row, trace } = locate(log, 60);
  const markdown = [
    ...hovers,
    traceAsMarkdown(log, row, trace),
    markdownReport([{ path: hostile, diagnosis: log.diagnosis }]),
  ].filter(Boolean);
  const html = markdown.map((piece) => renderer.render(piece)).join('');
  expect(html).not.toMatch(/<(?:a|img|em)\b|<strong>x/);
  expect(html).toContain(`Failed: ${new MarkdownIt().utils.escapeHtml(hostile)}`);
});

it('names the other blocks of a request from before 1.26, from either side', async () => {
  const store = block({ id: 1, name: 'GuaranteedUpdate etcd3', fields: 'type:*core.Pod', totalMs: 900 });
  const text = logOf(
    store,
    block({ id: 2, totalMs: 901, fields: 'url:/api/v1/namespaces/a/pods/b,user-agent:kubelet/v1,client:10.0.0.3' }),
  );
  expect(await hoverAt(text, 'Trace[1]')).toContain(
    'Part of Update pods a/b · 901 ms from kubelet (10.0.0.3), going by its time (line 3)',
  );
  expect(await hoverAt(text, 'Trace[2]')).toContain('Printed separately: GuaranteedUpdate etcd3 Pod · 900 ms (line 1)');
});
