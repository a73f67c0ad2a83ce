// Chooses the most serious of a log's problems, from the index alone.
import { DiagnosticSeverity } from 'vscode-languageserver-types';
import type { Case } from '../case/case';
import { outcomeOfRow, SEVERITY_OF_OUTCOME } from '../case/webhook-failures';
import { groupBy } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import { isTxnWait } from '../formats/klog/traces/txn';
import { isMessage } from '../incidents/message';
import type { Severity } from '../model/finding';
import { WaitKind } from '../model/trace';
import type { AnalysedLog } from '../sources/analysed-log';
import { describeFinding, describeSlowTxn, describeWebhookFailure, type Problem } from './problems';
import { describeRequestProblem, findRequestProblems } from './request-problems';
import type { Settings } from './settings';

/** VS Code draws no more than this in one file. */
export const MAX_DIAGNOSTICS = 500;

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
  describe(log: AnalysedLog, uri: string): Problem | undefined;
}

export function* selectProblems(
  log: AnalysedLog,
  settings: Settings,
  shows: (offset: number) => boolean,
): Work<Selection> {
  const { diagnosis, index } = log;
  const selection = new Selection(settings, shows);
  yield* offerSlowTxns(diagnosis.theCase, selection);
  yield* offerWebhookFailures(diagnosis.theCase, selection);
  yield* offerRequests(log, selection);
  for (const finding of diagnosis.findings.filter(isMessage)) {
    const { code, severity } = finding;
    const { rows } = finding.facts;
    selection.offer(code, severity, code === 'unknown-message' ? 0 : 1e9, index.messages.offset[rows[0]], (log, uri) =>
      describeFinding(log, uri, finding),
    );
  }
  return selection;
}

function offerSlowTxns({ index }: Case, selection: Selection): Work<void> {
  const { waits, traces } = index;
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
    const describe = (log: AnalysedLog): Problem | undefined => describeSlowTxn(log, row);
    selection.offer('slow-txn', severity, durationMs, traces.offset[waits.trace[row]], describe);
  });
}

function* offerWebhookFailures({ index, failures }: Case, selection: Selection): Work<void> {
  const { cause, offset } = index.webhookLines;
  for (const rows of failures.byWebhook.values()) {
    const seen = new Set<number>();
    yield* eachRow(rows.length, (at) => {
      const row = rows[at];
      // The first failure of each webhook and cause is news. Its thousandth is worth less than a slow Txn.
      const weight = seen.has(cause[row]) ? 5000 / at : 1e9;
      seen.add(cause[row]);
      selection.offer(
        'webhook-failure',
        SEVERITY_OF_OUTCOME[outcomeOfRow(index, row)],
        weight,
        offset[row],
        (log, uri) => describeWebhookFailure(log, uri, row),
      );
    });
  }
}

function* offerRequests(log: AnalysedLog, selection: Selection): Work<void> {
  const { shape, totalMs, offset } = log.index.requests;
  const problems = yield* findRequestProblems(log, log.diagnosis.incidents);
  const sorts = yield* groupBy(problems, ({ code, severity, row }) => `${code} ${severity} ${shape[row]}`);
  for (const alike of sorts.values()) {
    // A client that is turned away asks again at once, so one diagnostic stands for all of those.
    const isFlood = alike[0].code === 'request-throttled';
    yield* eachRow(isFlood ? 1 : alike.length, (at) => {
      const { row, code, severity } = alike[at];
      // The first of each sort is news, however many others follow it.
      const weight = (totalMs[row] || 0) + (at === 0 ? 1e6 : 0);
      selection.offer(code, severity, weight, offset[row], (log) =>
        describeRequestProblem(log, alike[at], isFlood ? alike.length - 1 : 0),
      );
    });
  }
}

/** The most serious of any number of candidates, in bounded memory. */
export class Selection {
  count = 0;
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
