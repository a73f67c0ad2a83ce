#!/usr/bin/env node
import { createRequire } from 'node:module';
import { inspect } from 'node:util';
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../../package.json';
import { printable } from '../common/words';
import { InputError } from '../sources/bytes';
import { FILES, inputsOf, parseDuration, parseTime } from './arguments';
import { addExportCommand } from './export';
import { follow } from './follow';
import { addGateOptions, loadBaseline } from './gate';
import type { FollowOptions } from './episode-printer';
import { addMcpCommand } from './mcp';
import { ExitStatus, refuse, watchOutput } from './output';
import { addQueryCommands } from './query-commands';
import type { RedactOptions } from './redact';
import { report } from './report';

const DEFAULT_LATENESS_MS = 10_000;
const MAPPING = 'write what each stand-in stands for to this new file';

const program = new Command('apiserver-log')
  .description('Reads kube-apiserver logs: what was slow or failing, when, and who was hit.')
  .version(version)
  .showHelpAfterError('(--help shows the usage)')
  .addHelpText('after', '\nExit status: 0 read, 1 a --fail-on condition was met, 2 wrong call or unreadable input.')
  .exitOverride();

const reportCommand = program
  .command('report')
  .description('give the verdict, the incidents and the failing webhooks; several apiserver logs are also compared')
  .argument('[inputs...]', `folders, archives, or ${FILES}`)
  .addOption(
    new Option('--format <format>', 'output format')
      .choices(['text', 'markdown', 'md', 'json', 'html'])
      .default('text'),
  );
addGateOptions(reportCommand)
  .option('--together', 'read the logs as one case: rotated parts of a log, or the logs of several apiservers')
  .addOption(
    new Option('--since <time>', "only what went on at or after this time, on the log's clock")
      .argParser(parseTime)
      .conflicts('follow'),
  )
  .addOption(
    new Option('--until <time>', 'only what went on at or before this time').argParser(parseTime).conflicts('follow'),
  )
  .addOption(new Option('--order <order>', 'of the incidents').choices(['severity', 'time']).default('severity'))
  .option('--all', 'list everything, not only the most serious')
  .addOption(new Option('--brief', 'give only the verdict and the notices').conflicts('all'))
  .addOption(new Option('--redact', "give stand-ins for the cluster's names and addresses").conflicts('follow'))
  .addOption(new Option('--mapping <file>', MAPPING).implies({ redact: true }).conflicts('follow'))
  .option('-f, --follow', 'keep reading one log, and print when an episode begins, worsens and ends')
  .addOption(
    new Option('--lateness <duration>', 'with --follow: how long an episode must be calm to count as over')
      .argParser(parseDuration)
      .default(DEFAULT_LATENESS_MS, '10s'),
  )
  .action(async (files: string[], options: FollowOptions & { follow?: boolean }, command: Command) => {
    const paths = inputsOf(files, command);
    if (!(await loadBaseline(options, command))) return;
    if (!options.follow) return report(paths, options);
    if (paths.length > 1 || !['text', 'json'].includes(options.format))
      command.error('error: --follow takes one log, and prints text or json');
    return follow(paths[0], options);
  });

addQueryCommands(program);

program
  .command('redact')
  .description("copy logs with stand-ins for the cluster's names and addresses, and without secrets and bodies")
  .argument('[files...]', FILES)
  .requiredOption('--out <folder>', 'where the copies go; nothing is overwritten')
  .option('--mapping <file>', MAPPING)
  .action(async (files: string[], options: RedactOptions, command: Command) =>
    (await import('./redact')).redact(inputsOf(files, command), options),
  );
addExportCommand(program);
addMcpCommand(program);

program
  .command('lsp')
  .description('start the language server on standard input and output, for an editor')
  .option('--stdio', 'accepted because editors pass it')
  .allowUnknownOption()
  .allowExcessArguments()
  // Loaded only now, so that the other commands do not pay for its start-up.
  .action(() => void createRequire(__filename)('./server.js'));

watchOutput();
program.parseAsync().catch((error: unknown) => {
  if (error instanceof InputError) refuse('error', error.message);
  else if (!(error instanceof CommanderError))
    process.stderr.write(
      `${inspect(error)
        .split('\n')
        .map((line) => printable(line))
        .join('\n')}\n`,
    );
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? ExitStatus.Read : ExitStatus.Unreadable;
});
