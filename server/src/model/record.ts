import type { Line, Footprint } from './source';
import type { Stamp } from './time';

/** klog's severity letter. */
export type Level = 'I' | 'W' | 'E' | 'F';

/** How a record is written. `zap` also stands for capnslog, which etcd used before it. `plain` has no header of its own. */
export type Syntax = 'klog' | 'zap' | 'audit' | 'logfmt' | 'plain';

/** One log call. `text` is its first line, from the klog header on where it has one. */
export interface LogRecord extends Line {
  /** Where the message starts in `text`. */
  messageStart: number;
  /** How many characters of a collector's prefix stand before `text`. */
  prefixLength: number;
  /** Undefined where the header was clipped off. */
  level: Level | undefined;
  stamp: Stamp;
  /** Zero where the log does not say. */
  pid: number;
  /** `file.go:line`, for formats that keep it outside the text. */
  caller: string | undefined;
  /** Who wrote it, as far as a prefix, a wrapper or a bundle's section heading tells. */
  source: string;
  /** The further lines of a multi-line record, without their prefixes. */
  continuation: Line[] | undefined;
  /** For last words without a time of their own: when a collector got them, in UTC. */
  collectedMs?: number;
  /** Absent for klog. */
  syntax?: Syntax;
}

/** A record that is one line, and has no header. */
export function bareRecord(
  { text, map, index, line, lineOffset }: Line,
  source: string,
  stamp: Stamp,
  syntax: Syntax,
): LogRecord {
  return {
    text,
    map,
    index,
    line,
    lineOffset,
    messageStart: 0,
    prefixLength: 0,
    level: undefined,
    stamp,
    pid: 0,
    caller: undefined,
    source,
    continuation: undefined,
    syntax,
  };
}

export function messageOf(record: LogRecord): string {
  const first = record.text.slice(record.messageStart);
  return record.continuation ? [first, ...record.continuation.map((line) => line.text)].join('\n') : first;
}

export function lastLineOf(record: LogRecord): Line {
  return record.continuation?.at(-1) ?? record;
}

/** The place of a record, or of the block with these first and last lines. */
export function footprintOf(first: LogRecord, last: LogRecord = first): Footprint {
  const offset = first.map.startOf(first.index);
  const { map, index, text } = lastLineOf(last);
  return {
    offset,
    extentStart: first.map.extentStart(first.index - first.prefixLength),
    extentEnd: map.extentEnd(index + text.length),
    line: first.line,
    column: offset - first.lineOffset,
  };
}
