import { commands, type Disposable, Location, Uri } from 'vscode';
import { EvidenceRequest, SHOW_EVIDENCE_COMMAND } from '../../../../server/src/protocol/messages';
import { say } from '../plain-text';
import { type Point, positionOf, rangeOf } from '../positions';
import type { Server } from '../server';

/** A click on an incident's CodeLens. */
export function registerEvidence(server: Server): Disposable {
  return commands.registerCommand(SHOW_EVIDENCE_COMMAND, async (uri: string, at: Point, incident: string) => {
    const ranges = await server.ask(EvidenceRequest, { uri, incident });
    if (!ranges?.length) return say('The log has changed, and no longer shows this incident.');
    const log = Uri.parse(uri);
    const locations = ranges.map((range) => new Location(log, rangeOf(range)));
    await commands.executeCommand('editor.action.showReferences', log, positionOf(at), locations);
  });
}
