import type { Finding, Notice, Severity } from '../model/finding';
import type { Incident, Sentence } from '../model/incident';
import { findCandidates } from './candidates';
import type { Chapter, Finder } from './chapters/chapter';
import type { Context } from './context';
import { keyOf } from './evidence';
import { Findings } from './findings';
import { ConversionOutages, UnavailableApiServices } from './incidents/extensions';
import { countBySeverity, mergeRanked, rank } from './incidents/rank';
import { RequestTimeouts } from './incidents/request-timeout';
import { Restarts } from './incidents/restart';
import { SlowResponses, SlowWebhooks } from './incidents/slow-requests';
import { StorageStalls } from './incidents/storage-stalls';
import { WebhookOutages } from './incidents/webhook-outages';
import type { Lull } from './index/lulls';
import { LooseEnds } from './loose-ends';
import { findNotices } from './notices';
import { writeVerdict } from './verdict';
import { finish, type Work } from './work';

/** Stalls are not among them: a gigabyte can have 100,000, too many to describe and rank again after each append. */
const INCIDENT_FINDERS: (new (context: Context) => Finder<Incident>)[] = [
  WebhookOutages,
  SlowWebhooks,
  ConversionOutages,
  UnavailableApiServices,
  Restarts,
  SlowResponses,
  RequestTimeouts,
];

/** What a log shows, for every front to present. It holds until the index changes or is summed up again. */
export interface Summary {
  context: Context;
  notices: Notice[];
  /** Most serious first, as are the incidents. */
  findings: Finding[];
  readonly incidents: Incident[];
  incidentCounts: Record<Severity, number>;
  /** In no order: all that can have changed since `lull` was the context's `settled`. */
  incidentsAfter(lull: Lull): Incident[];
  verdict: Sentence[];
}

/** What the chapters that were read so far show. */
export class RunningSummary {
  private readonly findings: Findings;
  private readonly stalls: StorageStalls;
  private readonly finders: Finder<Incident>[];
  private readonly looseEnds: LooseEnds;

  constructor(readonly context: Context) {
    this.findings = new Findings(context);
    this.stalls = new StorageStalls(context);
    this.finders = INCIDENT_FINDERS.map((Finder) => new Finder(context));
    this.looseEnds = new LooseEnds(context);
  }

  /** The context comes first, as all others ask it, and the loose ends last, as they are what no incident took. */
  *read(chapter: Chapter): Work<void> {
    for (const reader of [this.context, this.findings, this.stalls, ...this.finders, this.looseEnds])
      yield* reader.read(chapter);
  }

  *summary(): Work<Summary> {
    const { context, stalls } = this;
    const notices = findNotices(context);
    const findings = yield* this.findings.found();
    const found: Incident[][] = [];
    for (const finder of this.finders) found.push(yield* finder.found());
    const others = yield* rank(([] as Incident[]).concat(...found));
    const candidates = yield* findCandidates(context, stalls.totals, others, findings, this.looseEnds);
    const settled = yield* stalls.settled();
    const recent = yield* mergeRanked(others, yield* rank<Incident>(stalls.after(context.settled)));
    let incidents: Incident[] | undefined;
    return {
      context,
      notices,
      findings,
      // Only this takes longer as the log grows, and the status bar and the diagnostics do without it.
      get incidents() {
        return (incidents ??= finish(mergeRanked<Incident>(settled, recent)));
      },
      incidentCounts: countBySeverity(settled, recent),
      incidentsAfter: (lull) => others.concat(stalls.after(lull)),
      verdict: writeVerdict(context, candidates, notices),
    };
  }
}

export function findIncident({ incidents, context }: Summary, key: string): Incident | undefined {
  return incidents.find((incident) => key.startsWith(incident.kind) && keyOf(context.index, incident) === key);
}

/** The incidents that a trace belongs to, most serious first. */
export function incidentsOfTrace({ incidents, context }: Summary, row: number): Incident[] {
  const { timeMs, totalMs } = context.index.traces;
  const request = context.requestOf[row];
  const isApart = (incident: Incident): boolean =>
    incident.endMs + 1000 < timeMs[request] || incident.startMs > timeMs[request] + totalMs[request];
  return incidents.filter(
    (incident) => !isApart(incident) && (incident.traceRows.includes(row) || incident.traceRows.includes(request)),
  );
}
