// What the extension and the server say to each other beyond LSP. Any other client gets by without these.
import { type Location, NotificationType, type Position, RequestType } from 'vscode-languageserver-protocol';
import type { Refusal } from './refusal';
import type { Health } from './overview';
import type { ViewSpec } from './views';

export const LANGUAGE_ID = 'apiserver-log';

export interface InitializationOptions {
  /** The client understands the messages in this file. */
  isOwnClient?: boolean;
}

/** `uri` can be that of a case, or of any document that shows part of it. */
export interface LogParams {
  uri: string;
}

export interface CursorParams extends LogParams {
  position: Position;
}

export type LogStatus =
  /** `percent` of the text is read. It is sent only for work that lasts. */
  | { uri: string; state: 'analysing'; percent?: number }
  | { uri: string; state: 'cancelled' | 'closed' }
  | { uri: string; state: 'failed'; message: string; isServerDown?: boolean }
  | {
      uri: string;
      state: 'ready';
      /** It grew, and everything known of it before still holds. */
      isAppend: boolean;
      refusal?: Refusal;
      health: Health;
      headline: string;
      headlineMarkdown: string;
      traces: number;
      /** Set if slow requests would have left no trace, and the logs could otherwise pass for healthy. */
      mayLackTraces: boolean;
      episodes: { harmful: number; minor: number };
      /** Something was added to the case's files, and it has not been read yet. */
      isOutOfDate?: boolean;
      verdictMarkdown: string[];
      /** The URIs of the case's files that an editor can open. */
      files: string[];
    };

/** Server to client, whenever a log's analysis starts, ends or is brought up to date. */
export const StatusNotification = new NotificationType<LogStatus>('apiserverLog/status');

/** Client to server: stream this file from disk and follow it, since the editor will not hand it over. Or: read this case anew. */
export const OpenFileNotification = new NotificationType<LogParams>('apiserverLog/openFile');
export const CloseFileNotification = new NotificationType<LogParams>('apiserverLog/closeFile');

/** Client to server: stop the analysis where it is. `OpenFileNotification` goes on with it. */
export const CancelNotification = new NotificationType<LogParams>('apiserverLog/cancel');

export type TraceTarget = 'next' | 'previous' | 'slowest' | 'next-in-incident';

/** Client to server: the header of the trace to jump to, or why there is none. */
export const FindTraceRequest = new RequestType<
  CursorParams & { target: TraceTarget },
  Location | { message: string } | null,
  void
>('apiserverLog/findTrace');

/** Client to server: the first lines of the folds of one kind. */
export const FoldLinesRequest = new RequestType<LogParams & { kind: 'traces' | 'routine' }, number[] | null, void>(
  'apiserverLog/foldLines',
);

/** Client to server: the places that an incident rests on. */
export const EvidenceRequest = new RequestType<LogParams & { incident: string }, Location[] | null, void>(
  'apiserverLog/evidence',
);

/** Client to server: Markdown for a bug report. `name` heads the report. Null for a file that gives no result, and where there is no trace at the cursor. */
export const ReportMarkdownRequest = new RequestType<LogParams & { name?: string }, string | null, void>(
  'apiserverLog/reportMarkdown',
);
export const TraceMarkdownRequest = new RequestType<CursorParams, string | null, void>('apiserverLog/traceMarkdown');

/** Client to server: what is wrong with a time range, if anything. */
export const CheckPeriodRequest = new RequestType<LogParams & { from: string; to: string }, string | null, void>(
  'apiserverLog/checkPeriod',
);

export interface ViewChoice {
  label: string;
  description: string;
  filter: ViewSpec['filter'];
}

/** Client to server: what a view of this log can be narrowed to. */
export const ViewChoicesRequest = new RequestType<
  LogParams & { kind: 'incident' | 'client' | 'webhook' },
  ViewChoice[] | null,
  void
>('apiserverLog/viewChoices');

/** The command behind an incident's CodeLens. Its arguments are the document's URI, the lens's position and the incident's key. */
export const SHOW_EVIDENCE_COMMAND = 'apiserverLog.showEvidence';
