import { basename, dirname } from 'node:path';
import { commands, type Disposable, type Memento, Uri, window } from 'vscode';
import { NeighboursRequest } from '../../../../server/src/protocol/case-summary';
import { countOf } from '../../shared/counts';
import { asPlainMessage } from '../plain-text';
import type { Server } from '../server';
import { keyOf } from '../uris';
import type { Cases } from './cases';

const OFFERED_KEY = 'foldersWithOffer';
const MAX_REMEMBERED = 200;
const MOST_NAMED = 2;
const ADD = 'Analyze Together';

/** Offers to add the audit and etcd logs that lie beside an apiserver's log: once for each folder, in any window. */
export function offerNeighbours(state: Memento, server: Server, cases: Cases): Disposable {
  const looked = new Set<string>();
  const offered = (): string[] => state.get<string[]>(OFFERED_KEY, []);

  async function offer(log: Uri): Promise<void> {
    const folder = dirname(log.fsPath);
    const isSettled = (): boolean => offered().includes(folder) || cases.covers(log) || server.isInCase(log);
    if (isSettled()) return;
    const paths = await server.ask(NeighboursRequest, { uri: log.toString() });
    if (paths.length === 0 || isSettled()) return;
    await state.update(OFFERED_KEY, [...offered(), folder].slice(-MAX_REMEMBERED));
    const names =
      paths.length > MOST_NAMED
        ? countOf(paths.length, 'audit or etcd log')
        : paths.map((path) => basename(path)).join(' and ');
    const message = `${names} ${paths.length === 1 ? 'lies' : 'lie'} beside ${basename(log.fsPath)}. Add to the analysis?`;
    if (await window.showInformationMessage(asPlainMessage(message), ADD))
      await commands.executeCommand('apiserverLog.analyzeFolder', log, [log, ...paths.map((path) => Uri.file(path))]);
  }

  return server.onStatus((status) => {
    if (status.state !== 'ready' || status.refusal || !status.uri.startsWith('file:')) return;
    if (looked.has(keyOf(status.uri))) return;
    looked.add(keyOf(status.uri));
    // Nobody asked for it, so its failure is nothing to report.
    offer(Uri.parse(status.uri)).catch(() => {});
  });
}
