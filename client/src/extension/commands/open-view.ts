import {
  commands,
  type Disposable,
  Selection,
  type TextDocumentShowOptions,
  TextEditorRevealType,
  Uri,
  window,
} from 'vscode';
import { isCaseUri } from '../../../../server/src/protocol/case-uris';
import { SameRecordRequest } from '../../../../server/src/protocol/documents';
import { CheckPeriodRequest, ViewChoicesRequest } from '../../../../server/src/protocol/messages';
import type { ViewFilter } from '../../../../server/src/protocol/view-filter';
import { activeUri, caseOfCommand, cursorOf } from '../active-log';
import { isInLargeFileMode } from '../large-files';
import { asPlainLabel, say } from '../plain-text';
import type { Point } from '../positions';
import type { Server } from '../server';
import { documentOf, editorOf, sourceOf } from '../uris';
import type { Views } from '../views/views';

const TIME = String.raw`(?:(?:\d{4}-)?\d\d-\d\d[T ])?(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?`;
const PERIOD = new RegExp(`^\\s*(${TIME})\\s*(?:to|-|–|\\.\\.)\\s*(${TIME})\\s*$`);

const KINDS = {
  incident: 'One incident…',
  client: 'One client…',
  webhook: 'One webhook…',
  time: 'A time range…',
  'without-routine': 'Everything but the routine lines',
};

export function registerViewOpening(server: Server, views: Views): Disposable[] {
  return [
    commands.registerCommand('apiserverLog.openReadableView', async (given = activeUri(server)) => {
      if (given instanceof Uri) await openReadableView(server, views, given);
    }),
    commands.registerCommand('apiserverLog.openFilteredView', async (given?: Uri) => {
      const log = caseOfCommand(server, given);
      const kinds = Object.entries(KINDS).map(([name, label]) => ({ label, name: name as keyof typeof KINDS }));
      const kind = log && (await window.showQuickPick(kinds, { title: 'Open a read-only view with only' }));
      const filter = kind && (await pickFilter(server, log, kind.name));
      if (log && filter) await views.open(log, filter);
    }),
  ];
}

/** Of the whole file if it is small enough to fold, and otherwise of the part around the cursor. */
export async function openReadableView(
  server: Server,
  views: Views,
  shown: Uri,
  options?: TextDocumentShowOptions,
): Promise<void> {
  const source = sourceOf(shown);
  const document = documentOf(source);
  const isWhole = document ? !isInLargeFileMode(document) : source.scheme !== 'file';
  const editor = editorOf(source);
  const position = editor
    ? cursorOf(editor).position
    : isWhole || document
      ? { line: 0, character: 0 }
      : await askForLine();
  if (!position) return;
  const view = await views.open(source, isWhole ? { kind: 'readable' } : { kind: 'around', ...position }, options);
  const into = view.document.uri.toString();
  const isAtStart = position.line + position.character === 0;
  const found = !isAtStart && (await server.ask(SameRecordRequest, { uri: source.toString(), position, into }));
  if (!found) return;
  view.selection = new Selection(found.range.start.line, 0, found.range.start.line, 0);
  view.revealRange(view.selection, TextEditorRevealType.InCenterIfOutsideViewport);
}

async function askForLine(): Promise<Point | undefined> {
  const answer = await window.showInputBox({
    title: 'Open a view around which line?',
    prompt: 'The editor does not tell extensions where the cursor is in a file this large.',
    value: '1',
    validateInput: (text) => (/^\s*[1-9]\d{0,11}\s*$/.test(text) ? undefined : 'Give a line number, in digits only.'),
  });
  return answer === undefined ? undefined : { line: Number(answer) - 1, character: 0 };
}

async function pickFilter(server: Server, log: Uri, kind: keyof typeof KINDS): Promise<ViewFilter | undefined> {
  if (kind === 'without-routine') return { kind };
  if (kind === 'time') {
    const answer = await window.showInputBox({
      title: `Time range, ${isCaseUri(log.toString()) ? "as the case's overview gives times" : "on the log's own clock"}`,
      placeHolder: '10:27:01 to 10:27:05',
      validateInput: (text) => {
        const [, from, to] = PERIOD.exec(text) ?? [];
        return to === undefined
          ? 'Give two times, such as 10:27 to 10:28:30, each with MM-DD before it if need be.'
          : server.ask(CheckPeriodRequest, { uri: log.toString(), from, to });
      },
    });
    const period = PERIOD.exec(answer ?? '');
    return period ? { kind, from: period[1], to: period[2] } : undefined;
  }

  const choices = await server.ask(ViewChoicesRequest, { uri: log.toString(), kind });
  if (!choices?.length) {
    say(choices ? `This log shows no ${kind} to filter by.` : server.explainNoAnswer(log));
    return undefined;
  }
  const items = choices.map((choice) => ({ ...choice, label: asPlainLabel(choice.label) }));
  return (await window.showQuickPick(items, { title: `Which ${kind}?`, matchOnDescription: true }))?.filter;
}
