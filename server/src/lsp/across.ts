// Answers that can lie in another file of the case.
import type { CancellationToken, Location } from 'vscode-languageserver/node';
import type { Work } from '../common/work';
import { counterparts, recordsOfRequest, sameMoment, type Stop } from '../features/across';
import { hasAuditEvents } from '../features/entries';
import { fileIdAt } from '../index/files';
import type { AcrossAnswer, AcrossTarget, Destination } from '../protocol/across';
import { isCaseUri } from '../protocol/case-uris';
import type { CursorParams } from '../protocol/messages';
import type { AnalysedCase } from '../sources/analysed-case';
import type { Answers } from './answers';

export function findAcross(
  answers: Answers,
  params: CursorParams,
  target: AcrossTarget,
  token: CancellationToken,
): Promise<AcrossAnswer> {
  function* respond(log: AnalysedCase): Work<AcrossAnswer> {
    const isAlone = !isCaseUri(log.uri);
    if (isAlone && (target === 'moment' || !hasAuditEvents(log) || !log.index.files[0].formats.apiserver)) return null;
    if (target === 'request' && !hasAuditEvents(log)) return { message: 'This case has no audit log.' };
    const cursor = answers.cursorIn(log, params);
    if (!cursor) return { message: 'Put the cursor on a record.' };
    const stops = yield* (target === 'moment' ? sameMoment : counterparts)(log, cursor.offset);
    const destinationOf = ({ span, description }: Stop): Destination => ({
      location: log.locationOf(span, [cursor.document]),
      label: log.nameOfFile(fileIdAt(log.index.files, span.start)),
      description,
    });
    return typeof stops === 'string' ? { message: stops } : { destinations: stops.map(destinationOf) };
  }
  return answers.inSlices(params.uri, respond, token);
}

export async function referencesAcross(
  answers: Answers,
  params: CursorParams,
  token: CancellationToken,
): Promise<Location[]> {
  function* respond(log: AnalysedCase): Work<Location[]> {
    const cursor = hasAuditEvents(log) && answers.cursorIn(log, params);
    if (!cursor) return [];
    return (yield* recordsOfRequest(log, cursor.offset)).map((span) => log.locationOf(span, [cursor.document]));
  }
  return (await answers.inSlices(params.uri, respond, token)) ?? [];
}
