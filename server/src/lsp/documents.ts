import type { Connection } from 'vscode-languageserver/node';
import type { Work } from '../common/work';
import { layoutOf } from '../features/folding';
import { evidenceSpan, locate } from '../features/locate';
import { ViewDocument } from '../features/view-document';
import { buildView } from '../features/views';
import * as messages from '../protocol/documents';
import { viewSpecOf } from '../protocol/views';
import { evidenceAt } from '../query/overview/places';
import type { AnalysedCase } from '../sources/analysed-case';
import type { Answers } from './answers';

/** The text of views and members, and the way between a case's documents. */
export function serveDocuments(connection: Connection, answers: Answers): void {
  const { logs } = answers;

  function* contentOf(uri: string, log: AnalysedCase): Work<messages.DocumentContent | null> {
    const spec = viewSpecOf(uri);
    if (!spec) {
      const text = log.textOfMember(uri);
      return text === undefined ? null : { text };
    }
    const source = log.documentOf(spec.source);
    if (!source) return null;
    const { text, lines, sourceLines } = yield* buildView(source, spec.filter);
    logs.keepView(new ViewDocument(uri, log, lines));
    return { text, sourceLines };
  }

  connection.onRequest(messages.ContentRequest, ({ uri }, token) =>
    answers.inSlices(uri, (log) => contentOf(uri, log), token),
  );

  connection.onRequest(messages.LayoutRequest, ({ uri }) => answers.fromText(uri, layoutOf));

  connection.onRequest(messages.PlaceRequest, ({ uri, place, preferred }) => {
    const source = logs.caseOf(uri)?.source;
    const generation = source?.generation;
    return answers.fromCase(uri, (log) => {
      const isStale = generation !== 0 && generation !== source?.generation;
      if (isStale || !(place >= 0 && place <= log.text.length)) return null;
      const [evidence, start] = [evidenceAt(log.index, place), { start: place, end: place }];
      const open = logs.openDocumentsOf(log);
      const documents = [
        ...preferred.flatMap((key) => open.filter((other) => other.uri === key)),
        ...logs.openFilesOf(log),
      ];
      const words = log.locationOf(evidence ? evidenceSpan(log, evidence) : start, documents);
      const record = log.locationOf(start, documents);
      return { ...words, recordStart: (record.uri === words.uri ? record : words).range.start };
    });
  });

  connection.onRequest(messages.TraceAtRequest, (params) =>
    answers.atCursor(params, ({ log, offset }) => {
      const hit = locate(log, offset);
      return hit?.kind === 'trace' ? log.index.traces.offset[hit.row] : null;
    }),
  );

  connection.onRequest(messages.SameRecordRequest, (params) =>
    answers.fromCase(params.uri, (log, document) => {
      const start = document?.offsetAt(params.position);
      const span =
        document instanceof ViewDocument
          ? document.lineNear(params.position.line)
          : start !== undefined && { start, end: start };
      if (!span) return null;
      if (params.into === undefined) return log.locationOf(span, logs.openFilesOf(log));
      const into = logs.documentOf(params.into, log);
      const near = into instanceof ViewDocument && into.lineFrom(span.start);
      return near ? log.locationOf(near, [into]) : null;
    }),
  );
}
