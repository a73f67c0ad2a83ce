import type { Case } from '../case/case';
import { evidenceCount, evidenceOf, keyOf, offsetOf, offsetOfIncident } from '../case/evidence';
import type { Diagnosis } from '../diagnosis/diagnose';
import type { Judgement } from '../diagnosis/gate/judge';
import { describeGate, gateFacts, gateText } from '../export/gate';
import { incidentFacts, toJson } from '../export/json';
import { incidentSection } from '../export/outline';
import { incidentText, noticesText, verdictText } from '../export/text';
import type { Incident } from '../model/incident';
import type { Period } from '../protocol/overview';
import { overlaps } from '../query/overview/periods';
import { applyGate, gateOf } from './gate';
import { Output, warn } from './output';
import type { ReportOptions } from './report';

export interface FollowOptions extends ReportOptions {
  /** How long after its last record an incident counts as over, in milliseconds. */
  lateness: number;
}

/** Prints the incidents of one growing log, each once it is over. */
export class IncidentPrinter {
  private readonly output = new Output();
  /** By key: how much evidence an incident had, since when, and how much of it was printed. */
  private readonly seen = new Map<string, { count: number; sinceMs: number; printedCount: number }>();
  /** When each printed incident was, by its kind, its subject and the place of its first evidence. */
  private readonly printed = new Map<string, Period>();
  /** The incidents of this diagnosis that are not printed as they stand. */
  private open: { diagnosis: Diagnosis; incidents: Incident[] } | undefined;
  private readonly saidNotices = new Set<string>();
  /** The first line that was not understood, and how many records the log had when that was first seen. */
  private doubtfulLine: { offset: number | undefined; records: number } | undefined;
  private judgement: Judgement | undefined;

  constructor(
    private readonly path: string,
    private readonly options: FollowOptions,
  ) {}

  /** An incident is over once the log's clock, or on a quiet log the real one, has gone past it by the lateness. */
  printClosed(diagnosis: Diagnosis, isLastCall = false): void {
    const { lateness } = this.options;
    const nowMs = performance.now();
    const closed: { incident: Incident; isAgain: boolean }[] = [];
    const { theCase } = diagnosis;
    const incidents = this.open?.diagnosis === diagnosis ? this.open.incidents : diagnosis.incidents;
    this.open = { diagnosis, incidents: [] };
    for (const incident of incidents) {
      const key = keyOf(theCase.index, incident);
      const count = evidenceCount(incident);
      const state = this.seen.get(key) ?? { count, sinceMs: nowMs, printedCount: 0 };
      this.seen.set(key, state);
      if (state.count !== count) Object.assign(state, { count, sinceMs: nowMs });
      const isOver = isLastCall || theCase.lastMs - incident.endMs >= lateness || nowMs - state.sinceMs >= lateness;
      if (!isOver) this.open.incidents.push(incident);
      if (!isOver || state.printedCount === count) continue;
      closed.push({ incident, isAgain: state.printedCount > 0 || this.grewFromPrinted(theCase, incident) });
      state.printedCount = count;
    }
    closed.sort((a, b) => a.incident.endMs - b.incident.endMs);
    for (const { incident, isAgain } of closed) {
      const { startMs: fromMs, endMs: toMs } = incident;
      this.printed.set(markOf(incident, offsetOfIncident(theCase.index, incident)), { fromMs, toMs });
      if (this.options.format === 'json')
        this.output.add(`${toJson({ ...incidentFacts(diagnosis, incident), update: isAgain })}\n`);
      else
        this.output.add(
          `${isAgain ? '  Update:\n' : ''}${incidentText(incidentSection(theCase, incident), this.output.terminal)}\n`,
        );
    }
    if (isLastCall) this.judgement = applyGate(diagnosis, gateOf(this.options));
    this.sayNotices(diagnosis, isLastCall);
    void this.output.flush();
  }

  async finish(diagnosis: Diagnosis): Promise<void> {
    this.printClosed(diagnosis, true);
    const { judgement, output } = this;
    const { theCase } = diagnosis;
    const verdict = diagnosis.verdict.map((sentence) => sentence.text);
    await this.output.writeAll([
      this.options.format === 'json'
        ? `${toJson({ verdict, gate: judgement && gateFacts(theCase, judgement) })}\n`
        : verdictText(diagnosis, output.terminal).slice(1) +
          noticesText(diagnosis, output.terminal) +
          (judgement ? gateText(describeGate(theCase, judgement, 'all'), output.terminal) : ''),
    ]);
  }

  /** A request is logged when it ends, so a long one can move the start of a stall, and with that its key. */
  private grewFromPrinted({ index }: Case, incident: Incident): boolean {
    return evidenceOf(index, incident.evidence, Infinity).some((evidence) => {
      const earlier = this.printed.get(markOf(incident, offsetOf(index, evidence)));
      return earlier && overlaps(earlier, incident.startMs, incident.endMs);
    });
  }

  /** A block that is half written is not cut off yet, and half a line is understood once the rest of it comes. */
  private sayNotices({ notices, theCase }: Diagnosis, isLastCall: boolean): void {
    for (const { code, message, at } of notices) {
      if (code === 'blocks-cut-off' || this.saidNotices.has(code)) continue;
      if (code === 'text-not-understood' && !isLastCall) {
        const { records } = theCase.counts;
        if (!this.doubtfulLine || this.doubtfulLine.offset !== at?.offset)
          this.doubtfulLine = { offset: at?.offset, records };
        if (records <= this.doubtfulLine.records) continue;
      }
      warn(this.path, message);
      this.saidNotices.add(code);
    }
  }
}

function markOf({ kind, subject }: Incident, offset: number): string {
  return `${kind}@${offset}/${subject ?? ''}`;
}
