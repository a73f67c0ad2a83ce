import type { Connection } from 'vscode-languageserver/node';
import { markdownReport } from '../export/markdown';
import { routineFolds, traceFolds } from '../features/folding';
import { locate } from '../features/locate';
import { findTrace, incidentEvidence } from '../features/navigation';
import { refusalOfPeriod } from '../features/period';
import { traceAsMarkdown } from '../features/trace-markdown';
import { viewChoices } from '../features/view-choices';
import { buildView } from '../features/views';
import { AcrossRequest } from '../protocol/across';
import * as messages from '../protocol/messages';
import { fileNameOf } from '../protocol/uris';
import { findAcross } from './across';
import type { OpenLogs } from './open-logs';

/** The requests behind the extension's own commands. */
export function serveCommands(connection: Connection, logs: OpenLogs): void {
  connection.onRequest(messages.FindTraceRequest, ({ uri, position, target }) =>
    logs.answer(uri, (log) => findTrace(log, position, target)),
  );

  connection.onRequest(AcrossRequest, ({ uri, position, target }, token) =>
    findAcross(logs, { uri, position, token }, target),
  );

  connection.onRequest(messages.FoldLinesRequest, ({ uri, kind }) =>
    logs.answer(uri, (log) =>
      (kind === 'traces' ? traceFolds(log.index).blocks : routineFolds(log)).map((fold) => fold.startLine),
    ),
  );

  connection.onRequest(messages.EvidenceRequest, ({ uri, incident }) =>
    logs.answer(uri, (log) => incidentEvidence(log, incident)),
  );

  connection.onRequest(messages.ReportMarkdownRequest, ({ uri, name }) =>
    logs.answer(uri, ({ diagnosis }) =>
      diagnosis.refusal ? null : markdownReport([{ path: name ?? fileNameOf(uri), diagnosis }]),
    ),
  );

  connection.onRequest(messages.TraceMarkdownRequest, ({ uri, position }) =>
    logs.answer(uri, (log) => {
      const hit = locate(log, log.text.offsetAt(position));
      return hit?.kind === 'trace' ? traceAsMarkdown(log, hit.row, hit.trace) : null;
    }),
  );

  connection.onRequest(messages.ViewRequest, ({ source, filter }, token) =>
    logs.answerInSlices(source, (log) => buildView(log, filter), token),
  );

  connection.onRequest(messages.CheckPeriodRequest, ({ uri, from, to }) =>
    logs.answer(uri, ({ diagnosis }) => refusalOfPeriod(diagnosis.theCase, from, to)),
  );

  connection.onRequest(messages.ViewChoicesRequest, ({ uri, kind }) =>
    logs.answer(uri, (log) => viewChoices(log, kind)),
  );
}
