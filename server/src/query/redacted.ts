// Redacted copies of a case's logs. Whatever is made from the copies is redacted, in any format, without knowing of it.
import { setImmediate } from 'node:timers/promises';
import { mapBlocks } from '../export/redaction/blocks';
import { Redactor } from '../export/redaction/redactor';
import type { Bundle } from '../sources/bundle/bundle';
import type { PassedOver } from '../sources/bundle/search';
import { describeReadError, isReadError } from '../sources/bytes';
import { type LogFile, makeRereadable, type Rereadable } from '../sources/input';
import { TemporaryFolder } from '../sources/temporary';
import { bytesOf } from '../sources/text-copy';

export type { Redactor };

export const REDACTION_CAVEAT =
  "Names and secrets are known by their shape or by where they stand. One that appears only in free text, such as a webhook's " +
  "message or another program's lines, can remain: read the result before you share it.";

export interface RedactOptions {
  signal?: AbortSignal;
  /** That of an earlier call, to keep its stand-ins. */
  redactor?: Redactor;
  onProgress?: (fraction: number) => void;
}

/** A log whose names have been learned. */
export interface StudiedLog {
  log: LogFile;
  text: Rereadable;
  isTruncated: boolean;
}

export interface Study {
  redactor: Redactor;
  studied: StudiedLog[];
  /** Why a log could not be read. */
  errors: Map<LogFile, string>;
  close(): void;
}

/** The first pass. It takes all logs, since a name that one of them explains can stand unexplained in another. */
export async function study(
  logs: LogFile[],
  { signal, redactor = new Redactor(), onProgress }: RedactOptions,
): Promise<Study> {
  const opened: Rereadable[] = [];
  const result: Study = {
    redactor,
    studied: [],
    errors: new Map(),
    close: () => opened.forEach((text) => text.close()),
  };
  for (const { node } of logs) if (node) redactor.learnNode(node);
  for (const [at, log] of logs.entries()) {
    try {
      const studied = { log, text: await makeRereadable(log), isTruncated: false };
      opened.push(studied.text);
      const chunks = studied.text.read(
        (fraction) => onProgress?.((at + fraction) / logs.length),
        () => (studied.isTruncated = true),
      );
      const blocks = mapBlocks(chunks, (text, column) => (redactor.learn(text, column), ''));
      while (!(await blocks.next()).done) await setImmediate(undefined, { signal });
      result.studied.push(studied);
    } catch (error) {
      if (isReadError(error) && !signal?.aborted) result.errors.set(log, describeReadError(error));
      else {
        result.close();
        throw error;
      }
    }
  }
  return result;
}

/** The second pass. */
export function redactedBytesOf(
  { text, isTruncated }: StudiedLog,
  redactor: Redactor,
  isGzipped = false,
): AsyncIterable<Buffer> {
  const blocks = mapBlocks(text.read(), (block, column) => redactor.text(block, column));
  return bytesOf(blocks, isTruncated ? 'broken-gzip' : isGzipped ? 'gzip' : 'plain');
}

/** The same bundles, of temporary copies under redacted paths. A log that cannot be read is passed over. */
export async function redactBundles(
  bundles: Bundle[],
  { onProgress, ...options }: RedactOptions = {},
): Promise<{ bundles: Bundle[]; redactor: Redactor }> {
  const logs = bundles.flatMap((bundle) => bundle.logs);
  const learned = await study(logs, { ...options, onProgress: (fraction) => onProgress?.(fraction / 2) });
  const { redactor, studied, errors } = learned;
  const scratches = bundles.map(() => new TemporaryFolder());
  const copies = new Map<LogFile, LogFile>();
  try {
    for (const each of studied) {
      const { log } = each;
      const scratch = scratches[bundles.findIndex((bundle) => bundle.logs.includes(log))];
      const diskPath = await scratch.keep(redactedBytesOf(each, redactor), options.signal);
      const node = log.node && redactor.text(log.node, 'node');
      copies.set(log, { ...log, path: redactor.path(log.path), diskPath, node });
      onProgress?.((1 + copies.size / studied.length) / 2);
    }
  } catch (error) {
    for (const scratch of scratches) scratch.remove();
    throw error;
  } finally {
    learned.close();
  }
  const unreadable = (log: LogFile): PassedOver[] =>
    errors.has(log)
      ? [{ path: log.path, reason: 'unreadable', why: errors.get(log), isNamed: log.isNamed, isLost: true }]
      : [];
  const copyOf = (bundle: Bundle, at: number): Bundle => ({
    ...bundle,
    logs: bundle.logs.flatMap((log) => copies.get(log) ?? []),
    passedOver: [...bundle.passedOver, ...bundle.logs.flatMap(unreadable)].map((file) => ({
      ...file,
      path: redactor.path(file.path),
      // A system's message ends in the path.
      why: file.why?.replace(/,? \w+ '.*/s, ''),
    })),
    runs: bundle.runs.map((run) => redactor.path(run)),
    close() {
      scratches[at].remove();
      bundle.close();
    },
  });
  return { redactor, bundles: bundles.map(copyOf) };
}
