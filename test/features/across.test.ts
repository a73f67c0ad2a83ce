import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { evidenceOf, keyOf } from '../../server/src/case/evidence';
import { finish } from '../../server/src/common/work';
import { counterparts, sameMoment } from '../../server/src/features/across';
import { hover } from '../../server/src/features/hover';
import { findTrace, incidentEvidence } from '../../server/src/features/navigation';
import { ViewDocument } from '../../server/src/features/view-document';
import { buildView } from '../../server/src/features/views';
import { caseUriOf } from '../../server/src/protocol/case-uris';
import { CaseLog } from '../../server/src/sources/case-log';
import { open, ROOT } from '../support/analyse';
import { event, httpLine, idOf, jsonLines } from '../support/audit';
import { auditId, logOf, version, write } from '../support/lines';

async function openCase(folder) {
  const source = new CaseLog(caseUriOf([folder]));
  onTestFinished(() => source.close());
  const log = await source.analysis();
  const text = log.text.slice(0, log.text.length);
  const fileText = (name) => log.documentOf(pathToFileURL(join(folder, name)).href).span;
  return {
    log,
    text,
    at: (name, words) => text.indexOf(words, fileText(name).start),
    /** `file:line`, from 1. */
    places: (stops) =>
      stops.map(({ span }) => {
        const { uri, range } = log.locationOf(span);
        return `${basename(uri)}:${range.start.line + 1}`;
      }),
  };
}

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'across-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const quick = event({ id: 1, at: 500 });
const slow = event({ at: 1000, ms: 1002, verb: 'update', auditID: auditId(2) });
const unlogged = event({ id: 3, at: 9000 });
const AUDIT = jsonLines([quick, slow, unlogged]);
const ETCD = [1.9, 8]
  .map((second) => {
    const ts = `2026-03-05T10:00:0${second.toFixed(3)}Z`;
    return `${JSON.stringify({ level: 'warn', ts, caller: 'wal/wal.go:805', msg: 'slow fdatasync', took: '1.1s' })}\n`;
  })
  .join('');
const KLOG = logOf(version(0), httpLine(quick).trimEnd(), write({ id: 2, startMs: 1000 }));

describe.each([
  ['in UTC', KLOG],
  ['two hours ahead', KLOG.replaceAll(/(?<=[ (])10:00:/g, '12:00:')],
])('a case whose apiserver logs %s', (_, klog) => {
  const files = { 'kube-apiserver.log': klog, 'audit.log': AUDIT, 'etcd.log': ETCD };

  it('leads from a trace or an HTTP line to its audit event, and back', async () => {
    const { log, at, places } = await openCase(folderOf(files));
    const from = (name, words) => finish(counterparts(log, at(name, words)));
    expect(places(from('kube-apiserver.log', 'Txn call'))).toEqual(['audit.log:2']);
    expect(places(from('kube-apiserver.log', '"HTTP"'))).toEqual(['audit.log:1']);
    expect(places(from('audit.log', auditId(2)))).toEqual(['kube-apiserver.log:3']);
    expect(places(from('audit.log', idOf(1)))).toEqual(['kube-apiserver.log:2']);
    expect(from('audit.log', idOf(3))).toMatch(/^No trace or HTTP line/);
    expect(from('etcd.log', 'slow')).toMatch(/^Put the cursor/);
  });

  it('leads to the same moment in each other log', async () => {
    const { log, at, places } = await openCase(folderOf(files));
    const stops = finish(sameMoment(log, at('etcd.log', 'slow')));
    expect(places(stops).sort()).toEqual(['audit.log:2', 'kube-apiserver.log:3']);
    expect(stops.map(({ description }) => description)).toContain('102 ms later');
  });

  it('merges a period in time order, with each line labelled and linked', async () => {
    const { log, text } = await openCase(folderOf(files));
    const view = finish(buildView(log, { kind: 'time', from: '10:00:01', to: '10:00:08' }));
    const lines = view.text.trimEnd().split('\n');
    const labels = lines.flatMap((line) => /^\[(\w+)\]/.exec(line)?.[1] ?? []);
    expect(labels.filter((label, at) => label !== labels[at - 1]).join(' ')).toMatch(
      /^etcd (apiserver audit|audit apiserver) etcd$/,
    );
    expect(lines[0].includes("apiserver log's times are 2 h ahead of UTC")).toBe(klog !== KLOG);
    const shown = (words) => view.lines.find(({ line }) => lines[line].includes(words));
    const sourceOf = (words) => text.slice(shown(words).start).split('\n')[0];
    expect(JSON.parse(sourceOf('[audit]')).auditID).toBe(auditId(2));
    expect(ETCD.split('\n')[view.sourceLines[shown('[etcd]').line]]).toContain('01.900');
    const position = { line: shown('[audit]').line, character: 30 };
    expect(hover(new ViewDocument('', log, view.lines), position).contents.value).toContain('update pods shop/web');
  });
});

it('goes by time and kind where a line has no ID, also within one log', async () => {
  const twin = event({ id: 5, at: 500, name: 'other' });
  const text = httpLine(quick, { hasId: false }) + jsonLines([twin, quick]);
  const { log } = await open(text);
  expect(finish(counterparts(log, 0)).map(({ span }) => text.slice(span.start, span.end))).toEqual([idOf(1)]);
});

it('takes an ID that a client sent again for another request', async () => {
  const { log } = await open(httpLine(quick) + jsonLines([event({ id: 1, at: 60_000 })]));
  expect(finish(counterparts(log, 0))).toMatch(/^No audit event/);
});

describe('a recorded case', () => {
  const folder = join(ROOT, 'test', 'logs', 'cases', '1.34.3-default');

  it('shows all evidence of each incident in its view, which raises nothing unknown', async () => {
    const { log } = await openCase(folder);
    expect(log.diagnosis.incidents.some(({ evidence }) => evidence.requests?.length > 0)).toBe(true);
    for (const incident of log.diagnosis.incidents) {
      const key = keyOf(log.index, incident);
      const view = finish(buildView(log, { kind: 'incident', key, title: '' }));
      const lines = evidenceOf(log.index, incident.evidence, Infinity).map(
        ({ table, row }) => log.index[table].line[row],
      );
      expect(view.lines.map(({ start }) => log.text.positionAt(start).line)).toEqual(expect.arrayContaining(lines));
      for (const { start, end } of incidentEvidence(log, key)) expect(end.character).toBeGreaterThan(start.character);
      const { diagnostics } = await open(view.text);
      expect(diagnostics().filter(({ code }) => code === 'unknown-message')).toEqual([]);
    }
  });

  it("steps through an incident of the audit log alone, and names it in an event's hover", async () => {
    const audit = gunzipSync(readFileSync(join(folder, 'cp-1', 'audit.log.gz'))).toString();
    const { log, textOf } = await open(audit);
    const incident = log.diagnosis.incidents.find(({ evidence }) => evidence.requests?.length > 1);
    const [first, second] = incidentEvidence(log, keyOf(log.index, incident));
    expect(textOf(first)).toBe(JSON.parse(audit.split('\n')[first.start.line]).auditID);
    expect(hover(log, first.start).contents.value).toContain('Incident: ');
    expect(findTrace(log, first.start, 'next-in-incident').range).toEqual(second);
  });
});
