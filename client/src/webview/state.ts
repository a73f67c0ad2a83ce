// What the user has chosen, and the answers that go with it.
import type {
  Answer,
  Headline,
  IncidentDetail,
  Period,
  Offset,
  Sort,
  TopChoice,
  TraceDetail,
  TraceFilter,
} from '../../../server/src/protocol/overview';
import type { PanelStatus } from '../shared/panel-messages';

export type Selection = { topic: 'trace'; place: Offset; caveat?: string } | { topic: 'incident'; key: string };

export interface Choices {
  filter: TraceFilter;
  /** The title of `filter.incident`, which need not be among those that the list offers. */
  incidentTitle?: string;
  sort: Sort;
  topChoice: TopChoice;
  traceStart: number;
  showsAllWebhooks: boolean;
  /** The episodes, lists and notes that the user has opened or closed. */
  unfolded: Partial<Record<string, boolean>>;
  selection?: Selection;
}

export interface State extends Choices {
  name: string;
  status: PanelStatus;
  isBusy: boolean;
  headline?: Headline;
  timeline?: Answer<'timeline'>;
  traces?: Answer<'traces'>;
  top?: Answer<'top'>;
  detail?: TraceDetail | IncidentDetail;
}

export const FIRST_CHOICES: Choices = {
  filter: {},
  incidentTitle: undefined,
  sort: { column: 'duration', isDescending: true },
  topChoice: { keys: ['user', 'verb', 'resource', 'code'], order: 'totalMs', start: 0 },
  traceStart: 0,
  showsAllWebhooks: false,
  unfolded: {},
  selection: undefined,
};

export function isIncident(detail: State['detail']): detail is IncidentDetail {
  return detail !== undefined && 'key' in detail;
}

/** The period apart, which the timeline owns. */
export function hasFilters(filter: TraceFilter): boolean {
  return Object.entries(filter).some(([name, value]) => name !== 'period' && value !== undefined);
}

export function widened({ fromMs, toMs }: Period, marginMs: number): Period {
  return { fromMs: fromMs - marginMs, toMs: toMs + marginMs };
}
