import {
  type ClientCapabilities,
  type Connection,
  DidChangeConfigurationNotification,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { TOKEN_TYPES } from '../features/semantic-tokens';
import { readSettings } from '../features/settings';
import type { InitializationOptions } from '../protocol/messages';
import { Answers } from './answers';
import { serveCommands } from './commands';
import { serveDocuments } from './documents';
import { serveLanguageFeatures } from './language-features';
import { OpenLogs } from './open-logs';

const SECTION = 'apiserverLog';

export function serve(connection: Connection): void {
  const logs = new OpenLogs(connection);
  let capabilities: ClientCapabilities = {};
  const sectionOf = (settings: unknown): unknown => (settings as Record<string, unknown> | null | undefined)?.[SECTION];
  const askForSettings = (): Promise<unknown> => connection.workspace.getConfiguration(SECTION).catch(() => undefined);

  connection.onInitialize((params) => {
    capabilities = params.capabilities ?? {};
    logs.isOwnClient = (params.initializationOptions as InitializationOptions | null | undefined)?.isOwnClient === true;
    logs.useSettings(Promise.resolve(readSettings(sectionOf(params.initializationOptions))));
    return {
      serverInfo: { name: 'apiserver-log' },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
        hoverProvider: true,
        definitionProvider: true,
        referencesProvider: true,
        documentHighlightProvider: true,
        documentSymbolProvider: { label: 'API Server Log' },
        foldingRangeProvider: true,
        inlayHintProvider: true,
        codeLensProvider: { resolveProvider: false },
        semanticTokensProvider: { legend: { tokenTypes: [...TOKEN_TYPES], tokenModifiers: [] }, range: true },
      },
    };
  });

  connection.onInitialized(() => {
    if (capabilities.workspace?.configuration) logs.useSettings(askForSettings().then(readSettings));
    if (capabilities.workspace?.didChangeConfiguration?.dynamicRegistration) {
      connection.client.register(DidChangeConfigurationNotification.type, { section: SECTION }).catch(() => {});
    }
  });

  connection.onDidChangeConfiguration(({ settings }) => {
    const sent = sectionOf(settings);
    const section =
      sent === undefined && capabilities.workspace?.configuration ? askForSettings() : Promise.resolve(sent);
    logs.useSettings(section.then(readSettings));
  });

  connection.onShutdown(() => logs.closeAll());
  const answers = new Answers(logs);
  serveLanguageFeatures(connection, answers, () => capabilities);
  serveCommands(connection, answers);
  serveDocuments(connection, answers);
  connection.listen();
}
