// What the page and the extension say to each other.
import type { Refusal } from '../../../server/src/protocol/refusal';
import type { Answer, Offset, Period, Query } from '../../../server/src/protocol/overview';
import type { ViewFilter } from '../../../server/src/protocol/view-filter';

export type PanelStatus =
  | { state: 'analysing'; percent?: number }
  | { state: 'ready'; refusal?: Refusal }
  | { state: 'cancelled' | 'closed' }
  /** `isQuestion`: the log is analysed, and it was one of the page's questions that failed. */
  | { state: 'failed'; message: string; isQuestion?: boolean };

/** The filtered views that the page can open. */
export type PanelView = Exclude<ViewFilter, { kind: 'readable' | 'around' }>;

export type FromPanel =
  | { type: 'loaded' | 'copy-report' | 'cancel' | 'retry' }
  /** It cancels the last question on the same channel. */
  | { type: 'ask'; id: number; channel: string; query: Query }
  | { type: 'reveal' | 'copy-trace'; place: Offset }
  | { type: 'open-view'; view: PanelView };

/** What the page leaves with the editor, which hands it back when the window has reloaded. */
export interface SavedPanel {
  log: string;
  zoom?: Period;
}

export type ToPanel =
  | { type: 'save'; saved: SavedPanel }
  | { type: 'name'; name: string }
  | { type: 'status'; status: PanelStatus; wasReplaced: boolean }
  | { type: 'answer'; id: number; answer: Answer | null; error?: string }
  /** The editor's cursor has come to rest in this trace. */
  | { type: 'cursor'; place: Offset };
