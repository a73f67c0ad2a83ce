// Answers the page's questions from a snapshot, as the language server does from a log.
import { finish } from '../../../common/work';
import type { Answer, IncidentDetail, Offset, Query, TraceDetail, Waterfall } from '../../../protocol/overview';
import { browse } from '../browse';
import { periodOf } from '../periods';
import { traceItem } from '../trace-table';
import { heldSource } from './held-source';
import type { Snapshot } from './snapshot';

const LEFT_OUT = 'Its lines were left out to keep this report small.';
const NO_BARS: Waterfall = { start: '', lengthMs: 0, bars: [], omitted: 0 };

export function answererOf(snapshot: Snapshot): (query: Query) => Answer | null {
  const source = heldSource(snapshot);
  const requests = new Map(snapshot.requestDetails);

  function detailAt(place: Offset): TraceDetail {
    const { traces } = source;
    const row = snapshot.traces.rows.findIndex(([held]) => held === place);
    const item = row < 0 ? undefined : traceItem(traces, row);
    const quote = snapshot.quotes.find((held) => held.place === place);
    return {
      place,
      title: item?.title ?? 'Evidence',
      duration: item?.duration ?? '',
      client: { value: '', label: item?.client ?? '' },
      period: item && periodOf(traces.timeMs[row], traces.timeMs[row] + traces.totalMs[row]),
      facts: [],
      shares: [],
      remarks: quote ? [] : [LEFT_OUT],
      waterfall: { ...NO_BARS, start: item?.start ?? '' },
      evidence: quote ? [quote] : [],
      incidents: [],
    };
  }

  function incidentOf(key: string): IncidentDetail {
    const held = snapshot.incidents.find(({ link }) => link.key === key);
    return {
      ...(held?.link ?? { key, severity: 'info', title: 'Incident', when: '', place: 0 }),
      period: periodOf(held?.startMs ?? NaN, held?.endMs ?? NaN),
      checks: held?.checks ?? [],
      effects: [],
      moreEffects: 0,
      summary: [LEFT_OUT],
      evidence: [],
      victims: [],
      waterfall: NO_BARS,
    };
  }

  return (query) => {
    switch (query.topic) {
      case 'headline':
        return snapshot.headline;
      case 'trace':
        return requests.get(query.place) ?? detailAt(query.place);
      case 'incident':
        return snapshot.incidentDetails.find(({ key }) => key === query.key) ?? incidentOf(query.key);
      default:
        return finish(browse(source, query));
    }
  };
}
