import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import { finish } from '../../server/src/common/work';
import { caseUriOf, memberSpecOf } from '../../server/src/protocol/case-uris';
import { summaryOf } from '../../server/src/query/case-summary';
import { CaseLog } from '../../server/src/sources/case-log';
import { findNeighbours } from '../../server/src/sources/neighbours';
import { commandInFolder } from '../support/cli';
import { failure, logOf, routine, version } from '../support/lines';
import { APISERVER, AUDIT, ETCD, LAYOUTS, writeFolder, zipOf } from './bundle-layouts';

const { folder } = commandInFolder();
const layOut = (name, files) => writeFolder(join(folder, name), files);

function open(input, events) {
  const source = new CaseLog(caseUriOf([input]), events);
  onTestFinished(() => source.close());
  return source;
}

/** As an editor shows it. */
function linesOf(log, uri) {
  const member = memberSpecOf(uri);
  return (member ? log.textOfMember(uri) : new TextDecoder().decode(readFileSync(fileURLToPath(uri)))).split(/\r?\n/);
}

/** Every row leads to its own text in a document, and back. Returns the documents. */
function followAllRows(log) {
  const documents = new Map();
  for (const table of ['messages', 'webhookLines', 'requests', 'traces']) {
    const { offset, line, length } = log.index[table];
    for (let row = 0; row < length; row++) {
      const start = offset[row];
      const { uri, range } = log.locationOf({ start, end: start + 40 });
      if (!documents.has(uri)) documents.set(uri, linesOf(log, uri));
      const shown = documents.get(uri)[range.start.line].slice(range.start.character).slice(0, 40);
      expect(shown).not.toBe('');
      expect(log.text.slice(start, start + shown.length)).toBe(shown);
      expect(log.documentOf(uri).offsetAt(range.start)).toBe(start);
      expect(log.text.positionAt(start).line).toBe(line[row]);
      expect(log.text.offsetAt(log.text.positionAt(start))).toBe(start);
    }
  }
  return [...documents.keys()];
}

it.each(Object.keys(LAYOUTS))('leads from every record of a %s folder to its line, and back', async (layout) => {
  const log = await open(layOut(layout, LAYOUTS[layout]())).analysis();
  expect(followAllRows(log).length).toBeGreaterThanOrEqual(3);
  expect(log.text.slice(0, log.text.length)).toHaveLength(log.text.length);
});

it('shows a plain file as itself, and a gzipped or packed one as a member', async () => {
  const files = { 'kube-apiserver.log': APISERVER, 'etcd.log': ETCD, 'audit.log.gz': gzipSync(AUDIT) };
  const plain = layOut('plain', files);
  const nameOf = (uri) => uri.replace(/:.*\/|\?.*/g, ' ').trim();
  const inFolder = await open(plain).analysis();
  expect(followAllRows(inFolder).map(nameOf).sort()).toEqual([
    'apiserver-log-member audit.log',
    'file etcd.log',
    'file kube-apiserver.log',
  ]);
  expect(inFolder.documentOf(pathToFileURL(join(plain, 'other.log')).href)).toBeUndefined();

  const packed = await open(join(layOut('packed', { 'logs.zip': await zipOf(files) }), 'logs.zip')).analysis();
  const members = followAllRows(packed).sort();
  expect(members.map((uri) => packed.textOfMember(uri))).toEqual([AUDIT, ETCD, APISERVER]);
});

it.each([
  ['CRLF', Buffer.from(APISERVER.replaceAll('\n', '\r\n'))],
  ['a byte-order mark', Buffer.from(`\ufeff${APISERVER}`)],
  ['a late byte that is no UTF-8', Buffer.from(APISERVER).fill(0xff, 70_000, 70_001)],
])('reads a file back that has %s', async (name, bytes) => {
  const log = await open(layOut(name, { 'kube-apiserver.log': bytes, 'etcd.log': ETCD })).analysis();
  expect(followAllRows(log)).toHaveLength(2);
});

it('shows a large member in parts', async () => {
  const filler = `${routine(1000).trimEnd()} ${'x'.repeat(5000)}\n`.repeat(1100);
  const text = logOf(version(0)) + filler + logOf(failure(60_000));
  const log = await open(layOut('large', { 'kube-apiserver.log.gz': gzipSync(text) })).analysis();
  const { uri, range } = log.locationOf({ start: log.index.webhookLines.offset[0], end: log.text.length });
  expect(memberSpecOf(uri).part).toBe(1);
  expect(linesOf(log, uri)[range.start.line]).toContain('Failed calling webhook');
  expect(log.documentOf(uri).offsetAt(range.start)).toBe(log.index.webhookLines.offset[0]);
});

it('stops when it is cancelled, and is read anew afterwards', async () => {
  const fractions = [];
  const source = open(layOut('cancelled', { 'audit.log': AUDIT }), {
    progress: (fraction) => fraction > 0.5 && fractions.push(fraction) === 1 && source.cancel(),
  });
  expect(await source.analysis()).toBeUndefined();
  expect(fractions).toHaveLength(1);
  source.refresh();
  expect((await source.analysis()).text.length).toBe(AUDIT.length);
});

it('says why a folder gives no result', async () => {
  let message;
  await open(layOut('empty', { 'notes.txt': 'hello', 'todo.txt': 'bye' }), {
    failed: (error) => (message = error.message),
  }).analysis();
  expect(message).toContain('no apiserver, audit or etcd log found');
});

it('sums a case up with its files by node, and with effects under their causes', async () => {
  const files = { 'cp-1/kube-apiserver.log': APISERVER, 'cp-1/etcd.log': ETCD, 'cp-1/audit.log': AUDIT };
  const { nodes, episodes } = finish(summaryOf(await open(layOut('summed', files)).analysis()));
  expect(nodes.map(({ name, files }) => [name, files.map(({ label }) => label).sort()])).toEqual([
    ['cp-1', ['audit.log', 'etcd.log', 'kube-apiserver.log']],
  ]);
  // The recording stops etcd at 08:33:59.
  const outage = episodes.find(({ when }) => when.startsWith('08:33:59'));
  expect(outage.effects.map(({ name }) => name)).toContainEqual(expect.stringContaining('storage stall'));
});

it("finds the audit and etcd logs beside a log, and not auditd's", async () => {
  const beside = layOut('beside', {
    'kube-apiserver.log': APISERVER,
    'etcd.log': ETCD,
    'audit-1.log.gz': gzipSync(AUDIT),
    'audit.log': 'type=SYSCALL msg=audit(1364481363.243:24287): arch=c000003e syscall=2 success=no\n',
    'audit-policy.yaml': 'kind: Policy\n',
  });
  expect(await findNeighbours(join(beside, 'kube-apiserver.log'))).toEqual([
    join(beside, 'audit-1.log.gz'),
    join(beside, 'etcd.log'),
  ]);
});
