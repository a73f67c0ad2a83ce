import { formatDuration } from '../common/words';
import type { Diagnosis } from '../diagnosis/diagnose';
import { type EpisodeEvent, EpisodeTracker } from '../diagnosis/episode-tracker';
import type { Judgement } from '../diagnosis/gate/judge';
import { describeGate, gateFacts, gateText } from '../export/gate';
import { episodeFacts, incidentFacts, toJson } from '../export/json';
import { episodeSection } from '../export/outline';
import { headlineText, noticesText, rowsText, verdictText } from '../export/text';
import { applyGate, gateOf } from './gate';
import { Output, warn } from './output';
import type { ReportOptions } from './report';

export interface FollowOptions extends ReportOptions {
  /** How long an episode must be calm to count as over, in milliseconds. */
  lateness: number;
}

const MOST_CHECKS = 2;
/** The rest of an episode's rows were printed when it began. */
const CHANGING_ROWS = ['Effects', 'Harm', 'State'];

/** Counted over all parts of a rotated log. */
let episodeCount = 0;

/** Prints when the episodes of one growing log begin, worsen and end. */
export class EpisodePrinter {
  private readonly output = new Output();
  private readonly tracker: EpisodeTracker;
  private readonly saidNotices = new Set<string>();
  /** The first line that was not understood, and how many records the log had when that was first seen. */
  private doubtfulLine: { offset: number | undefined; records: number } | undefined;
  /** The log goes on in another file, so this one's silence ends no episode. */
  private isLeft = false;
  private judgement: Judgement | undefined;

  constructor(
    private readonly path: string,
    private readonly options: FollowOptions,
  ) {
    this.tracker = new EpisodeTracker(options.lateness, options.all === true, () => `episode-${++episodeCount}`);
  }

  printChanges(diagnosis: Diagnosis, isLastCall = false): void {
    this.isLeft ||= isLastCall;
    for (const event of this.tracker.eventsOf(diagnosis, this.isLeft ? NaN : performance.now()))
      this.output.add(
        `${this.options.format === 'json' ? toJson(eventFacts(diagnosis, event)) : this.eventText(diagnosis, event)}\n`,
      );
    if (isLastCall) this.judgement = applyGate(diagnosis, gateOf(this.options));
    this.sayNotices(diagnosis, isLastCall);
    void this.output.flush();
  }

  async finish(diagnosis: Diagnosis): Promise<void> {
    this.printChanges(diagnosis, true);
    const { terminal } = this.output;
    const { theCase, health, headline } = diagnosis;
    const { judgement } = this;
    const verdict = diagnosis.verdict.map((sentence) => sentence.text);
    await this.output.writeAll([
      this.options.format === 'json'
        ? `${toJson({ health, headline, verdict, gate: judgement && gateFacts(theCase, judgement) })}\n`
        : verdictText(diagnosis, terminal).slice(1) +
          noticesText(diagnosis, terminal) +
          (judgement ? gateText(describeGate(theCase, judgement, 'all'), terminal) : ''),
    ]);
  }

  private eventText({ theCase }: Diagnosis, change: EpisodeEvent): string {
    const { terminal } = this.output;
    const opening = (words: string): string => `[${change.id} ${words}] `;
    if (change.event === 'withdrawn')
      return `${terminal.paragraph(`${opening('withdrawn')}Later lines show that it was no fault of its own.`, 0)}\n`;
    const { event, update, episode, silentMs } = change;
    const { title, rows } = episodeSection(theCase, episode, this.options.all ? Infinity : MOST_CHECKS);
    const isWhole = !update || event === 'revised';
    // That one goes on is in the title, and is no news at the end of a growing log.
    const shown = rows.filter(
      ([label]) => (isWhole || CHANGING_ROWS.includes(label)) && (label !== 'State' || episode.state === 'over'),
    );
    if (silentMs !== undefined) shown.push(['State', `Nothing more of it has come for ${formatDuration(silentMs)}.`]);
    const words = silentMs !== undefined ? 'went quiet' : update && event === 'began' ? 'began again' : event;
    return `${headlineText(opening(words) + title, terminal)}\n${rowsText(shown, terminal, 2)}`;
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

/** The fields of its root cause stand beside the episode. */
function eventFacts(diagnosis: Diagnosis, change: EpisodeEvent): object {
  if (change.event === 'withdrawn') return { event: change.event, update: true, episode: { id: change.id } };
  const { event, update, id, episode } = change;
  return {
    event,
    update,
    episode: { ...episodeFacts(diagnosis, episode), id },
    ...incidentFacts(diagnosis, episode.root),
  };
}
