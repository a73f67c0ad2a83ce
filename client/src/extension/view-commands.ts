import { commands, type Disposable, type Uri, window } from 'vscode';
import { ViewChoicesRequest } from '../../../server/src/protocol/messages';
import type { ViewFilter } from '../../../server/src/protocol/views';
import { activeLog, explainNoAnswer, sourceOf } from './active-log';
import { isInLargeFileMode } from './middleware';
import { asPlainLabel } from './plain-text';
import type { Server } from './server';
import type { Views } from './views';

const OPEN_READABLE_VIEW = 'Open Readable View';
const TIME = String.raw`(?:(?:\d{4}-)?\d\d-\d\d[T ])?(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?`;
const PERIOD = new RegExp(`^\\s*(${TIME})\\s*(?:to|-|–|\\.\\.)\\s*(${TIME})\\s*$`);

export function registerViewCommands(server: Server, views: Views): Disposable[] {
  const offered = new Set<string>();

  async function openReadableView(log = activeLog(server)): Promise<void> {
    if (!log) return;
    const editor = window.visibleTextEditors.find(({ document }) => document.uri.toString() === log.toString());
    const cursor = editor?.selection.active ?? { line: 0, character: 0 };
    const isWhole = editor !== undefined && !isInLargeFileMode(editor.document);
    views.select(
      await views.open(
        log,
        isWhole ? { kind: 'readable' } : { kind: 'around', line: cursor.line, character: cursor.character },
      ),
      cursor,
    );
  }

  return [
    commands.registerCommand('apiserverLog.openReadableView', (uri?: Uri) => openReadableView(uri && sourceOf(uri))),
    commands.registerTextEditorCommand('apiserverLog.revealInSource', (editor) => void views.revealInSource(editor)),
    commands.registerCommand('apiserverLog.openFilteredView', async () => {
      const log = activeLog(server);
      const filter = log && (await pickFilter(server, log));
      if (log && filter) await views.open(log, filter);
    }),
    server.onStatus(async (status) => {
      const editor = window.visibleTextEditors.find(({ document }) => document.uri.toString() === status.uri);
      if (status.state !== 'ready' || !editor || offered.has(status.uri)) return;
      const reason = status.hasLostLineBreaks
        ? 'This log has several records or trace lines on one line, so it cannot fold.'
        : isInLargeFileMode(editor.document) &&
          'The editor does not fold a file this large, but it folds a view of the part around the cursor.';
      if (!reason) return;
      offered.add(status.uri);
      if (await window.showInformationMessage(reason, OPEN_READABLE_VIEW)) await openReadableView(editor.document.uri);
    }),
  ];
}

async function pickFilter(server: Server, log: Uri): Promise<ViewFilter | undefined> {
  const kinds = [
    { label: 'One incident…', choice: 'incident' },
    { label: 'One client…', choice: 'client' },
    { label: 'One webhook…', choice: 'webhook' },
    { label: 'A time range…', choice: 'time' },
    { label: 'Everything but the routine lines', choice: 'without-routine' },
  ] as const;
  const kind = (await window.showQuickPick(kinds, { title: 'Open a read-only view with only' }))?.choice;
  if (kind === undefined) return undefined;
  if (kind === 'without-routine') return { kind };
  if (kind === 'time') {
    const answer = await window.showInputBox({
      title: "Time range, on the log's own clock",
      placeHolder: '10:27:01 to 10:27:05',
      validateInput: (text) =>
        PERIOD.test(text)
          ? undefined
          : 'Give two times, such as 10:27 to 10:28:30, each with MM-DD before it if need be.',
    });
    const period = PERIOD.exec(answer ?? '');
    return period ? { kind, from: period[1], to: period[2] } : undefined;
  }

  const choices = await (await server.start()).sendRequest(ViewChoicesRequest, { uri: log.toString(), kind });
  if (!choices?.length) {
    void window.showInformationMessage(
      choices ? `This log shows no ${kind} to filter by.` : explainNoAnswer(server, log),
    );
    return undefined;
  }
  const items = choices.map((choice) => ({ ...choice, label: asPlainLabel(choice.label) }));
  return (await window.showQuickPick(items, { title: `Which ${kind}?`, matchOnDescription: true }))?.filter;
}
