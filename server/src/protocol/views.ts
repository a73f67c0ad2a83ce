// A view is a read-only document made of a log's records. Its URI says all that is needed to make it again.
import { fileNameOf, segmentsOf } from './uris';
import type { ViewFilter } from './view-filter';

export const VIEW_SCHEME = 'apiserver-log-view';

export interface ViewSpec {
  /** A case's URI, or that of one of its documents for a view of that alone. */
  source: string;
  filter: ViewFilter;
}

export function viewUriOf(spec: ViewSpec): string {
  const name = `${fileNameOf(spec.source)} (${describeFilter(spec.filter)})`.replace(/[/\\]/g, '-').slice(0, 160);
  // The editor tells tabs of one name apart by their folders.
  const path = [...segmentsOf(spec.source).slice(0, -1), name].map(encodeURIComponent).join('/');
  // Base64url passes through every editor's URI normalisation unchanged.
  return `${VIEW_SCHEME}:/${path}?${Buffer.from(JSON.stringify(spec)).toString('base64url')}`;
}

/** Undefined for a URI that is not a view's. */
export function viewSpecOf(uri: string): ViewSpec | undefined {
  if (!uri.startsWith(`${VIEW_SCHEME}:`)) return undefined;
  return JSON.parse(Buffer.from(uri.slice(uri.indexOf('?') + 1), 'base64url').toString()) as ViewSpec;
}

function describeFilter(filter: ViewSpec['filter']): string {
  switch (filter.kind) {
    case 'readable':
      return 'readable';
    case 'without-routine':
      return 'without routine lines';
    case 'around':
      return `around line ${filter.line + 1}`;
    case 'incident':
      return filter.title;
    case 'client':
      return filter.client;
    case 'webhook':
      return filter.webhook;
    case 'time':
      return `${filter.from} to ${filter.to}`;
  }
}
