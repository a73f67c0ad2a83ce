import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-languageserver-protocol/node';

const DIST = join(import.meta.dirname, '..', '..', 'dist');

/** The bundled server over standard input and output, as any editor starts it. */
export async function startServer({
  capabilities = {},
  command = [join(DIST, 'server.js'), '--stdio'],
  initializationOptions,
  onConnection,
} = {}) {
  const server = spawn(process.execPath, command, { stdio: ['pipe', 'pipe', 'inherit'] });
  const connection = createMessageConnection(
    new StreamMessageReader(server.stdout),
    new StreamMessageWriter(server.stdin),
  );
  const published = [];
  connection.onNotification('textDocument/publishDiagnostics', (params) => published.push(params));
  onConnection?.(connection);
  connection.listen();
  await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: null,
    capabilities,
    initializationOptions,
  });
  await connection.sendNotification('initialized', {});
  return {
    connection,
    published,
    pid: server.pid,
    open: (uri, text) =>
      connection.sendNotification('textDocument/didOpen', {
        textDocument: { uri, languageId: 'apiserver-log', version: 1, text },
      }),
    insert: (uri, version, position, text) =>
      connection.sendNotification('textDocument/didChange', {
        textDocument: { uri, version },
        contentChanges: [{ range: { start: position, end: position }, text }],
      }),
    ask: (method, uri, params) =>
      connection.sendRequest(`textDocument/${method}`, { textDocument: { uri }, ...params }),
    /** Resolves to the exit status. */
    async stop() {
      const exited = new Promise((resolve) => server.once('exit', resolve));
      await connection.sendRequest('shutdown');
      await connection.sendNotification('exit');
      const status = await exited;
      connection.dispose();
      return status;
    },
  };
}
