// A snapshot as a source of the overview. This runs in the report's page.
import { allRows } from '../../../common/rows';
import { eachRow } from '../../../common/work';
import { CATEGORY_LABELS } from '../../../formats/klog/traces/catalogue';
import { DAY_MS } from '../../../model/time';
import { CATEGORIES } from '../../../model/trace';
import { FACETS } from '../../../protocol/facets';
import type { OverviewSource, TraceSource, Traffic } from '../source';
import type { HeldSums, Measure, Snapshot } from './snapshot';

export function heldSource(snapshot: Snapshot): OverviewSource {
  const { period, dates, incidents, events, traffic } = snapshot;
  return {
    period,
    stampOf: (timeMs) => (dates[Math.floor(timeMs / DAY_MS)] ?? '') + new Date(timeMs).toISOString().slice(11, -1),
    traces: tracesOf(snapshot),
    incidents: incidents.map((held) => ({
      ...held,
      severity: held.link.severity,
      startMs: held.startMs ?? NaN,
      endMs: held.endMs ?? NaN,
    })),
    linkOf: (at) => incidents[at].link,
    checksOf: (at) => incidents[at].checks,
    events: events.series.map(({ lane, name, rows }) => ({
      lane,
      name,
      rows: allRows(rows.length),
      timeMs: columnOf(rows, 0),
      counts: columnOf(rows, 1),
      severityOf: (row) => rows[row][2],
      describe: (row) => ({ label: events.labels[rows[row][3]], place: rows[row][4] }),
    })),
    traffic: traffic && trafficOf(traffic),
  };
}

function columnOf<At extends number>(rows: Record<At, Measure>[], at: At): number[] {
  return rows.map((row) => row[at] ?? NaN);
}

function tracesOf({ traces: { names, culprits, rows }, incidents, requestDetails }: Snapshot): TraceSource {
  const details = new Map(requestDetails);
  const textOf = (row: number): string => {
    const [place, , , , category, ids, , duration, title] = rows[row];
    const lines = details.get(place)?.evidence.map(({ text }) => text) ?? [];
    return [title, duration, CATEGORY_LABELS[CATEGORIES[category]], ...ids.map((id) => names[id]), ...lines]
      .join('\n')
      .toLowerCase();
  };
  return {
    listed: allRows(rows.length),
    length: rows.length,
    culprits,
    place: columnOf(rows, 0),
    timeMs: columnOf(rows, 1),
    totalMs: columnOf(rows, 2),
    role: columnOf(rows, 3),
    category: columnOf(rows, 4),
    labelsOf: (facet) => ({
      size: names.length,
      nameOf: (id) => names[id],
      idOf: (row) => rows[row][5][FACETS.indexOf(facet)],
    }),
    *titlesOf() {
      const ids = new Map<string, number>();
      yield* eachRow(rows.length, (row) => ids.set(rows[row][8], row));
      return { size: rows.length, nameOf: (id) => rows[id][8], idOf: (row) => ids.get(rows[row][8]) ?? row };
    },
    wordsOf: (row) => ({ start: rows[row][6], duration: rows[row][7], title: rows[row][8] }),
    caughtBy: (key) => incidents.find(({ link }) => link.key === key)?.caught ?? [],
    *findText(text, among) {
      const [words, found] = [text.toLowerCase().split(/\s+/), new Uint8Array(rows.length)];
      yield* eachRow(among.length, (at) => {
        const whole = textOf(among[at]);
        found[among[at]] = Number(words.every((word) => whole.includes(word)));
      });
      return found;
    },
  };
}

function trafficOf({
  isPartial,
  servers,
  shapes,
  forLanes,
  forTable,
  examples,
}: NonNullable<Snapshot['traffic']>): Traffic {
  const unpacked = ({ originMs, stepMs, sums }: HeldSums): Traffic['forTable'] => ({
    stepMs,
    sums: { ...sums, length: sums.second.length, second: sums.second.map((step) => originMs + step * stepMs) },
  });
  return {
    isPartial,
    servers,
    shapes,
    forLanes: unpacked(forLanes),
    forTable: unpacked(forTable),
    examples: {
      listed: allRows(examples.length),
      timeMs: columnOf(examples, 0),
      totalMs: columnOf(examples, 1),
      shape: columnOf(examples, 3),
      serverOf: (row) => examples[row][2],
      offsetOf: (row) => examples[row][4],
    },
  };
}
