// `export`.
import { type Command, Option } from 'commander';
import { listOf } from '../common/words';
import type { FilterOptions } from '../query/period';
import { PerfettoExport, perfettoJson } from '../query/perfetto';
import { FILES, inputsOf, parseCount, parseDuration, parseTime } from './arguments';
import { nameOfCase, openOrRefuse } from './open';
import { Output, refuse, warn } from './output';

/** About 40 MB, which a browser opens in a few seconds. */
const DEFAULT_LIMIT = 100_000;
const MOST_NAMED_INCIDENTS = 20;

interface ExportOptions extends Pick<FilterOptions, 'since' | 'until' | 'minDuration'> {
  incident?: string;
  limit: number;
}

export function addExportCommand(program: Command): void {
  program
    .command('export')
    .description(
      "write requests with their phases, incidents and etcd's events as a timeline; several logs are one case",
    )
    .argument('[files...]', FILES)
    .addOption(
      new Option('--format <format>', 'Trace Event JSON, for Perfetto').choices(['perfetto']).default('perfetto'),
    )
    .addOption(
      new Option('--incident <id>', 'only the time of this incident: storage-stall-2').conflicts(['since', 'until']),
    )
    .option(
      '--since <time>',
      "only what ran at or after [[YYYY-]MM-DD ]HH:MM[:SS[.mmm]], on the log's clock",
      parseTime,
    )
    .option('--until <time>', 'only what ran at or before this time', parseTime)
    .option('--min-duration <duration>', 'only requests this long: 750ms, 2s', parseDuration)
    .option('--limit <count>', 'of more requests than this, only the slowest', parseCount, DEFAULT_LIMIT)
    .action((files: string[], options: ExportOptions, command: Command) =>
      exportCase(inputsOf(files, command), options),
    );
}

async function exportCase(
  paths: string[],
  { incident: id, limit, since, until, minDuration }: ExportOptions,
): Promise<void> {
  const name = nameOfCase(paths);
  const perfetto = new PerfettoExport();
  try {
    const diagnosis = (await openOrRefuse(paths, { index: perfetto.indexOptions }))?.diagnosis;
    if (!diagnosis) return;
    const { theCase, incidents, notices } = diagnosis;
    const incident = incidents.find((one) => one.id === id);
    if (id !== undefined && !incident) {
      const ids = listOf(
        incidents.map((one) => one.id),
        MOST_NAMED_INCIDENTS,
      );
      return refuse(name, `no incident is called ${id}; it has ${ids || 'none'}`);
    }
    if (Number.isNaN(incident?.startMs ?? theCase.firstMs)) return refuse(name, 'it has no times, and so no timeline');
    const timeline = perfetto.timeline(diagnosis, { since, until, minDuration }, limit, incident);
    for (const message of [...notices.map((notice) => notice.message), ...timeline.leftOut]) warn(name, message);
    if (timeline.tracks.length === 0)
      warn(name, 'no request, incident or event of etcd matches; the timeline is empty');
    await new Output().writeAll(perfettoJson(theCase, timeline));
  } finally {
    perfetto.close();
  }
}
