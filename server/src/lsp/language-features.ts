import type { ClientCapabilities, Connection, DocumentSymbol, SymbolInformation } from 'vscode-languageserver/node';
import { codeLenses, lensOfStranger } from '../features/code-lenses';
import { foldingRanges } from '../features/folding';
import { hover, hoverOnLabel } from '../features/hover';
import { inlayHints } from '../features/inlay-hints';
import { definition, references, rootBehind } from '../features/navigation';
import { outline } from '../features/outline';
import { semanticTokens } from '../features/semantic-tokens';
import { ViewDocument } from '../features/view-document';
import { viewSpecOf } from '../protocol/views';
import { AnalysedCase } from '../sources/analysed-case';
import type { ParsedLog } from '../sources/analysed-log';
import { findAcross, referencesAcross } from './across';
import { type Answers, throwIfCancelled } from './answers';

/** The standard LSP requests. What a document's lines mean comes from its case, and how they are laid out from its own text. */
export function serveLanguageFeatures(
  connection: Connection,
  answers: Answers,
  client: () => ClientCapabilities,
): void {
  const { logs } = answers;

  connection.onHover(({ textDocument: { uri }, position }) => {
    const kind = client().textDocument?.hover?.contentFormat?.[0] === 'plaintext' ? 'plaintext' : 'markdown';
    return answers.fromCase(uri, (log, document) =>
      document ? (hoverOnLabel(log, document, position) ?? hover(document, position, kind)) : null,
    );
  });

  connection.onDefinition(async ({ textDocument: { uri }, position }, token) => {
    const source =
      viewSpecOf(uri) &&
      (await answers.fromCase(uri, (log, view) => {
        const line = view instanceof ViewDocument && view.lineAt(position.line);
        const leadsToSource = line && (line.isReworded || position.character < line.labelEnd);
        return leadsToSource && log.locationOf({ start: line.start, end: line.start }, logs.openFilesOf(log));
      }));
    if (source) return source;
    const range = await answers.fromText(uri, (log) => definition(log, position));
    // From a block's header, or where there is no block, it leads on to the request's record in another log.
    if (range && range.start.line !== position.line) return { uri, range };
    const answer = await findAcross(answers, { uri, position }, 'request', token);
    if (answer && 'destinations' in answer) return answer.destinations.map(({ location }) => location);
    if (range) return { uri, range };
    return answers.atCursor({ uri, position }, ({ log, document, offset }) => {
      const root = rootBehind(log, offset);
      return root ? log.locationOf(root, [document, ...logs.openFilesOf(log)]) : null;
    });
  });

  connection.onReferences(async ({ textDocument: { uri }, position, context }, token) => {
    const ranges = await answers.fromText(uri, (log) => references(log, position, context?.includeDeclaration));
    const elsewhere = await referencesAcross(answers, { uri, position }, token);
    return ranges && [...ranges.map((range) => ({ uri, range })), ...elsewhere];
  });

  connection.onDocumentHighlight(({ textDocument: { uri }, position }) =>
    answers.fromText(uri, (log) => references(log, position).map((range) => ({ range }))),
  );

  connection.onDocumentSymbol(async ({ textDocument: { uri } }, token) => {
    const document = (await answers.fromCase(uri, (_, found) => found)) ?? undefined;
    const symbols = await logs.parserOf(uri)?.workOn(
      // A document that is its own case can have changed since.
      (log: ParsedLog) => outline(log, log instanceof AnalysedCase ? log : document),
      () => throwIfCancelled(token),
    );
    const takesTree = client().textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport;
    return !symbols || takesTree ? symbols : flatten(symbols, uri);
  });

  connection.onFoldingRanges(({ textDocument: { uri } }) =>
    answers.fromBoth(uri, (log, document) =>
      foldingRanges(log, document, logs.isOwnClient ? undefined : client().textDocument?.foldingRange?.rangeLimit),
    ),
  );

  connection.onCodeLens(({ textDocument: { uri } }) =>
    answers.fromCase(uri, (log, document) => {
      if (document) return codeLenses(document, logs.caseOf(uri)?.isOutOfDate);
      return uri.startsWith('file:') ? [lensOfStranger(log, uri)] : [];
    }),
  );

  connection.languages.inlayHint.on(({ textDocument: { uri }, range }) =>
    answers.fromText(uri, (log) => inlayHints(log, range)),
  );

  connection.languages.semanticTokens.onRange(({ textDocument: { uri }, range }) =>
    answers.fromText(uri, (log) => semanticTokens(log, range)),
  );
}

function flatten(symbols: DocumentSymbol[], uri: string, containerName?: string): SymbolInformation[] {
  return symbols.flatMap(({ name, kind, range, children = [] }) => [
    { name, kind, location: { uri, range }, containerName },
    ...flatten(children, uri, name),
  ]);
}
