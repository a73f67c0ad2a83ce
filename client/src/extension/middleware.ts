// What only VS Code needs changed in the server's answers.
import { readFileSync } from 'node:fs';
import { type Diagnostic, type ExtensionContext, type Range, type TextDocument, workspace } from 'vscode';
import type { Middleware } from 'vscode-languageclient/node';
import { isInLargeFileMode } from './large-files';
import { Problems } from './views/problems';

export function createMiddleware(context: ExtensionContext): Middleware {
  const docLines = readFileSync(context.asAbsolutePath('docs/diagnostics.md'), 'utf8').split(/\r?\n/);
  const problems = new Problems();
  context.subscriptions.push(problems);
  return {
    handleDiagnostics(uri, diagnostics, next) {
      for (const diagnostic of diagnostics) linkToHeading(diagnostic, docLines);
      problems.receive(uri, diagnostics, next);
    },
    // Semantic tokens would paint over the grammar, so they are asked for only where it is off.
    provideDocumentRangeSemanticTokens: (document, range, token, next) =>
      isInLargeFileMode(document) || hasUncolouredLine(document, range) ? next(document, range, token) : null,
  };
}

/** The editor opens a file at a line, but not at a heading. */
function linkToHeading(diagnostic: Diagnostic, docLines: string[]): void {
  const { code } = diagnostic;
  if (typeof code !== 'object') return;
  const line = docLines.indexOf(`### ${code.value}`);
  if (line >= 0) code.target = code.target.with({ fragment: `L${line + 1}` });
}

function hasUncolouredLine(document: TextDocument, range: Range): boolean {
  const limit = workspace.getConfiguration('editor', document).get<number>('maxTokenizationLineLength') ?? Infinity;
  for (let line = range.start.line; line <= Math.min(range.end.line, document.lineCount - 1); line++) {
    if (document.lineAt(line).text.length >= limit) return true;
  }
  return false;
}
