import { commands, type Disposable, window } from 'vscode';
import { LANGUAGE_ID } from '../../../server/src/protocol/messages';
import { followActiveCase } from './active-log';
import type { Server } from './server';

/** The language does not tell menus that a file too large to be a document is a log, nor that its cursor is unknown. */
export function updateMenus(server: Server): Disposable {
  return followActiveCase(server, (log) => {
    const hasCursor = window.activeTextEditor?.document.languageId === LANGUAGE_ID;
    void commands.executeCommand('setContext', 'apiserverLog.isLogActive', log !== undefined);
    void commands.executeCommand('setContext', 'apiserverLog.hasCursor', hasCursor);
  });
}
