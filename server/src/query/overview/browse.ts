// The answers that follow the zoom and the filters. They need no log, so they also run in an HTML report's page.
import type { Work } from '../../common/work';
import type { Answer, Query } from '../../protocol/overview';
import type { OverviewSource } from './source';
import { timelineOf } from './timeline';
import { topTable } from './top';
import { traceTable } from './trace-table';

export function* browse(source: OverviewSource, query: Query<'timeline' | 'traces' | 'top'>): Work<Answer | null> {
  switch (query.topic) {
    case 'timeline':
      return yield* timelineOf(source, query.filter, query.showsAllWebhooks);
    case 'traces':
      return yield* traceTable(source.traces, query.filter, query.sort, query.start);
    case 'top':
      return source.traffic ? yield* topTable(source.traffic, query.period, query) : null;
  }
}
