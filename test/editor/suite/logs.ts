// The logs of the suite. What a test expects is read from their text.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Position, Uri } from 'vscode';
import { get, record, startLine, update, webhookFailure } from '../../overview/write-log.mjs';

export const WEBHOOK = 'policy.example.com';

/** Traces 1 to 3 wait on storage together. Trace 2 is the slowest, and trace 4 has a Txn of 200 ms. */
export const LOG = [
  startLine(0),
  ...['apps', 'batch', 'policy', 'autoscaling'].map((group, at) =>
    record('I', 100 + at, 'handler.go:275', `Adding GroupVersion ${group} v1 to ResourceManager`),
  ),
  update({ id: 1, startMs: 31_000, durationMs: 2000 }),
  update({ id: 2, startMs: 27_010, durationMs: 6000, resource: 'secrets', client: 'Helm/3' }),
  get({ id: 3, startMs: 32_220, durationMs: 800 }),
  webhookFailure(60_000, WEBHOOK),
  webhookFailure(61_000, WEBHOOK),
  update({ id: 4, startMs: 99_000, durationMs: 700, idleMs: 500 }),
].join('');

export const LATER_TRACE = update({ id: 5, startMs: 200_000, durationMs: 9000 });
export const ONE_LINE_LOG = LOG.trimEnd().replaceAll('\n', ' ');

export function writeLog(name, contents = LOG) {
  const path = join(process.env.SCRATCH_DIR, name);
  writeFileSync(path, contents);
  return Uri.file(path);
}

/** Where `words` first stand in `text`. */
export function placeOf(words, text = LOG) {
  assert(text.includes(words), `The text has no ${words}`);
  const lines = text.slice(0, text.indexOf(words)).split('\n');
  return new Position(lines.length - 1, lines.at(-1).length);
}

export const lineOf = (words, text = LOG) => placeOf(words, text).line;
export const linesWith = (words, text = LOG) =>
  text.split('\n').flatMap((line, at) => (line.includes(words) ? [at] : []));
export const traceIdsIn = (text) => [...new Set(Array.from(text.matchAll(/Trace\[(\d+)\]/g), ([, id]) => Number(id)))];
