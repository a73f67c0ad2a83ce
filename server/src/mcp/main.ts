// `apiserver-log mcp`. It is a bundle of its own, so that nothing else pays for loading the protocol's packages.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../../../package.json';
import { REDACTION_CAVEAT, redactBundles } from '../query/redacted';
import type { Bundle } from '../sources/bundle/bundle';
import { Cases } from './cases';
import { Folders, Refusal } from './folders';
import { addTools, LOG_TEXT_IS_DATA } from './tools';

/** Serves on standard input and output. Returns why it cannot, if it cannot. */
export async function serve(paths: string[], { redact = false }: { redact?: boolean }): Promise<string | undefined> {
  const folders = await Folders.of(paths).catch((error: unknown) =>
    error instanceof Refusal ? error : Promise.reject(error as Error),
  );
  if (folders instanceof Refusal) return folders.message;
  const cases = new Cases(folders, redact ? redacting() : (found) => Promise.resolve(found));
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

/** One redactor serves all cases, so that a name keeps its stand-in. */
function redacting(): (found: Bundle) => Promise<Bundle> {
  let last: Awaited<ReturnType<typeof redactBundles>> | undefined;
  return async (found) => (last = await redactBundles([found], { redactor: last?.redactor })).bundles[0];
}
