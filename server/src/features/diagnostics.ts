// Only the few problems that are shown are parsed again, for their words and their ranges.
import { type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver-types';
import { countOf, formatCount } from '../common/words';
import type { Work } from '../common/work';
import type { AnalysedLog } from '../sources/analysed-log';
import { MAX_DIAGNOSTICS, type OfferedProblem, selectProblems } from './problem-selection';
import { describeNotice } from './problems';
import type { Settings } from './settings';

export interface DiagnosticsOptions {
  uri: string;
  settings: Settings;
  /** The page that has a section for each code. */
  docsUri: string;
  /** Leaves out the problems at other offsets. */
  shows?: (offset: number) => boolean;
}

/** Their ranges are in the case's text. */
export function* findDiagnostics(
  log: AnalysedLog,
  { uri, settings, docsUri, shows = () => true }: DiagnosticsOptions,
): Work<Diagnostic[]> {
  const selection = yield* selectProblems(log, settings, shows);
  const notices = log.diagnosis.notices.filter(
    ({ code, at }) => settings.severities.get(code) !== 'off' && shows(at?.offset ?? 0),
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
      severity: severity ?? DiagnosticSeverity.Information,
      describe: () => describeNotice(log, notice),
    });
  }
  if (omitted > 0 && shows(0) && settings.severities.get('problems-omitted') !== 'off') {
    const message = `${countOf(omitted, 'less serious problem was', 'less serious problems were')} left out, of ${formatCount(selection.count)} in all, as the editor draws only ${MAX_DIAGNOSTICS}. The overview and the report count them all.`;
    chosen.push({
      code: 'problems-omitted',
      severity: DiagnosticSeverity.Information,
      describe: () => describeNotice(log, { code: '', message }),
    });
  }

  const diagnostics: Diagnostic[] = [];
  for (const candidate of chosen) {
    const { code, severity } = candidate;
    const problem = candidate.describe(log, uri);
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
