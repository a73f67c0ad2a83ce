// Only the few problems that are shown are parsed again, for their words and their ranges.
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver-types';
import { countOf, formatCount } from '../common/words';
import type { Work } from '../common/work';
import { noticeOnTraces } from '../diagnosis/notices';
import { changesMeaning } from '../model/finding';
import type { AnalysedLog } from '../sources/analysed-log';
import { MAX_DIAGNOSTICS, type OfferedProblem, selectProblems } from './problem-selection';
import { describeNotice } from './problems';
import type { Settings } from './settings';

export interface DiagnosticsOptions {
  settings: Settings;
  /** The page that has a section for each code. */
  docsUri: string;
  /** Leaves out the problems at other offsets. */
  shows?: (offset: number) => boolean;
}

/** Their ranges are in the case's text. */
export function* findDiagnostics(
  log: AnalysedLog,
  { settings, docsUri, shows = () => true }: DiagnosticsOptions,
): Work<Diagnostic[]> {
  const selection = yield* selectProblems(log, settings, shows);
  const { health } = log.diagnosis;
  // Where no request was served, none can have been slow.
  const notices = log.diagnosis.notices.filter(
    (notice) =>
      settings.severities.get(notice.code) !== 'off' &&
      shows(notice.at?.offset ?? 0) &&
      !(health === 'down' && noticeOnTraces([notice])),
  );

  const isOverfull = selection.count + notices.length > MAX_DIAGNOSTICS;
  const chosen: Pick<OfferedProblem, 'code' | 'severity' | 'describe'>[] = selection.best(
    MAX_DIAGNOSTICS - notices.length - Number(isOverfull),
  );
  const omitted = selection.count - chosen.length;
  for (const notice of notices) {
    const severity = settings.severities.get(notice.code) as DiagnosticSeverity | undefined;
    chosen.push({
      code: notice.code,
      severity: severity ?? (changesMeaning(notice) ? DiagnosticSeverity.Warning : DiagnosticSeverity.Information),
      describe: () => describeNotice(log, notice),
    });
  }
  if (omitted > 0 && shows(0) && settings.severities.get('problems-omitted') !== 'off') {
    const message = `${countOf(omitted, 'less serious problem was', 'less serious problems were')} left out, of ${formatCount(selection.count)} in all, as the editor draws only ${MAX_DIAGNOSTICS}. The overview and the report count them all.`;
    chosen.push({
      code: 'problems-omitted',
      severity: DiagnosticSeverity.Information,
      describe: () => describeNotice(log, { code: 'problems-omitted', message }),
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
