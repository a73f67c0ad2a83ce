// A view's lines lead to the records that they were made of.
import { type Disposable, Hover, languages, MarkdownString, Range, type TextDocument, Uri } from 'vscode';
import { HoverRequest, type MarkupContent } from 'vscode-languageserver-protocol';
import { isCaseUri } from '../../../../server/src/protocol/case-uris';
import { CaseLocationRequest } from '../../../../server/src/protocol/cases';
import { VIEW_SCHEME } from '../../../../server/src/protocol/views';
import { type Point, rangeOf } from '../positions';
import type { Server } from '../server';
import { sourceOf } from '../uris';
import type { ViewDocuments } from './documents';
import { originOf, placeInFile } from './origins';

const LABEL = /^\[[\w .:/-]+\]/;
/** An audit event as `requestLine` words it, up to its status. */
const REQUEST = /^(?:\[[\w .:/-]+\] +)?(?:\d\d-\d\d )?\d\d:\d\d:\d\d\.\d{3} (?:\d{3}|---) /;

interface LineLink {
  uri: string;
  position: Point;
  isLabel: boolean;
  range: Range;
  place: ReturnType<typeof placeInFile>;
}

export function linkViewLines(server: Server, documents: ViewDocuments): Disposable[] {
  /** On a label, and anywhere on a request's line. The rest of a line has links and hovers of its own. */
  function linkAt(view: TextDocument, line: number, character: number): LineLink | undefined {
    const origins = documents.originsOf(view.uri);
    const position = origins && originOf(origins, line);
    const { text } = view.lineAt(line);
    const labelEnd = LABEL.exec(text)?.[0].length ?? 0;
    const isLabel = character < labelEnd;
    if (!position || !(isLabel || REQUEST.test(text))) return undefined;
    const range = isLabel ? new Range(line, 0, line, labelEnd) : new Range(line, labelEnd, line, text.length);
    return { uri: sourceOf(view.uri).toString(), position, isLabel, range, place: placeInFile(origins, position.line) };
  }

  const selector = { scheme: VIEW_SCHEME };
  return [
    languages.registerDefinitionProvider(selector, {
      async provideDefinition(view, { line, character }) {
        const link = linkAt(view, line, character);
        if (!link) return undefined;
        const inSource = { uri: link.uri, range: { start: link.position, end: link.position } };
        const target = isCaseUri(link.uri) ? await server.ask(CaseLocationRequest, inSource) : inSource;
        if (!target) return undefined;
        return [
          { originSelectionRange: link.range, targetUri: Uri.parse(target.uri), targetRange: rangeOf(target.range) },
        ];
      },
    }),
    languages.registerHoverProvider(selector, {
      async provideHover(view, { line, character }, token) {
        const link = linkAt(view, line, character);
        if (!link) return undefined;
        const { uri, position, place, range } = link;
        if (link.isLabel) {
          const words = `Line ${place.line + 1} of ${place.name ?? 'the source'}. Go to Definition opens it.`;
          return new Hover(new MarkdownString().appendText(words), range);
        }
        const client = await server.start();
        const hover = await client.sendRequest(HoverRequest.type, { textDocument: { uri }, position }, token);
        return hover && new Hover(new MarkdownString((hover.contents as MarkupContent).value), range);
      },
    }),
  ];
}
