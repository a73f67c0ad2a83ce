import type { Period, Offset, Query, TraceFilter } from '../../../server/src/protocol/overview';
import { ask, hasEditor, send } from './host';
import type { PanelStatus } from '../shared/panel-messages';
import { type Choices, FIRST_CHOICES, type Selection, type State } from './state';

const PARTS = ['headline', 'timeline', 'traces', 'top', 'detail'] as const;
type Part = (typeof PARTS)[number];

/** The log's clock has no finer digit than a millisecond. */
const MIN_PERIOD_MS = 10;
/** Every answer goes over the whole log, so following a large one as it grows gets only this share of the time. */
const MAX_FOLLOWING_SHARE = 0.1;
const MAX_REST_MS = 5000;

/** Holds the state, and asks again for each part of it whose question or whose log has changed. */
export class Store {
  state: State = { ...FIRST_CHOICES, name: '', status: { state: 'analysing' }, isBusy: false };
  /** Where the log had the page open. */
  firstPeriod: Period | undefined;
  private asked: Partial<Record<Part, string>> = {};
  private loads = 0;
  private hasChangedLog = false;
  private wasReplaced = false;
  private isFirstLook = true;
  private restUntilMs = 0;
  private restTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly render: (state: State) => void) {}

  useName(name: string): void {
    this.set({ name });
  }

  useStatus(status: PanelStatus, wasReplaced: boolean): void {
    this.wasReplaced ||= wasReplaced;
    this.hasChangedLog ||= status.state === 'ready';
    this.set({ status });
    // A busy log must not keep cancelling the questions about itself.
    if (this.loads === 0) this.catchUp();
  }

  choose(choices: Partial<Choices>): void {
    this.set(choices);
    void this.load();
  }

  filterBy(change: TraceFilter, more: Partial<Choices> = {}): void {
    this.choose({ filter: { ...this.state.filter, ...change }, traceStart: 0, ...more });
  }

  clearFilters(): void {
    this.choose({ filter: { period: this.state.filter.period }, traceStart: 0 });
  }

  /** Without a period, or with one that covers the log, to the whole log. */
  zoom(wanted?: Period): void {
    const whole = this.state.headline?.period;
    const isPart = wanted && whole && (wanted.fromMs > whole.fromMs || wanted.toMs < whole.toMs);
    const period = isPart ? { ...wanted, toMs: Math.max(wanted.toMs, wanted.fromMs + MIN_PERIOD_MS) } : undefined;
    this.filterBy({ period }, { topChoice: { ...this.state.topChoice, start: 0 } });
  }

  /** Also shows `place` in the editor. */
  select(selection: Selection | undefined, place?: Offset): void {
    if (selection || place === undefined || hasEditor()) this.choose({ selection });
    if (place !== undefined && (!selection || hasEditor())) this.reveal(place);
  }

  /** In the editor, or else under the page. */
  reveal(place: Offset): void {
    if (hasEditor()) send({ type: 'reveal', place });
    else this.choose({ selection: { topic: 'trace', place } });
  }

  selectTrace(place: Offset, caveat?: string): void {
    this.select({ topic: 'trace', place, caveat }, place);
  }

  selectIncident(key: string, place?: Offset): void {
    this.select({ topic: 'incident', key }, place);
  }

  retry(): void {
    this.hasChangedLog = true;
    if (this.state.status.state === 'failed' && this.state.status.isQuestion) {
      this.restUntilMs = 0;
      this.useStatus({ state: 'ready' }, false);
    } else send({ type: 'retry' });
  }

  private set(change: Partial<State>): void {
    this.state = { ...this.state, ...change };
    this.render(this.state);
  }

  private catchUp(): void {
    clearTimeout(this.restTimer);
    const restMs = this.wasReplaced ? 0 : this.restUntilMs - performance.now();
    if (restMs > 0) this.restTimer = setTimeout(() => this.loads === 0 && this.hasChangedLog && this.catchUp(), restMs);
    else void this.load();
  }

  private async load(): Promise<void> {
    if (this.state.status.state !== 'ready' || this.state.status.refusal) return;
    const startMs = performance.now();
    const isFollowing = this.hasChangedLog && this.state.headline !== undefined;
    this.loads++;
    this.set({ isBusy: true });
    try {
      if (this.hasChangedLog) this.asked = {};
      this.hasChangedLog = false;
      if (this.wasReplaced) await this.forgetOtherLog();
      if (this.isFirstLook) await this.lookFirst();
      await Promise.all(PARTS.map((part) => this.loadPart(part)));
    } catch (error) {
      if (this.state.status.state === 'ready')
        this.set({ status: { state: 'failed', message: (error as Error).message, isQuestion: true } });
    }
    if (isFollowing)
      this.restUntilMs = startMs + Math.min(MAX_REST_MS, (performance.now() - startMs) / MAX_FOLLOWING_SHARE);
    if (--this.loads > 0) return;
    this.set({ isBusy: false });
    if (this.hasChangedLog) this.catchUp();
  }

  /** The log decides where the page opens and what it counts by, unless the user already has. */
  private async lookFirst(): Promise<void> {
    await this.loadPart('headline');
    const { headline, filter, topChoice } = this.state;
    if (!headline || !this.isFirstLook) return;
    this.isFirstLook = false;
    this.firstPeriod = headline.focus;
    this.set({
      filter: { ...filter, period: filter.period ?? headline.focus },
      topChoice: { ...topChoice, keys: headline.topKeys },
    });
  }

  /** A log is also read anew when its editor opens or closes. Only other text makes the zoom and selection void. */
  private async forgetOtherLog(): Promise<void> {
    this.wasReplaced = false;
    const before = this.state.headline;
    if (!before) return;
    const now = await ask({ topic: 'headline' }, 'comparison');
    if (JSON.stringify(now) === JSON.stringify(before)) return;
    this.isFirstLook = true;
    this.set({ ...FIRST_CHOICES, detail: undefined });
  }

  private async loadPart(part: Part): Promise<void> {
    const query = queryFor(part, this.state);
    const key = JSON.stringify(query);
    if (key === this.asked[part] && query) return;
    this.asked[part] = key;
    const answer = query ? await ask(query, part) : null;
    if (answer === undefined || this.asked[part] !== key) return;
    if (answer !== null || part === 'detail' || part === 'top') this.set({ [part]: answer ?? undefined });
  }
}

function queryFor(part: Part, choices: Choices): Query | undefined {
  const { filter, sort, showsAllWebhooks } = choices;
  switch (part) {
    case 'headline':
      return { topic: part };
    case 'timeline':
      return { topic: part, filter, showsAllWebhooks };
    case 'traces':
      return { topic: part, filter, sort, start: choices.traceStart };
    case 'top':
      return { topic: part, ...choices.topChoice, period: filter.period };
    case 'detail':
      return choices.selection;
  }
}
