import { commands, type Disposable, Selection, type TextEditor, window } from 'vscode';
import { SameRecordRequest } from '../../../../server/src/protocol/documents';
import { cursorOf } from '../active-log';
import { nameOfLog } from '../log-names';
import { say } from '../plain-text';
import { reveal } from '../reveal';
import type { Server } from '../server';
import { sourceOf } from '../uris';

export function registerRevealInSource(server: Server): Disposable {
  async function revealInSource(view: TextEditor): Promise<void> {
    const found = await server.ask(SameRecordRequest, cursorOf(view));
    if (!found)
      return say(
        `${nameOfLog(sourceOf(view.document.uri))} no longer has these lines, so this view is all that is left of them.`,
      );
    const editor = await reveal(found, { preview: false });
    // The cursor goes to the record's start.
    if (editor)
      editor.selection = new Selection(
        found.range.end.line,
        found.range.end.character,
        found.range.start.line,
        found.range.start.character,
      );
  }

  return commands.registerCommand(
    'apiserverLog.revealInSource',
    () => window.activeTextEditor && revealInSource(window.activeTextEditor),
  );
}
