import { commands, type Disposable, Location, Uri } from 'vscode';
import { EvidenceRequest, SHOW_EVIDENCE_COMMAND } from '../../../../server/src/protocol/messages';
import { say } from '../plain-text';
import { type Point, positionOf, rangeOf } from '../positions';
import type { Server } from '../server';

/** A click on an incident's CodeLens. */
export function registerEvidence(server: Server): Disposable {
  return commands.registerCommand(SHOW_EVIDENCE_COMMAND, async (uri: string, at: Point, incident: string) => {
    const found = await server.ask(EvidenceRequest, { uri, incident });
    if (!found?.length) return say('The log has changed, and no longer shows this incident.');
    const locations = found.map((place) => new Location(Uri.parse(place.uri), rangeOf(place.range)));
    await commands.executeCommand('editor.action.showReferences', Uri.parse(uri), positionOf(at), locations);
  });
}
