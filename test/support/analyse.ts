import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { finish } from '../../server/src/common/work';
import { jsonReport } from '../../server/src/export/json';
import { placeTraceRow, traceRow } from '../../server/src/export/trace-rows';
import { findDiagnostics } from '../../server/src/features/diagnostics';
import { readSettings } from '../../server/src/features/settings';
import { DocumentLog } from '../../server/src/sources/document-log';
import { LogFeed } from '../../server/src/sources/feed';

export const ROOT = join(import.meta.dirname, '..', '..');
export const URI = 'file:///test.log';
/** Larger sets of logs that are not part of the project. Tests that need them are skipped without. */
export const SHARED_LOGS = join(ROOT, '..', 'shared', 'logs');
export const hasSharedLogs = existsSync(SHARED_LOGS);

export function recordedLogs() {
  const folder = hasSharedLogs ? join(SHARED_LOGS, 'recorded') : join(ROOT, 'test', 'logs', 'recorded');
  return readdirSync(folder).map((name) => ({ name, path: join(folder, name, 'apiserver.log') }));
}

export const recorded = (name) => readFileSync(join(ROOT, 'test', 'logs', 'recorded', name, 'apiserver.log'), 'utf8');

export const reportOf = (diagnosis) => JSON.parse([...jsonReport([{ path: 'test.log', diagnosis }])].join('')).files[0];

/** What the command line makes of a text, or of these chunks. */
export function analyse(text) {
  const traces = [];
  const onTrace = (trace) => void traces.push(placeTraceRow(traceRow(trace), feed.index, feed.index.traces.length - 1));
  const feed = new LogFeed({ forEditor: false, onTrace });
  for (const chunk of [text].flat()) feed.push(chunk);
  return { ...reportOf(finish(feed.diagnose())), traces };
}

/** What the editor makes of a text. A ‸ in it marks the cursor. */
export async function open(marked) {
  const document = TextDocument.create(URI, 'apiserver-log', 1, marked.replace('‸', ''));
  const log = await new DocumentLog(document.getText(), 1, {
    failed: (error) => {
      throw error;
    },
  }).analysis();
  return {
    log,
    document,
    cursor: document.positionAt(marked.indexOf('‸')),
    textOf: (range) => document.getText(range),
    diagnostics: (settings = {}) =>
      finish(findDiagnostics(log, { settings: readSettings(settings), docsUri: 'file:///docs.md' })),
  };
}

/** Puts the cursor one character into the nth `words`. */
export function cursorIn(text, words, nth = 0) {
  let at = -1;
  for (let count = 0; count <= nth; count++) at = text.indexOf(words, at + 1);
  if (at < 0) throw new Error(`The text has no ${words}.`);
  return `${text.slice(0, at + 1)}‸${text.slice(at + 1)}`;
}
