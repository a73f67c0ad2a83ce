import type { ExtensionContext } from 'vscode';
import { registerCommands } from './commands';
import { detectLogs } from './detection';
import { registerOverview } from './overview';
import { Server } from './server';
import { showStatus } from './status-bar';
import { StreamedFiles } from './streamed-files';
import { registerViewCommands } from './view-commands';
import { Views } from './views';

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  server = new Server(context);
  const files = new StreamedFiles(server);
  const views = new Views(server, files);
  context.subscriptions.push(
    files,
    views,
    ...showStatus(server),
    ...registerCommands(server, files),
    ...registerViewCommands(server, views),
    ...registerOverview({ extensionUri: context.extensionUri, server, files, views }),
    ...detectLogs(context.workspaceState, server),
  );
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
