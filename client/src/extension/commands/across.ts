// The commands that lead from one log to another.
import { commands, type Disposable, type TextEditor, window } from 'vscode';
import { AcrossRequest, type AcrossTarget, type Destination } from '../../../../server/src/protocol/across';
import { cursorOf, NO_LOG_MESSAGE } from '../active-log';
import { asPlainLabel, say } from '../plain-text';
import { reveal } from '../reveal';
import type { Server } from '../server';

const ANALYZE = 'Analyze Folder or Archive…';

export function registerJumpsAcross(server: Server): Disposable[] {
  async function jump(target: AcrossTarget, editor: TextEditor | undefined): Promise<void> {
    if (!editor) return say(NO_LOG_MESSAGE);
    const answer = await server.ask(AcrossRequest, { ...cursorOf(editor), target });
    if (!answer) return offerCase();
    if ('message' in answer) return say(answer.message);
    const destination = await pick(answer.destinations);
    if (!destination) return;
    await reveal(destination.location, { preview: false });
    window.setStatusBarMessage(asPlainLabel(`${destination.label}: ${destination.description}`), 8000);
  }

  return [
    commands.registerCommand('apiserverLog.goToRequest', () => jump('request', window.activeTextEditor)),
    commands.registerCommand('apiserverLog.goToSameMoment', () => jump('moment', window.activeTextEditor)),
  ];
}

async function pick(destinations: Destination[]): Promise<Destination | undefined> {
  if (destinations.length === 1) return destinations[0];
  const items = destinations.map((destination) => ({
    label: asPlainLabel(destination.label),
    description: destination.description,
    destination,
  }));
  return (await window.showQuickPick(items, { title: 'Go to' }))?.destination;
}

function offerCase(): void {
  void window
    .showInformationMessage('This log was read on its own. Analyze it with the others to move between them.', ANALYZE)
    .then((choice) => choice && commands.executeCommand('apiserverLog.analyzeFolder'));
}
