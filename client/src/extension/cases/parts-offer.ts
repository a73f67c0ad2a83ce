import { basename } from 'node:path';
import { commands, Disposable, Uri, window } from 'vscode';
import { CaseSummaryRequest } from '../../../../server/src/protocol/case-summary';
import { isCaseUri } from '../../../../server/src/protocol/case-uris';
import { nameOfLog } from '../log-names';
import { asPlainMessage } from '../plain-text';
import type { Server } from '../server';
import { isSameUri } from '../uris';
import type { Cases } from './cases';
import { OPEN_EACH_COMMAND } from './rows';

const MOST_NAMED = 3;

/** Offers to take a case apart that may have joined several clusters or runs: once for each time that it is opened. */
export function offerParts(server: Server, cases: Cases): Disposable {
  const offered = new Set<string>();

  async function offer(uri: string): Promise<void> {
    const parts = (await server.ask(CaseSummaryRequest, { uri }))?.parts ?? [];
    if (parts.length === 0) return;
    const names =
      parts.length > MOST_NAMED ? `${parts.length} parts` : parts.map((path) => basename(path)).join(' and ');
    const message = `${nameOfLog(Uri.parse(uri))} reads ${names} as one cluster. If they are different clusters or runs, open each on its own.`;
    if (await window.showInformationMessage(asPlainMessage(message), 'Open Each')) await openEach(uri, parts);
  }

  async function openEach(whole: Uri | string, parts: string[]): Promise<void> {
    if (isSameUri(whole, cases.current)) await cases.close();
    for (const path of parts) await commands.executeCommand('apiserverLog.analyzeFolder', Uri.file(path));
  }

  return Disposable.from(
    commands.registerCommand(OPEN_EACH_COMMAND, openEach),
    server.onStatus(({ uri, state }) => {
      if (state === 'closed') offered.delete(uri);
      if (state !== 'ready' || !isCaseUri(uri) || offered.has(uri)) return;
      offered.add(uri);
      // Nobody asked for it, so its failure is nothing to report.
      offer(uri).catch(() => {});
    }),
  );
}
