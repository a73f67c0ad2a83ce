import { commands, type Disposable, type Uri, window } from 'vscode';
import { isCaseUri } from '../../../../server/src/protocol/case-uris';
import { CheckPeriodRequest, ViewChoicesRequest } from '../../../../server/src/protocol/messages';
import type { ViewFilter } from '../../../../server/src/protocol/view-filter';
import { logOfCommand } from '../active-log';
import { isInLargeFileMode } from '../large-files';
import { asPlainLabel, say } from '../plain-text';
import type { Point } from '../positions';
import type { Server } from '../server';
import { documentOf, editorOf } from '../uris';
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

interface KindChoice {
  label: string;
  filterKind: keyof typeof KINDS;
  source: Uri;
}

export function registerViewOpening(server: Server, views: Views): Disposable[] {
  return [
    commands.registerCommand('apiserverLog.openReadableView', async (given?: Uri) => {
      const log = logOfCommand(server, given);
      if (log && isCaseUri(log.toString())) await views.open(log, { kind: 'readable' });
      else if (log) await openReadableView(views, log);
    }),
    commands.registerCommand('apiserverLog.openFilteredView', async (given?: Uri) => {
      const log = logOfCommand(server, given);
      const choice = log && (await pickKind(log, server.caseOf(log)));
      const filter = choice && (await pickFilter(server, choice.source, choice.filterKind));
      if (choice && filter) await views.open(choice.source, filter);
    }),
  ];
}

/** The whole log if it is small enough to fold, and otherwise the part around the cursor. */
async function openReadableView(views: Views, log: Uri): Promise<void> {
  const document = documentOf(log);
  const active = window.activeTextEditor;
  const cursor =
    (active && views.sourcePointOf(active)) ??
    editorOf(log)?.selection.active ??
    (document ? { line: 0, character: 0 } : await askForLine());
  if (!cursor) return;
  const { line, character } = cursor;
  const isWhole = document !== undefined && !isInLargeFileMode(document);
  views.select(await views.open(log, isWhole ? { kind: 'readable' } : { kind: 'around', line, character }), cursor);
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

/** In a file of a case, an incident or a period can be shown from all of its logs. */
async function pickKind(log: Uri, theCase: Uri | undefined): Promise<KindChoice | undefined> {
  const kinds = Object.keys(KINDS) as KindChoice['filterKind'][];
  const own = kinds.map((filterKind): KindChoice => ({ label: KINDS[filterKind], filterKind, source: log }));
  const merged = (['incident', 'time'] as const).flatMap((filterKind) =>
    theCase ? { label: KINDS[filterKind].replace('…', ', from all logs…'), filterKind, source: theCase } : [],
  );
  return window.showQuickPick([...merged, ...own], { title: 'Open a read-only view with only' });
}

async function pickFilter(server: Server, log: Uri, kind: KindChoice['filterKind']): Promise<ViewFilter | undefined> {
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
