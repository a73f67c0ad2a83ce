// Chooses the most serious of a log's problems, from the index alone.
import { DiagnosticSeverity } from 'vscode-languageserver-types';
import { offsetOfIncident } from '../case/evidence';
import { SEVERITY_OF_OUTCOME } from '../case/webhook-failures';
import { filterRows, groupBy, joinRows, sortRows } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import { isTxnWait } from '../formats/klog/traces/txn';
import { isMessage } from '../incidents/message';
import type { Severity } from '../model/finding';
import { WaitKind } from '../model/trace';
import type { AnalysedLog } from '../sources/analysed-log';
import { EpisodeParts } from './episode-parts';
import {
  describeFinding,
  describeRoot,
  describeSlowTxn,
  describeWebhookFailures,
  type Problem,
  relatedTo,
  worstOutcome,
} from './problems';
import { describeRequestProblem, findRequestProblems } from './request-problems';
import type { Settings } from './settings';

/** VS Code draws no more than this in one file. */
export const MAX_DIAGNOSTICS = 500;

/** A Txn weighs its milliseconds, and so is left out before these. */
const NEWS_WEIGHT = 1e9;
const ROOT_WEIGHT = 2e9;

const LSP_SEVERITY: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

export interface OfferedProblem {
  code: string;
  severity: DiagnosticSeverity;
  /** Orders candidates of one severity: the higher is kept, and of equals the first in the file. */
  weight: number;
  offset: number;
  describe(): Problem | undefined;
}

/** Records that one problem stands for. They are oldest first, and of one episode or of none. */
interface Repeats {
  code: string;
  severity: Severity;
  weight: number;
  table: 'messages' | 'webhookLines' | 'requests';
  rows: readonly number[];
  /** `at` is the row to underline. */
  describe(at: number): Problem | undefined;
}

export function* selectProblems(
  log: AnalysedLog,
  settings: Settings,
  shows: (offset: number) => boolean,
): Work<Selection> {
  const selection = new Selection(settings, shows);
  const parts = yield* EpisodeParts.of(log.diagnosis);
  yield* offerSlowTxns(log, selection);
  for (const find of [repeatedWebhookFailures, repeatedMessages, repeatedRequests]) {
    const all = yield* find(log, parts, shows);
    yield* eachRow(all.length, (at) => offerRepeats(log, parts, selection, all[at]));
  }
  for (const episode of parts.rootless) {
    const offset = offsetOfIncident(log.index, episode.root);
    // Its slow Txns say as much, and are graded by the user's own thresholds.
    const hasTxns =
      episode.health !== 'down' && episode.root.evidence.traces.some((row) => selection.tracesWithTxn.has(row));
    if (!hasTxns || episode.root.kind !== 'storage-stall')
      selection.offer(episode.root.code ?? episode.root.kind, 'error', ROOT_WEIGHT, offset, () =>
        describeRoot(log, episode),
      );
  }
  return selection;
}

function offerRepeats(log: AnalysedLog, parts: EpisodeParts, selection: Selection, repeats: Repeats): void {
  const { code, table, rows } = repeats;
  const part = parts.at(table, rows[0]);
  const root = parts.claimRoot(table, rows);
  const at = root ?? rows[0];
  // A request that a webhook's failure rejected is an error by itself.
  const mayBeError = table === 'webhookLines' && !part?.isEffect;
  const severity =
    root !== undefined ? 'error' : repeats.severity === 'error' && !mayBeError ? 'warning' : repeats.severity;
  selection.offer(
    code,
    severity,
    root === undefined ? repeats.weight : ROOT_WEIGHT,
    log.index[table].offset[at],
    () => {
      const problem = repeats.describe(at);
      const cause = part?.isEffect && root === undefined ? part.episode.root : undefined;
      const related = [
        ...relatedTo(
          log,
          table,
          rows.filter((row) => row !== at),
          cause,
        ),
        ...(problem?.relatedInformation ?? []),
      ];
      return problem && related.length > 0 ? { ...problem, relatedInformation: related } : problem;
    },
  );
}

function offerSlowTxns(log: AnalysedLog, selection: Selection): Work<void> {
  const { waits, traces } = log.index;
  const { slowTxn } = selection.settings;
  return eachRow(waits.length, (row) => {
    if (!isTxnWait(waits.kind[row])) return;
    const durationMs = waits.durationMs[row];
    const isError = waits.kind[row] !== WaitKind.Txn || durationMs >= slowTxn.errorMs;
    const severity = isError
      ? 'error'
      : durationMs >= slowTxn.warningMs
        ? 'warning'
        : durationMs >= slowTxn.informationMs
          ? 'info'
          : undefined;
    if (!severity) return;
    selection.tracesWithTxn.add(waits.trace[row]);
    const describe = (): Problem | undefined => describeSlowTxn(log, row);
    selection.offer('slow-txn', severity, durationMs, traces.offset[waits.trace[row]], describe);
  });
}

type Shows = (offset: number) => boolean;

function* repeatedWebhookFailures(log: AnalysedLog, parts: EpisodeParts, shows: Shows): Work<Repeats[]> {
  const { cause, offset } = log.index.webhookLines;
  const table = 'webhookLines';
  const found: Repeats[] = [];
  for (const all of log.theCase.failures.byWebhook.values()) {
    const shown = yield* filterRows(all, (row) => shows(offset[row]));
    for (const rows of (yield* groupBy(shown, (row) => `${cause[row]} ${parts.at(table, row)?.episode.id}`)).values()) {
      const severity = SEVERITY_OF_OUTCOME[worstOutcome(log.index, rows)];
      found.push({
        code: 'webhook-failure',
        severity,
        weight: NEWS_WEIGHT,
        table,
        rows,
        describe: () => describeWebhookFailures(log, rows),
      });
    }
  }
  return found;
}

function* repeatedMessages(log: AnalysedLog, parts: EpisodeParts, shows: Shows): Work<Repeats[]> {
  const { offset, timeMs } = log.index.messages;
  const table = 'messages';
  const found: Repeats[] = [];
  // Mere information gets one problem for its rule, whatever it is about.
  const sorts = yield* groupBy(log.diagnosis.findings.filter(isMessage), (finding) =>
    finding.severity === 'info' ? finding.code : finding,
  );
  for (const findings of sorts.values()) {
    const [{ code, severity }] = findings;
    const shown = yield* filterRows(joinRows(findings.map(({ facts }) => facts.rows)), (row) => shows(offset[row]));
    const byEpisode = yield* groupBy(findings.length > 1 ? yield* sortRows(shown.sort(), timeMs) : shown, (row) => {
      const episode = parts.at(table, row)?.episode;
      return episode?.health === 'healthy' ? undefined : episode;
    });
    const weight = code === 'unknown-message' ? 0 : NEWS_WEIGHT;
    for (const rows of byEpisode.values())
      found.push({
        code,
        severity,
        weight,
        table,
        rows,
        describe: (at) => describeFinding(log, findings[0], rows, at),
      });
  }
  return found;
}

function* repeatedRequests(log: AnalysedLog, parts: EpisodeParts, shows: Shows): Work<Repeats[]> {
  const { requests, traffic } = log.index;
  const table = 'requests';
  // Where the apiserver's log tells of a webhook, that row says more.
  const isTold = (row: number): boolean =>
    traffic.shapes.list[requests.shape[row]].failedOpen
      .split(' ')
      .every((name) =>
        log.theCase.failures.byWebhook.get(name)?.some((line) => shows(log.index.webhookLines.offset[line])),
      );
  const problems = (yield* findRequestProblems(log, log.diagnosis.incidents)).filter(
    ({ code, row }) => shows(requests.offset[row]) && !(code === 'webhook-failure' && isTold(row)),
  );
  const sorts = yield* groupBy(problems, ({ code, severity, row }) => {
    const { code: status, failedOpen } = traffic.shapes.list[requests.shape[row]];
    const episode = parts.at(table, row)?.episode.id;
    return `${code} ${severity} ${episode ? `${episode} ${status >= 400 && status} ${failedOpen}` : requests.shape[row]}`;
  });
  return Array.from(sorts.values(), (alike) => {
    const { code, severity } = alike[0];
    const rows = alike.map(({ row }) => row);
    const describe = (row: number): Problem | undefined =>
      describeRequestProblem(log, { row, code, severity }, rows.length - 1);
    return { code, severity, weight: (requests.totalMs[rows[0]] || 0) + NEWS_WEIGHT / 2, table, rows, describe };
  });
}

/** The most serious of any number of candidates, in bounded memory. */
export class Selection {
  count = 0;
  readonly tracesWithTxn = new Set<number>();
  private candidates: OfferedProblem[] = [];
  private worstKept: OfferedProblem | undefined;

  constructor(
    readonly settings: Settings,
    private readonly shows: (offset: number) => boolean,
  ) {}

  offer(
    code: string,
    usualSeverity: Severity,
    weight: number,
    offset: number,
    describe: OfferedProblem['describe'],
  ): void {
    const severity = this.settings.severities.get(code) ?? LSP_SEVERITY[usualSeverity];
    if (severity === 'off' || !this.shows(offset)) return;
    this.count++;
    const candidate = { code, severity, weight, offset, describe };
    if (this.worstKept && compare(candidate, this.worstKept) >= 0) return;
    if (this.candidates.push(candidate) < 4 * MAX_DIAGNOSTICS) return;
    this.candidates = this.best(MAX_DIAGNOSTICS);
    this.worstKept = this.candidates.at(-1);
  }

  best(count: number): OfferedProblem[] {
    return this.candidates.sort(compare).slice(0, count);
  }
}

function compare(a: OfferedProblem, b: OfferedProblem): number {
  return a.severity - b.severity || b.weight - a.weight || a.offset - b.offset;
}
