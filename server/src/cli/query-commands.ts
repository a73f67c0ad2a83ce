// The commands that list and count, and the filters that they share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { REQUEST_ORDERS } from '../query/requests/query';
import { TOP_KEYS, TOP_ORDERS, type TopKey } from '../query/requests/top';
import { FILES, inputsOf, parseCount, parseDuration, parseTime } from './arguments';
import { listRequests, listTop, QUERY_FORMATS, type RequestsOptions, type TopOptions } from './requests';
import { listTraces, type TracesOptions } from './traces';

export function addQueryCommands(program: Command): void {
  const top = program
    .command('top')
    .description('count requests and their time, by user, client, verb and so on; several logs are one case')
    .addOption(
      new Option('--by <keys>', `one or more of ${TOP_KEYS.join(', ')}, comma-separated`)
        .argParser(parseKeys)
        .default(['user'], 'user'),
    );
  addRequestFilters(addFilters(top, 'requests', QUERY_FORMATS))
    .addOption(
      new Option('--sort <order>', 'what comes first: the most of').choices(Object.keys(TOP_ORDERS)).default('time'),
    )
    .action((files: string[], options: TopOptions, command: Command) => listTop(inputsOf(files, command), options));

  const requests = program
    .command('requests')
    .description('list requests, each once, from audit events, HTTP lines and traces; several logs are one case');
  addRequestFilters(addFilters(requests, 'requests', QUERY_FORMATS))
    .addOption(
      new Option('--sort <order>', 'earliest first, slowest first or file order')
        .choices(REQUEST_ORDERS)
        .default('time'),
    )
    .action((files: string[], options: RequestsOptions, command: Command) =>
      listRequests(inputsOf(files, command), options),
    );

  addFilters(program.command('traces').description('list the Trace blocks'), 'traces', ['table', 'jsonl', 'csv'])
    .addOption(
      new Option('--sort <order>', 'file order, slowest first or earliest first')
        .choices(['line', 'duration', 'time'])
        .default('line'),
    )
    .action((files: string[], options: TracesOptions, command: Command) =>
      listTraces(inputsOf(files, command), options),
    );
}

function addFilters(command: Command, rows: string, formats: readonly string[]): Command {
  return command
    .argument('[files...]', FILES)
    .addOption(new Option('--format <format>', 'output format').choices(formats).default('table'))
    .option(
      '--min-duration <duration>',
      `only ${rows} this long: 750ms, 2s, 1m; a bare number is milliseconds`,
      parseDuration,
    )
    .option('--verb <verbs>', 'only these verbs, comma-separated: PUT, update')
    .option('--resource <resources>', 'only these resources: leases')
    .option('-n, --namespace <namespaces>', 'only these namespaces')
    .option('--client <text>', 'only user agents that hold this text, or this address')
    .option('--audit-id <id>', 'only audit IDs that start like this')
    .option(
      '--since <time>',
      `only ${rows} that ran at or after [[YYYY-]MM-DD ]HH:MM[:SS[.mmm]], on the log's clock`,
      parseTime,
    )
    .option('--until <time>', `only ${rows} that ran at or before this time`, parseTime)
    .option('--limit <count>', 'print no more than this many', parseCount);
}

function addRequestFilters(command: Command): Command {
  return command
    .option('--user <users>', 'only these users; * stands for any text: "system:node:*"')
    .option('--code <codes>', 'only these status codes: 429, 5xx', parseCodes)
    .option('--node <nodes>', 'only the apiservers on these nodes');
}

function parseKeys(text: string): TopKey[] {
  const keys = text.split(',').map((word) => TOP_KEYS.find((key) => key === word.trim().toLowerCase()));
  if (keys.includes(undefined)) throw new InvalidArgumentError(`Give one or more of ${TOP_KEYS.join(', ')}.`);
  return [...new Set(keys as TopKey[])];
}

function parseCodes(text: string): string {
  if (!text.split(',').every((code) => /^[1-5](?:\d\d|xx)$/i.test(code.trim())))
    throw new InvalidArgumentError('Give codes such as 429 or 5xx, comma-separated.');
  return text;
}
