// `mcp`.
import { createRequire } from 'node:module';
import type { Command } from 'commander';
import { printable } from '../common/words';
import type * as McpBundle from '../mcp/main';
import { exitOnSignals } from './open';

export function addMcpCommand(program: Command): void {
  program
    .command('mcp')
    .description('answer an assistant: a read-only MCP server on standard input and output')
    .argument('[folders...]', 'the only folders that it reads under', ['.'])
    .option('--redact', "give stand-ins for the cluster's names and addresses")
    .action(async (folders: string[], options: { redact?: boolean }, command: Command) => {
      exitOnSignals();
      const { serve } = createRequire(__filename)('./mcp.js') as typeof McpBundle;
      const refusal = await serve(folders, options);
      if (refusal !== undefined) command.error(`error: ${printable(refusal)}`);
    });
}
