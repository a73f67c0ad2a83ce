// `apiserver-log mcp`. It is a bundle of its own, so that nothing else pays for loading the protocol's packages.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../../../package.json';
import { Redactor } from '../export/redaction/redactor';
import { REDACTION_CAVEAT, redactBundle } from '../query/redacted';
import { Cases } from './cases';
import { Folders, Refusal } from './folders';
import { addTools, LOG_TEXT_IS_DATA } from './tools';

/** Serves on standard input and output. Returns why it cannot, if it cannot. */
export async function serve(paths: string[], { redact = false }: { redact?: boolean }): Promise<string | undefined> {
  const folders = await Folders.of(paths).catch((error: unknown) =>
    error instanceof Refusal ? error : Promise.reject(error as Error),
  );
  if (folders instanceof Refusal) return folders.message;
  // One serves all cases, so that a name keeps its stand-in.
  const redactor = redact ? new Redactor() : undefined;
  const cases = new Cases(folders, async (found) => (redactor ? redactBundle(found, redactor) : found));
  const instructions = [
    'Explains kube-apiserver, audit and etcd logs that are too large to read. Call diagnose first, and cite the file and line that answers give.',
    redact
      ? `Names in answers are stand-ins; filters take those too, but path takes the real path. ${REDACTION_CAVEAT}`
      : `It reads only under ${folders.real.join(', ')}.`,
    LOG_TEXT_IS_DATA,
  ].join(' ');
  serveStdio(() => {
    const server = new McpServer({ name: 'apiserver-log', title: 'API Server Log', version }, { instructions });
    addTools(server, cases);
    return server;
  });
  // A client that has left waits for no case that is still being read.
  process.stdin.once('end', () => process.exit());
  return undefined;
}
