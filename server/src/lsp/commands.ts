import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Connection } from 'vscode-languageserver/node';
import { markdownReport } from '../export/markdown';
import { routineFolds, traceFolds } from '../features/folding';
import { locate } from '../features/locate';
import { findTrace, incidentEvidence, stepToTrace } from '../features/navigation';
import { refusalOfPeriod } from '../features/period';
import { traceAsMarkdown } from '../features/trace-markdown';
import { viewChoices } from '../features/view-choices';
import { AcrossRequest } from '../protocol/across';
import { CaseSummaryRequest, NeighboursRequest } from '../protocol/case-summary';
import * as messages from '../protocol/messages';
import { OverviewRequest } from '../protocol/overview';
import { fileNameOf } from '../protocol/uris';
import { viewSpecOf } from '../protocol/views';
import { summaryOf } from '../query/case-summary';
import { answerQuery } from '../query/overview/answer';
import { findNeighbours } from '../sources/neighbours';
import { findAcross } from './across';
import { type Answers, locationOf } from './answers';

/** The requests behind the extension's own commands, its side bar and its overview. */
export function serveCommands(connection: Connection, answers: Answers): void {
  const { logs } = answers;

  connection.onRequest(OverviewRequest, ({ uri, query }, token) =>
    answers.inSlices(uri, (log) => answerQuery(log, query), token),
  );

  connection.onRequest(CaseSummaryRequest, async ({ uri }, token) => {
    const summary = await answers.inSlices(uri, summaryOf, token);
    // A folder inside an archive cannot be opened alone.
    return summary && { ...summary, parts: summary.parts.every((path) => existsSync(path)) ? summary.parts : [] };
  });

  connection.onRequest(NeighboursRequest, async ({ uri }) => {
    const isApiservers = await answers.fromCase(uri, ({ index }) => index.files[0].formats.apiserver !== undefined);
    return isApiservers ? findNeighbours(fileURLToPath(uri)) : [];
  });

  connection.onRequest(messages.FindTraceRequest, async ({ uri, position, target }) => {
    // A view has an order of its own, and the user has asked not to see what it leaves out.
    const isInView = viewSpecOf(uri) && target !== 'next-in-incident';
    const range = isInView && (await answers.fromText(uri, (log) => stepToTrace(log, position, target)));
    if (range) return { uri, range };
    return answers.fromCase(uri, (log) => {
      const cursor = answers.cursorIn(log, { uri, position });
      const found = findTrace(log, cursor?.position ?? { line: 0, character: 0 }, target);
      const preferred = logs.openDocumentsOf(log).filter((other) => other.uri === uri);
      return 'range' in found ? locationOf(log, found.range, [...preferred, ...logs.openFilesOf(log)]) : found;
    });
  });

  connection.onRequest(AcrossRequest, (params, token) => findAcross(answers, params, params.target, token));

  connection.onRequest(messages.FoldLinesRequest, async ({ uri, kind }) => {
    const folds = await answers.fromBoth(uri, (log, document) =>
      kind === 'traces' ? traceFolds(log.index).blocks : routineFolds(log, document),
    );
    return folds && folds.map((fold) => fold.startLine);
  });

  connection.onRequest(messages.EvidenceRequest, ({ uri, incident }) =>
    answers.fromCase(uri, (log, document) => {
      const preferred = [...(document ? [document] : []), ...logs.openFilesOf(log)];
      return incidentEvidence(log, incident).map((range) => locationOf(log, range, preferred));
    }),
  );

  connection.onRequest(messages.ReportMarkdownRequest, ({ uri, name }) =>
    answers.fromCase(uri, ({ diagnosis }) =>
      diagnosis.refusal ? null : markdownReport([{ path: name ?? fileNameOf(uri), diagnosis }]),
    ),
  );

  connection.onRequest(messages.TraceMarkdownRequest, (params) =>
    answers.atCursor(params, ({ log, offset }) => {
      const hit = locate(log, offset);
      return hit?.kind === 'trace' ? traceAsMarkdown(log, hit.row, hit.trace) : null;
    }),
  );

  connection.onRequest(messages.CheckPeriodRequest, ({ uri, from, to }) =>
    answers.fromCase(uri, ({ theCase }) => refusalOfPeriod(theCase, from, to)),
  );

  connection.onRequest(messages.ViewChoicesRequest, ({ uri, kind }) =>
    answers.fromCase(uri, (log) => viewChoices(log, kind)),
  );
}
