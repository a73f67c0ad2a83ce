// The lanes of incidents, failing webhooks and other errors.
import { groupBy, selectRows } from '../../common/rows';
import { capitalize, countOf, printable } from '../../common/words';
import { eachRow, type Work } from '../../common/work';
import type { KindName } from '../../model/incident';
import type { Lane, Period } from '../../protocol/overview';
import { Buckets, COLUMNS, eventLane, laneOf } from './marks';
import { overlaps } from './periods';
import type { EventSeries, OverviewSource } from './source';
import { NAME_CHARS } from './totals';

const FEW_WEBHOOKS = 4;
const MAX_WEBHOOKS = 60;
/** Shared by the webhooks' lanes, so more lanes have fewer columns. */
const MAX_WEBHOOK_MARKS = 750;
const MAX_INCIDENT_MARKS = 360;
/** Every other kind of incident gets a lane when the period has one. */
const KINDS_WITH_OWN_LANES = new Set<KindName>(['storage-stall', 'webhook-outage', 'restart']);

export function* lanesOf(source: OverviewSource, period: Period, showsAllWebhooks: boolean): Work<Lane[]> {
  const failing = yield* failingWebhooks(source, period);
  const most = showsAllWebhooks ? MAX_WEBHOOKS : FEW_WEBHOOKS;
  const named = failing.slice(0, failing.length > most + 1 ? most : undefined);
  const others = failing.slice(named.length);
  const columns = Math.min(COLUMNS, Math.floor(MAX_WEBHOOK_MARKS / named.length));

  const { incidents } = source;
  const inView = yield* selectRows(incidents.length, (at) =>
    overlaps(period, incidents[at].startMs, endOf(incidents[at])),
  );
  const byKind = yield* groupBy(inView, (at) => incidents[at].kind);
  const ofKind = (kind: KindName, most: number, name: Pick<Lane, 'kind' | 'label'>): Work<Lane> =>
    incidentLane(source, byKind.get(kind) ?? [], new Buckets(period, most), name);
  const further = [...byKind.keys()].filter((kind) => !KINDS_WITH_OWN_LANES.has(kind));

  const lanes = [yield* ofKind('storage-stall', COLUMNS, { kind: 'stalls', label: 'Storage stalls' })];
  for (const kind of further) {
    const most = Math.min(COLUMNS, Math.floor(MAX_INCIDENT_MARKS / further.length));
    lanes.push(yield* ofKind(kind, most, { kind: 'incidents', label: labelOfKind(kind) }));
  }
  for (const webhook of named)
    lanes.push(
      yield* eventLane({ kind: 'webhook', label: printable(webhook.name, NAME_CHARS) }, [webhook], period, columns),
    );
  if (others.length > 0)
    lanes.push(
      yield* eventLane(
        { kind: 'other-webhooks', label: countOf(others.length, 'other webhook') },
        others,
        period,
        COLUMNS,
      ),
    );
  const errors = source.events.filter(({ lane }) => lane === 'errors');
  lanes.push(
    yield* eventLane({ kind: 'errors', label: 'Other errors' }, errors, period, COLUMNS),
    yield* ofKind('restart', COLUMNS, { kind: 'restarts', label: 'Restarts' }),
  );
  return lanes;
}

function labelOfKind(kind: string): string {
  return capitalize(kind.replaceAll('-', ' ').replace('apiservice', 'APIService')).replace('Etcd', 'etcd');
}

function endOf({ startMs, endMs }: OverviewSource['incidents'][number]): number {
  return Number.isNaN(endMs) ? startMs : endMs;
}

function* incidentLane(
  source: OverviewSource,
  rows: number[],
  buckets: Buckets<number>,
  name: Pick<Lane, 'kind' | 'label'>,
): Work<Lane> {
  yield* eachRow(rows.length, (at) => {
    const incident = source.incidents[rows[at]];
    buckets.add(rows[at], incident.severity, incident.startMs, endOf(incident));
  });
  const marks = buckets.marks((at) => {
    const { title, place, key } = source.linkOf(at);
    return { label: title, place, incident: key };
  });
  return laneOf(name, marks);
}

/** Those that failed in the period. Those that rejected the most requests come first. */
function* failingWebhooks({ events }: OverviewSource, period: Period): Work<EventSeries[]> {
  const failing: { series: EventSeries; calls: number; closed: number }[] = [];
  for (const series of events.filter(({ lane }) => lane === 'webhook')) {
    const { rows, timeMs, counts } = series;
    const webhook = { series, calls: 0, closed: 0 };
    yield* eachRow(rows.length, (at) => {
      const row = rows[at];
      if (!overlaps(period, timeMs[row], timeMs[row])) return;
      webhook.calls += counts?.[row] ?? 1;
      if (series.severityOf(row) === 'error') webhook.closed += counts?.[row] ?? 1;
    });
    if (webhook.calls > 0) failing.push(webhook);
  }
  return failing.sort((a, b) => b.closed - a.closed || b.calls - a.calls).map(({ series }) => series);
}
