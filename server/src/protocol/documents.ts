// Between a case and the documents that show it: its files, the parts of those, and views.
import { type Location, type Position, RequestType } from 'vscode-languageserver-protocol';
import type { CursorParams, LogParams } from './messages';
import type { Offset } from './overview';

export interface PlaceParams extends LogParams {
  place: Offset;
  /** The documents to use if one of them shows the place, the best first. */
  preferred: string[];
}

/**
 * Client to server: the words to select for a place in a case, and where their record begins. Null if the case's files
 * have changed since, so that the place means nothing.
 */
export const PlaceRequest = new RequestType<PlaceParams, (Location & { recordStart: Position }) | null, void>(
  'apiserverLog/place',
);

/** Client to server: the place in its case of the trace under a cursor. */
export const TraceAtRequest = new RequestType<CursorParams, Offset | null, void>('apiserverLog/traceAt');

/** Client to server: the record under a cursor, in the document `into` or else in the file that it came from. */
export const SameRecordRequest = new RequestType<CursorParams & { into?: string }, Location | null, void>(
  'apiserverLog/sameRecord',
);

export interface DocumentContent {
  text: string;
  /** For each line of a view, the line of its file that it came from. -1 for a line that the view added. */
  sourceLines?: number[];
}

/** Client to server: the text of a view or of a member. */
export const ContentRequest = new RequestType<LogParams, DocumentContent | null, void>('apiserverLog/content');

export interface Layout {
  /** Records share a line, so only the readable view can fold them. */
  hasLostLineBreaks: boolean;
  /** Most of them do, so the log cannot be read as it stands. */
  isRunTogether: boolean;
  /** Of the trace blocks on several lines. One that runs backwards, or through other records, folds only there too. */
  foldable: number;
  unfoldable: number;
}

/** Client to server: how well an open document reads as it stands. */
export const LayoutRequest = new RequestType<LogParams, Layout | null, void>('apiserverLog/layout');
