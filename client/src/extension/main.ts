import type { ExtensionContext } from 'vscode';
import { offerMcpServer } from './assistants';
import { Cases } from './cases/cases';
import { offerNeighbours } from './cases/neighbour-offer';
import { registerCaseOpening } from './cases/open-case';
import { offerParts } from './cases/parts-offer';
import { restoreCaseTabs } from './cases/restore-tabs';
import { SideBar } from './cases/side-bar';
import { registerJumpsAcross } from './commands/across';
import { registerCopying } from './commands/copy';
import { registerEvidence } from './commands/evidence';
import { registerPerfettoExport } from './commands/export-perfetto';
import { registerFolding } from './commands/fold';
import { registerHtmlReport } from './commands/html-report';
import { registerJumps } from './commands/jump';
import { registerLogOpening } from './commands/open-log';
import { registerViewOpening } from './commands/open-view';
import { registerRedactedReport } from './commands/redacted-report';
import { registerRevealInSource } from './commands/reveal-in-source';
import { detectLogs } from './detection';
import { offerToAnalyzeGzip } from './gzip-offer';
import { updateMenus } from './menus';
import { registerOverview } from './overview/register';
import { Server } from './server';
import { showStatus } from './status-bar';
import { StreamedFiles } from './streamed-files';
import { leadToReadableViews } from './views/readable-opening';
import { showSourceLines } from './views/source-lines';
import { Views } from './views/views';
import { watchOpenLogs } from './watching';

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  const { extensionUri } = context;
  server = new Server(context);
  const files = new StreamedFiles(server);
  const views = new Views(server, files);
  const cases = new Cases(context.workspaceState, server, files);
  context.subscriptions.push(
    files,
    cases,
    new SideBar({ server, cases }),
    offerNeighbours(context.globalState, server, cases),
    offerParts(server, cases),
    views,
    ...showSourceLines(views),
    leadToReadableViews(server, views),
    offerToAnalyzeGzip(),
    watchOpenLogs(),
    showStatus(server),
    updateMenus(server),
    ...registerLogOpening(extensionUri, files),
    ...registerViewOpening(server, views),
    registerRevealInSource(server),
    ...registerJumps(server),
    ...registerJumpsAcross(server),
    ...registerFolding(server),
    ...registerCopying(server),
    registerRedactedReport(extensionUri, server),
    registerEvidence(server),
    registerHtmlReport(extensionUri, server),
    registerPerfettoExport(extensionUri, server),
    ...offerMcpServer(context),
    ...registerOverview({ extensionUri, server, files, views }),
    restoreCaseTabs(context.workspaceState, cases),
    ...registerCaseOpening(context, { server, files, cases }),
    ...detectLogs(context.workspaceState, server),
  );
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
