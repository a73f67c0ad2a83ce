// Chooses which problems to show. Only the chosen few are parsed again, for their words and their ranges.
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver-types';
import { WaitKind } from '../analysis/index/tables';
import { outcomeOfRow, SEVERITY_OF_OUTCOME } from '../analysis/webhooks/failures';
import { countOf, formatCount } from '../analysis/words';
import { eachRow, type Work } from '../analysis/work';
import type { Severity } from '../model/finding';
import { viewSpecOf } from '../protocol/views';
import type { AnalysedLog } from '../sources/analysed-log';
import { describeFinding, describeNotice, describeSlowTxn, describeWebhookFailure, type Problem } from './problems';
import type { Settings } from './settings';

/** VS Code draws no more than this in one file. */
const MAX_DIAGNOSTICS = 500;

const LSP_SEVERITY: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

export interface DiagnosticsOptions {
  uri: string;
  settings: Settings;
  /** The page that has a section for each code. */
  docsUri: string;
}

interface Candidate {
  code: string;
  severity: DiagnosticSeverity;
  /** Orders candidates of one severity: the higher is kept. */
  weight: number;
  describe(): Problem | undefined;
}

export function* findDiagnostics(log: AnalysedLog, { uri, settings, docsUri }: DiagnosticsOptions): Work<Diagnostic[]> {
  const selection = new Selection(settings);
  yield* offerSlowTxns(log, settings, selection);
  yield* offerWebhookFailures(log, uri, selection);
  for (const finding of log.summary.findings) {
    selection.offer(finding.code, LSP_SEVERITY[finding.severity], finding.code === 'unknown-message' ? 0 : 1e9, () =>
      describeFinding(log, uri, finding),
    );
  }
  // A view leaves records out on purpose. What limits its log is said on the log.
  const filter = viewSpecOf(uri)?.filter.kind ?? 'readable';
  const notices =
    filter === 'readable' ? log.summary.notices.filter((notice) => settings.severities.get(notice.code) !== 'off') : [];

  const isOverfull = selection.count + notices.length > MAX_DIAGNOSTICS;
  const chosen = selection.best(MAX_DIAGNOSTICS - notices.length - Number(isOverfull));
  const omitted = selection.count - chosen.length;
  for (const notice of notices) {
    const severity = settings.severities.get(notice.code) as DiagnosticSeverity | undefined;
    chosen.push({
      code: notice.code,
      severity: severity ?? DiagnosticSeverity.Information,
      weight: 0,
      describe: () => describeNotice(log, notice),
    });
  }
  if (omitted > 0 && settings.severities.get('problems-omitted') !== 'off') {
    const message = `${countOf(omitted, 'less serious problem was', 'less serious problems were')} left out, of ${formatCount(selection.count)} in all, as the editor draws only ${MAX_DIAGNOSTICS}. The overview and the report count them all.`;
    chosen.push({
      code: 'problems-omitted',
      severity: DiagnosticSeverity.Information,
      weight: 0,
      describe: () => describeNotice(log, { code: '', message }),
    });
  }

  const diagnostics: Diagnostic[] = [];
  for (const candidate of chosen) {
    const { code, severity } = candidate;
    const problem = candidate.describe();
    if (problem)
      diagnostics.push({
        ...problem,
        severity,
        code,
        codeDescription: { href: `${docsUri}#${code}` },
        source: 'apiserver-log',
      });
    yield;
  }
  return diagnostics.sort(
    (a, b) => a.range.start.line - b.range.start.line || a.range.start.character - b.range.start.character,
  );
}

function* offerSlowTxns(log: AnalysedLog, { slowTxn }: Settings, selection: Selection): Work<void> {
  const { waits } = log.index;
  yield* eachRow(waits.length, (row) => {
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
    if (severity) selection.offer('slow-txn', LSP_SEVERITY[severity], durationMs, () => describeSlowTxn(log, row));
  });
}

function* offerWebhookFailures(log: AnalysedLog, uri: string, selection: Selection): Work<void> {
  const { index } = log;
  for (const rows of log.summary.context.failures.byWebhook.values()) {
    const seen = new Set<number>();
    yield* eachRow(rows.length, (at) => {
      const row = rows[at];
      // The first failure of each webhook and cause is news. Its thousandth is worth less than a slow Txn.
      const isNews = !seen.has(index.webhookLines.cause[row]);
      seen.add(index.webhookLines.cause[row]);
      const severity = LSP_SEVERITY[SEVERITY_OF_OUTCOME[outcomeOfRow(index, row)]];
      selection.offer('webhook-failure', severity, isNews ? 1e9 : 5000 / at, () =>
        describeWebhookFailure(log, uri, row),
      );
    });
  }
}

/** The most serious of any number of candidates, in bounded memory. */
class Selection {
  count = 0;
  private candidates: Candidate[] = [];
  private worstKept: Candidate | undefined;

  constructor(private readonly settings: Settings) {}

  offer(code: string, usualSeverity: DiagnosticSeverity, weight: number, describe: Candidate['describe']): void {
    const severity = this.settings.severities.get(code) ?? usualSeverity;
    if (severity === 'off') return;
    this.count++;
    const { worstKept } = this;
    if (worstKept && (severity - worstKept.severity || worstKept.weight - weight) >= 0) return;
    if (this.candidates.push({ code, severity, weight, describe }) < 4 * MAX_DIAGNOSTICS) return;
    this.candidates = this.best(MAX_DIAGNOSTICS);
    this.worstKept = this.candidates.at(-1);
  }

  best(count: number): Candidate[] {
    return this.candidates.sort((a, b) => a.severity - b.severity || b.weight - a.weight).slice(0, count);
  }
}
