import { commands, type Disposable, Selection, TextEditorRevealType, window } from 'vscode';
import { FindTraceRequest, type TraceTarget } from '../../../../server/src/protocol/messages';
import { activeUri, cursorOf, caseOnScreen, NO_LOG_MESSAGE } from '../active-log';
import { say } from '../plain-text';
import { rangeOf } from '../positions';
import { reveal } from '../reveal';
import type { Server } from '../server';
import { isSameUri } from '../uris';

/** On a long line, the hint and the name that follow the ID come into view too. */
const HINT_COLUMNS = 20;
const TARGETS: Record<string, TraceTarget> = {
  nextTrace: 'next',
  previousTrace: 'previous',
  slowestTrace: 'slowest',
  nextTraceInIncident: 'next-in-incident',
};

/** The commands that move the cursor from trace to trace. */
export function registerJumps(server: Server): Disposable[] {
  async function jump(target: TraceTarget): Promise<void> {
    const log = caseOnScreen(server);
    if (!log) return say(NO_LOG_MESSAGE);
    const editor = activeUri(server) && window.activeTextEditor;
    const from = editor ? cursorOf(editor) : { uri: log.toString(), position: { line: 0, character: 0 } };
    const answer = await server.ask(FindTraceRequest, { ...from, target });
    if (!answer || 'message' in answer) return say(answer?.message ?? server.explainNoAnswer(log));
    if (!editor || !isSameUri(answer.uri, editor.document.uri)) return void (await reveal(answer));
    const range = rangeOf(answer.range);
    editor.selection = new Selection(range.start, range.start);
    editor.revealRange(
      range.with({ end: range.end.translate(0, HINT_COLUMNS) }),
      TextEditorRevealType.InCenterIfOutsideViewport,
    );
  }

  return Object.entries(TARGETS).map(([name, target]) =>
    commands.registerCommand(`apiserverLog.${name}`, () => jump(target)),
  );
}
