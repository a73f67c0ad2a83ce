// Chooses the most serious of a log's problems, from the index alone.
import { DiagnosticSeverity } from 'vscode-languageserver-types';
import type { Context } from '../analysis/context';
import { NO_ROWS, type RowCounts, WaitKind } from '../analysis/index/tables';
import { partitionPoint } from '../analysis/rows';
import { outcomeOfRow, SEVERITY_OF_OUTCOME } from '../analysis/webhooks/failures';
import { eachRow, type Work } from '../analysis/work';
import type { Severity } from '../model/finding';
import type { AnalysedLog } from '../sources/analysed-log';
import { describeFinding, describeSlowTxn, describeWebhookFailure, type Problem } from './problems';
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

/** The choice among the rows that no append changes, so that an append has only the rows after them looked at. */
const settledChoices = new WeakMap<Context, Selection>();

export function* selectProblems({ summary, index }: AnalysedLog, settings: Settings): Work<Selection> {
  const { context } = summary;
  const known = settledChoices.get(context);
  const settled = known?.settings === settings ? known.copy() : new Selection(settings);
  yield* offerRows(context, settled, context.settled.rowsBefore);
  settledChoices.set(context, settled);

  const selection = settled.copy();
  yield* offerRows(context, selection, index.rowCounts());
  for (const finding of summary.findings) {
    const { code, severity, rows } = finding;
    selection.offer(code, severity, code === 'unknown-message' ? 0 : 1e9, index.messages.offset[rows[0]], (log, uri) =>
      describeFinding(log, uri, finding),
    );
  }
  return selection;
}

function* offerRows(context: Context, selection: Selection, upTo: RowCounts): Work<void> {
  yield* offerSlowTxns(context, selection, upTo);
  yield* offerWebhookFailures(context, selection, upTo);
  selection.upTo = upTo;
}

function offerSlowTxns({ index }: Context, selection: Selection, upTo: RowCounts): Work<void> {
  const { waits, traces } = index;
  const { slowTxn } = selection.settings;
  const first = selection.upTo.waits;
  return eachRow(upTo.waits - first, (at) => {
    const row = first + at;
    if (waits.kind[row] === WaitKind.Other) return;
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
    // Only a settled row's candidate is asked again, and its words do not change.
    let problem: Problem | undefined;
    const describe = (log: AnalysedLog): Problem | undefined => (problem ??= describeSlowTxn(log, row));
    selection.offer('slow-txn', severity, durationMs, traces.offset[waits.trace[row]], describe);
  });
}

function* offerWebhookFailures({ index, failures }: Context, selection: Selection, upTo: RowCounts): Work<void> {
  const { cause, offset } = index.webhookLines;
  for (const [webhook, rows] of failures.byWebhook) {
    const [first, end] = [selection.upTo, upTo].map(({ webhookLines }) =>
      partitionPoint(rows.length, (at) => rows[at] < webhookLines),
    );
    yield;
    if (first === end) continue;
    const seen = new Set(selection.causesByWebhook.get(webhook));
    yield* eachRow(end - first, (position) => {
      const at = first + position;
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
    selection.causesByWebhook.set(webhook, seen);
  }
}

/** The most serious of any number of candidates, in bounded memory. */
export class Selection {
  count = 0;
  /** The rows that were offered, and the causes among them. */
  upTo: RowCounts = NO_ROWS;
  causesByWebhook = new Map<string, ReadonlySet<number>>();
  private candidates: OfferedProblem[] = [];
  private worstKept: OfferedProblem | undefined;

  constructor(readonly settings: Settings) {}

  offer(
    code: string,
    usualSeverity: Severity,
    weight: number,
    offset: number,
    describe: OfferedProblem['describe'],
  ): void {
    const severity = this.settings.severities.get(code) ?? LSP_SEVERITY[usualSeverity];
    if (severity === 'off') return;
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

  copy(): Selection {
    const lists = { candidates: [...this.candidates], causesByWebhook: new Map(this.causesByWebhook) };
    return Object.assign(new Selection(this.settings), this, lists);
  }
}

function compare(a: OfferedProblem, b: OfferedProblem): number {
  return a.severity - b.severity || b.weight - a.weight || a.offset - b.offset;
}
