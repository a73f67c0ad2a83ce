// How a request about a document reaches its case, and how the answer comes back into documents.
import {
  type CancellationToken,
  type Location,
  LSPErrorCodes,
  type Range,
  ResponseError,
} from 'vscode-languageserver/node';
import type { Work } from '../common/work';
import type { CursorParams } from '../protocol/messages';
import type { AnalysedCase, CaseDocument } from '../sources/analysed-case';
import type { ParsedLog, TextPosition } from '../sources/analysed-log';
import type { OpenLogs } from './open-logs';

/** A document's cursor, as it stands in the case's text. */
export interface CaseCursor {
  log: AnalysedCase;
  document: CaseDocument;
  offset: number;
  position: TextPosition;
}

/** Every answer is from the text as it is now. It is null if that is not open, or its analysis was cancelled or has failed. */
export class Answers {
  constructor(readonly logs: OpenLogs) {}

  /** `document` is undefined if the case no longer has what `uri` shows. */
  async fromCase<Result>(
    uri: string,
    respond: (log: AnalysedCase, document?: CaseDocument) => Result,
  ): Promise<Result | null> {
    const log = await this.logs.caseOf(uri)?.source.analysis();
    return log ? respond(log, this.logs.documentOf(uri, log)) : null;
  }

  /** The same for an answer that takes long. */
  async inSlices<Result>(
    uri: string,
    respond: (log: AnalysedCase) => Work<Result>,
    token?: CancellationToken,
  ): Promise<Result | null> {
    return (await this.logs.caseOf(uri)?.source.workOn(respond, () => throwIfCancelled(token))) ?? null;
  }

  atCursor<Result>(params: CursorParams, respond: (cursor: CaseCursor) => Result): Promise<Result | null> {
    return this.fromCase(params.uri, (log) => {
      const cursor = this.cursorIn(log, params);
      return cursor ? respond(cursor) : null;
    });
  }

  cursorIn(log: AnalysedCase, { uri, position }: CursorParams): CaseCursor | undefined {
    const document = this.logs.documentOf(uri, log);
    const offset = document?.offsetAt(position);
    return document && offset !== undefined
      ? { log, document, offset, position: log.text.positionAt(offset) }
      : undefined;
  }

  /** From the document's own text, which needs no case. */
  async fromText<Result>(uri: string, respond: (log: ParsedLog) => Result): Promise<Result | null> {
    const log = await this.logs.parserOf(uri)?.analysis();
    return log ? respond(log) : null;
  }

  /** From the document's own text, and from its case if it has one. */
  async fromBoth<Result>(
    uri: string,
    respond: (log: ParsedLog, document?: CaseDocument) => Result,
  ): Promise<Result | null> {
    const document = (await this.fromCase(uri, (_, found) => found)) ?? undefined;
    return this.fromText(uri, (log) => respond(log, document));
  }
}

/** `range` is in the case's text. */
export function locationOf(log: AnalysedCase, { start, end }: Range, preferred: readonly CaseDocument[]): Location {
  return log.locationOf({ start: log.offsetAt(start), end: log.offsetAt(end) }, preferred);
}

export function throwIfCancelled(token: CancellationToken | undefined): void {
  if (token?.isCancellationRequested)
    throw new ResponseError(LSPErrorCodes.RequestCancelled, 'The request was cancelled.');
}
