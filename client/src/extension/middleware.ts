// What only VS Code needs changed in the server's answers.
import { readFileSync } from 'node:fs';
import {
  type Diagnostic,
  DiagnosticRelatedInformation,
  type ExtensionContext,
  Location,
  type Range,
  type TextDocument,
  Uri,
  workspace,
} from 'vscode';
import type { Middleware } from 'vscode-languageclient/node';
import { VIEW_SCHEME, viewUriOf } from '../../../server/src/protocol/views';
import { isInLargeFileMode } from './large-files';
import { documentOf } from './uris';
import { VIEW_LINK_POSITION } from './views/link';
import { ViewProblems } from './views/problems';

export function createMiddleware(context: ExtensionContext): Middleware {
  const docLines = readFileSync(context.asAbsolutePath('docs/diagnostics.md'), 'utf8').split(/\r?\n/);
  const viewProblems = new ViewProblems();
  context.subscriptions.push(viewProblems);
  return {
    handleDiagnostics(uri, diagnostics, next) {
      const isStreamed = !documentOf(uri);
      for (const diagnostic of diagnostics) {
        linkToHeading(diagnostic, docLines);
        if (isStreamed) linkToView(diagnostic, uri);
      }
      if (uri.scheme === VIEW_SCHEME) viewProblems.publishWhileOnScreen(uri, diagnostics, next);
      else next(uri, diagnostics);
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

/** In the file itself, if the editor can open it at all, there are no hovers or folds. */
function linkToView(diagnostic: Diagnostic, source: Uri): void {
  const { line, character } = diagnostic.range.start;
  const view = Uri.parse(viewUriOf({ source: source.toString(), filter: { kind: 'around', line, character } }));
  const link = new DiagnosticRelatedInformation(
    new Location(view, VIEW_LINK_POSITION),
    'Open a view around this place.',
  );
  diagnostic.relatedInformation = [link, ...(diagnostic.relatedInformation ?? [])];
}

function hasUncolouredLine(document: TextDocument, range: Range): boolean {
  const limit = workspace.getConfiguration('editor', document).get<number>('maxTokenizationLineLength') ?? Infinity;
  for (let line = range.start.line; line <= Math.min(range.end.line, document.lineCount - 1); line++) {
    if (document.lineAt(line).text.length >= limit) return true;
  }
  return false;
}
