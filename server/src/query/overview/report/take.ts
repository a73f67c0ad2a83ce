// Chooses what an HTML report holds. Each part has a share of the size, and takes the most telling first.
import { filterRows, groupBy, lowestRows, orLast } from '../../../common/rows';
import { countOf, formatCount, listOf, printable } from '../../../common/words';
import { finish } from '../../../common/work';
import { DAY_MS } from '../../../model/time';
import { FACETS } from '../../../protocol/facets';
import type { Headline, Offset, Period, Statement, TraceDetail } from '../../../protocol/overview';
import type { AnalysedLog } from '../../../sources/analysed-log';
import { headlineOf } from '../headline';
import { incidentDetail } from '../incident-detail';
import { sourceOf } from '../log-source';
import { columnOf, COLUMNS } from '../marks';
import { overlaps } from '../periods';
import { evidenceAt } from '../places';
import { quoteOf } from '../quotes';
import { requestDetail } from '../request-detail';
import { selectTraces } from '../selection';
import type { OverviewSource, Traffic } from '../source';
import { bytesOf, inTurns, shrinkToFit, takeWhileFits } from './fit';
import type { HeldIncident, Snapshot } from './snapshot';
import { idIn, thinEvents, thinShapes, thinSums } from './thin';

/** Of the size. The details of requests get the rest. */
const SHARES = {
  headline: 0.06,
  traces: 0.2,
  incidents: 0.08,
  incidentDetails: 0.13,
  events: 0.07,
  quotes: 0.06,
  traffic: 0.15,
};
/** More than fit. */
const MOST_ROWS = 10_000;
const MOST_BARS = 60;
const MOST_DAYS = 1000;
/** For the notice on what is left out, the dates and the names of the fields. */
const RESERVE_BYTES = 40_000;

interface Options {
  name: string;
  bytes: number;
  /** Only this part of the case. */
  period?: Period;
  notices: string[];
}

export function takeSnapshot(log: AnalysedLog, { name, bytes, period: part, notices }: Options): Snapshot {
  const source = finish(sourceOf(log));
  const period = part ?? source.period;
  const timed = period ?? { fromMs: 0, toMs: 0 };
  const room = (share: keyof typeof SHARES): number => bytes * SHARES[share];

  const listed = finish(selectTraces(source.traces, { period: part }));
  const ranked = rankBySlowness(listed, source.traces, timed);
  const traces = shrinkToFit(room('traces'), ranked.length, (most) => holdTraces(source, ranked.slice(0, most)));
  const heldRows = new Map(traces.rows.map(([place], row) => [place, row]));
  const incidents = takeWhileFits(room('incidents'), source.incidents.keys(), (at) =>
    holdIncident(source, at, heldRows),
  );
  const events = shrinkToFit(room('events'), MOST_ROWS, (most) => thinEvents(source.events, timed, most));
  const traffic = source.traffic && holdTraffic(source.traffic, timed, room('traffic'));
  const headline = holdHeadline(finish(headlineOf(log)), notices, incidents, room('headline'));
  const keys = new Set([...headline.episodes.map(({ root }) => root.key), ...incidents.map(({ link }) => link.key)]);
  const incidentDetails = takeWhileFits(room('incidentDetails'), keys, (key) =>
    finish(incidentDetail(log, key, MOST_BARS)),
  );

  const cited = [...headline.verdict, ...headline.notices].flatMap(({ place }) => place ?? []);
  const eventPlaces = inTurns(events.series.map(({ rows }) => rows.map(([, , , , place]) => place)));
  const quotes = takeWhileFits(room('quotes'), new Set([...cited, ...eventPlaces]), (place) => {
    const evidence = evidenceAt(log.index, place);
    return evidence ? quoteOf(log, evidence) : null;
  });
  const snapshot: Snapshot = {
    name: printable(name, 300),
    headline: { ...headline, period, focus: part ? undefined : headline.focus, traces: traces.rows.length },
    period,
    dates: datesOf(source, timed),
    traces,
    incidents,
    events,
    traffic: traffic?.held,
    incidentDetails,
    requestDetails: [],
    quotes,
  };

  const ofIncidents = incidentDetails.map(({ waterfall, evidence, victims }) =>
    inTurns([
      waterfall.bars.flatMap(({ place }) => place ?? []),
      [...evidence, ...victims].filter(({ request }) => request).map(({ place }) => place),
    ]),
  );
  const examples = traffic?.held.examples.map(([, , , , place]) => place) ?? [];
  const slowest = ranked.slice(0, traces.rows.length).map((row) => source.traces.place[row]);
  const wanted = inTurns([cited, slowest, inTurns(ofIncidents), examples]);
  let notRequests = 0;
  snapshot.requestDetails = takeWhileFits(
    bytes - RESERVE_BYTES - bytesOf(snapshot),
    wanted,
    (place): [Offset, TraceDetail] | null => {
      const detail = finish(requestDetail(log, place));
      notRequests += Number(detail === null);
      return detail && [place, detail];
    },
  );

  const lacking = (held: number, all: number, noun: string, rest = ''): string | false =>
    held < all && `${formatCount(all - held)} of ${countOf(all, noun)}${rest}`;
  const lanes = new Set(source.events.map(({ lane, name }) => `${lane} ${name}`)).size;
  const leftOut = [
    lacking(
      traces.rows.length,
      listed.length,
      'trace',
      ' (the timeline, the table of traces and their counts have only the rest: the slowest overall and at each time)',
    ),
    lacking(incidents.length, source.incidents.length, 'incident', ' (the least serious)'),
    incidentDetails.length < incidents.length &&
      `the details of ${countOf(incidents.length - incidentDetails.length, 'incident')}`,
    snapshot.requestDetails.length + notRequests < wanted.length &&
      `the steps and lines of all but ${countOf(snapshot.requestDetails.length, 'request')}`,
    lacking(events.series.length, lanes, 'lane'),
    events.series.some(({ rows }) => rows.some(([, count]) => count > 1)) &&
      'the exact times of events that lie close together',
    quotes.length < eventPlaces.length && 'the lines of some events',
    ...(traffic?.leftOut ?? []),
  ].filter((words) => words !== false);
  const words = leftOut.length > 0 ? `To stay small, this report leaves out ${listOf(leftOut)}.` : '';
  snapshot.headline.notices = [
    ...headline.notices,
    notice(`${words} This file quotes only the evidence from the logs, and cuts long records short.`.trim()),
  ];
  return snapshot;
}

function notice(text: string, severity: Statement['severity'] = 'info'): Statement {
  return { text: printable(text, 2000), severity };
}

/** The slowest of all take turns with the slowest at each time, so that no stretch of the timeline looks quiet. */
function rankBySlowness(
  rows: Uint32Array,
  { timeMs, totalMs }: Record<'timeMs' | 'totalMs', ArrayLike<number>>,
  period: Period,
): number[] {
  const slowestOf = (among: ArrayLike<number>, most: number): number[] =>
    finish(lowestRows(among, most, (row) => orLast(-totalMs[row])));
  const columns = Array.from({ length: COLUMNS }, (): number[] => []);
  for (const row of rows) columns[columnOf(period, COLUMNS, timeMs[row])].push(row);
  const byTime = inTurns(columns.map((column) => slowestOf(column, Math.ceil(MOST_ROWS / COLUMNS))));
  return inTurns([slowestOf(rows, MOST_ROWS), byTime]);
}

function holdTraces({ traces }: OverviewSource, rows: number[]): Snapshot['traces'] {
  const { place, timeMs, totalMs, role, category } = traces;
  const facets = FACETS.map((facet) => traces.labelsOf(facet));
  const names = new Map<string, number>();
  const held = rows
    .toSorted((a, b) => a - b)
    .map((row): Snapshot['traces']['rows'][number] => {
      const { start, duration, title } = traces.wordsOf(row);
      const ids = facets.map(({ nameOf, idOf }) => idIn(names, nameOf(idOf(row))));
      return [
        place[row],
        timeMs[row],
        Math.round(totalMs[row] * 1000) / 1000,
        role[row],
        category[row],
        ids,
        start,
        duration,
        title,
      ];
    });
  return { names: [...names.keys()], culprits: traces.culprits, rows: held };
}

function holdIncident(source: OverviewSource, at: number, heldRows: Map<Offset, number>): HeldIncident {
  const { kind, startMs, endMs } = source.incidents[at];
  const link = source.linkOf(at);
  const caught = source.traces.caughtBy(link.key).flatMap((row) => heldRows.get(source.traces.place[row]) ?? []);
  return { kind, startMs, endMs, link, checks: source.checksOf(at), caught: [...new Set(caught)] };
}

function holdHeadline(headline: Headline, notices: string[], incidents: HeldIncident[], bytes: number): Headline {
  const keys = new Set(incidents.map(({ link }) => link.key));
  return shrinkToFit(bytes, 500, (most) => ({
    ...headline,
    episodes: headline.episodes.slice(0, most),
    moreEpisodes: headline.moreEpisodes + Math.max(0, headline.episodes.length - most),
    verdict: headline.verdict.slice(0, most),
    notices: [...notices.map((text) => notice(text, 'warning')), ...headline.notices].slice(0, most),
    incidents: headline.incidents.filter(({ value }) => keys.has(value)).slice(0, most),
    facets: Object.fromEntries(
      FACETS.map((facet) => [facet, headline.facets[facet].slice(0, most)]),
    ) as Headline['facets'],
  }));
}

function holdTraffic(
  traffic: Traffic,
  period: Period,
  bytes: number,
): { held: NonNullable<Snapshot['traffic']>; leftOut: (string | false)[] } {
  const { examples } = traffic;
  const { timeMs, totalMs, shape, listed } = examples;
  const inPeriod = finish(
    filterRows(listed, (row) => overlaps(period, timeMs[row], timeMs[row] + (totalMs[row] || 0))),
  );
  const failed = inPeriod.filter((row) => traffic.shapes[shape[row]].code >= 429);
  // A row of the top table opens the slowest of its sort.
  const bySort = finish(groupBy(inPeriod, (row) => shape[row]));
  const ofSorts = Uint32Array.from(bySort.values(), (rows) =>
    rows.reduce((best, row) => (totalMs[row] > totalMs[best] ? row : best)),
  );
  const ranked = inTurns([ofSorts, inPeriod, failed].map((rows) => rankBySlowness(rows, examples, period)));
  let merged = 0;
  const held = shrinkToFit(bytes, MOST_ROWS, (most) => {
    const thin = thinShapes(traffic, Math.floor(most / 20));
    merged = thin.merged;
    return {
      isPartial: traffic.isPartial,
      servers:
        most === 0 ? [] : traffic.servers.map(({ node, isCounted, hasLatency }) => ({ node, isCounted, hasLatency })),
      shapes: thin.shapes,
      forLanes: thinSums(traffic.forLanes, thin.forLanes, period, most),
      forTable: thinSums(traffic.forTable, thin.forTable, period, most),
      examples: ranked
        .slice(0, most / 10)
        .map((row): [number, number, number, number, Offset] => [
          timeMs[row],
          Math.round(totalMs[row] * 10) / 10,
          examples.serverOf(row),
          thin.forTable[shape[row]],
          examples.offsetOf(row),
        ]),
    };
  });
  const { stepMs, sums } = held.forTable;
  const steps = stepMs > traffic.forTable.stepMs && `the counts of requests in steps finer than ${stepMs / 1000} s`;
  return {
    held,
    leftOut: [
      sums.count.length === 0 ? 'the counts of requests' : steps,
      merged > 0 && `the names of the ${formatCount(merged)} rarest sorts of request, which count as “(others)”`,
    ],
  };
}

function datesOf(source: OverviewSource, { fromMs, toMs }: Period): Snapshot['dates'] {
  const firstDay = Math.floor(fromMs / DAY_MS) - 1;
  const days = Array.from(
    { length: Math.min(MOST_DAYS, Math.floor(toMs / DAY_MS) - firstDay + 2) },
    (_, at) => firstDay + at,
  );
  return Object.fromEntries(days.map((day) => [day, source.stampOf(day * DAY_MS).slice(0, -'00:00:00.000'.length)]));
}
