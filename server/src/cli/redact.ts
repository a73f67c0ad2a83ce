// `redact`: copies of the logs themselves, to hand on.
import { createReadStream, createWriteStream, existsSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { countOf, printable } from '../common/words';
import { Redactor } from '../export/redaction/redactor';
import { REDACTION_CAVEAT, redactBundle } from '../query/redacted';
import { type Bundle, findLogs } from '../sources/bundle/bundle';
import { LOST_LOGS_NOTE } from '../sources/bundle/search';
import { LogFeed } from '../sources/feed';
import { type LogFile, readInput, STANDARD_INPUT } from '../sources/input';
import { attempt, exitOnSignals } from './open';
import { clearProgress, Output, ProgressLine, refuse, warn } from './output';
import { writeMapping } from './redaction';

export interface RedactOptions {
  out: string;
  mapping?: string;
}

interface Opened {
  input: string;
  bundle: Bundle;
}

export async function redact(inputs: string[], { out, mapping }: RedactOptions): Promise<void> {
  const around = inputs.find((input) => isWithin(out, input));
  if (around) return refuse(out, `is within the input ${around}; give a folder outside it`);
  if (mapping && isWithin(mapping, out))
    return refuse(mapping, 'is within the folder that you will share; keep it apart');
  if (mapping && existsSync(mapping)) return refuse(mapping, 'exists already, and nothing is overwritten');

  exitOnSignals();
  const opened: Opened[] = [];
  for (const input of new Set(inputs)) {
    const bundle = await attempt(input, () => findLogs([input]));
    if (bundle) opened.push({ input, bundle });
  }
  for (const { input, bundle } of opened)
    if (bundle.logs.length === 0)
      refuse(input, `no apiserver, audit or etcd log found among its ${countOf(bundle.fileCount, 'file')}`);
  const redactor = new Redactor();
  const copies: { from: string; to: string }[] = [];
  const losses: string[] = [];
  for (const { input, bundle } of opened) {
    for (const { path, why, isLost } of bundle.passedOver) if (isLost && why) warn(path, why);
    const progress = new ProgressLine(input);
    const options = { keepsGzip: true, onProgress: (fraction: number) => progress.show(fraction) };
    const redacted = await attempt(input, () => redactBundle(bundle, redactor, options).finally(clearProgress));
    for (const { path, why, isLost } of bundle.isOneFile ? [] : (redacted?.passedOver ?? []))
      if (isLost) losses.push(printable(`${path.split('/').slice(-2).join('/')}: ${why}`));
    for (const [at, { path, diskPath }] of redacted?.logs.entries() ?? []) {
      const log = bundle.logs[at];
      const why = redacted?.passedOver.find((file) => file.path === path && file.isLost)?.why;
      if (why) refuse(log.path, why);
      if (await holdsRecords(diskPath))
        copies.push({ from: diskPath, to: join(out, pathOfCopy(log, opened, redactor)) });
      else if (!why) refuse(log.path, 'no record of a control plane found, and only logs can be redacted');
    }
  }
  const note = losses.length > 0 ? join(out, LOST_LOGS_NOTE) : undefined;
  const taken = [...copies.map(({ to }) => to), note].find((to) => to && existsSync(to));
  if (taken) return refuse(taken, 'exists already, and nothing is overwritten');
  if (copies.length === 0) return;

  const written: string[] = [];
  for (const { from, to } of copies)
    await attempt(to, async () => {
      await mkdir(dirname(to), { recursive: true });
      await pipeline(createReadStream(from), createWriteStream(to, { flags: 'wx' }));
      written.push(to);
    });
  if (note) await attempt(note, () => writeFile(note, `${losses.join('\n')}\n`, { flag: 'wx' }));
  const isMapped = mapping && (await writeMapping(mapping, redactor));
  const hasBundle = opened.some(({ bundle }) => !bundle.isOneFile);
  const lines = [
    `Wrote ${countOf(written.length, 'redacted log')}${hasBundle && !note ? ', and no other file' : ''}:`,
    ...written.map((path) => `  ${printable(path)}`),
    ...(note
      ? [`${countOf(losses.length, 'file')} could not be read. Share ${printable(note)} too, which says so.`]
      : []),
    ...(isMapped ? [`The real names are in ${printable(mapping)}. Do not share that file.`] : []),
    REDACTION_CAVEAT,
  ];
  await new Output().writeAll([`${lines.join('\n')}\n`]);
}

/** Its path below its input. Where two inputs could give the same, each gets a folder. */
function pathOfCopy(log: LogFile, opened: Opened[], redactor: Redactor): string {
  const nameOf = (input: string): string => (input === STANDARD_INPUT ? 'input.log' : basename(input));
  const at = opened.findIndex(({ bundle }) => bundle.logs.includes(log));
  const { input } = opened[at];
  const inner = log.path === input ? nameOf(input) : log.path.slice(input.replace(/[\\/]+$/, '').length + 1);
  const areApart =
    opened.length === 1 ||
    (opened.every(({ bundle }) => bundle.isOneFile) &&
      new Set(opened.map((each) => nameOf(each.input))).size === opened.length);
  // A name in an archive is never trusted to stay below the folder.
  const names = redactor
    .path(inner.replace(/\.xz$/, ''))
    .split(/[\\/]/)
    .filter((name) => !/^\.*$/.test(name));
  return join(areApart ? '' : `input-${at + 1}`, ...names);
}

async function holdsRecords(diskPath: string): Promise<boolean> {
  const feed = new LogFeed({ forEditor: false });
  for await (const chunk of readInput(diskPath)) {
    feed.push(chunk);
    if (feed.index.files[0].records > 0) break;
  }
  return feed.endForNow().files[0].records > 0;
}

function isWithin(path: string, folder: string): boolean {
  const way = relative(realPathOf(folder), realPathOf(path));
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

/** Of a path whose end need not exist yet. */
function realPathOf(path: string): string {
  const full = resolve(path);
  return existsSync(full) || dirname(full) === full
    ? realpathSync(full)
    : join(realPathOf(dirname(full)), basename(full));
}
