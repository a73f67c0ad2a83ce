import type { Level, LogRecord } from '../model/record';
import type { Line } from '../model/source';
import { yearlessStamp } from '../model/time';
import type { TraceLine } from '../model/trace';
import { findFirstAnchor, klogHeaderEnd, traceAnchorEnd } from './anchors';
import type { Assembler } from './assembler';
import { findEndOfMessage, findEndOfTraceLine } from './boundaries';
import { readInteger, readTimeOfDayMs, readTwoDigits } from './numbers';
import { matchPrefix, sourceOfPrefix } from './prefix';
import { sliceLine } from './source-map';
import { kindOfBody } from './trace-line';
import { type Envelope, joinSources, type Unwrapped } from './wrappers/wrapper';

const SPACE = 32;
/** A record of etcd's client, which has no klog header to be found by. */
const JSON_RECORD = ' {"level":"';

/** Cuts an unwrapped line into its prefix and its records: usually one, but all of them if the line breaks were lost. */
export class Segmenter {
  constructor(private readonly assembler: Assembler) {}

  read(line: Line, envelope: Envelope, unwrap: Unwrapped): void {
    const { text } = line;
    let headerEnd = text.charCodeAt(0) === 84 ? -1 : klogHeaderEnd(text, 0);
    const hasNoPrefix = headerEnd >= 0 || envelope.header !== undefined || traceAnchorEnd(text, 0) >= 0;
    let start = hasNoPrefix ? 0 : findFirstAnchor(text);
    if (start < 0) return this.readLoose(line, envelope.source);
    const prefix = start === 0 ? '' : text.slice(0, start);
    const source = start === 0 ? envelope.source : joinSources(envelope.source, sourceOfPrefix(prefix));

    for (let isFirst = true; isFirst || start < text.length; isFirst = false) {
      if (start > 0) headerEnd = klogHeaderEnd(text, start);
      const header = isFirst ? envelope.header : undefined;
      const isBare = header !== undefined || (headerEnd < 0 && traceAnchorEnd(text, start) >= 0);
      const messageStart = headerEnd >= 0 ? headerEnd : isBare ? start : text.indexOf('] ', start) + 2;

      const anchorEnd = traceAnchorEnd(text, messageStart);
      let bodyStart = anchorEnd;
      while (anchorEnd >= 0 && bodyStart < text.length && text.charCodeAt(bodyStart) <= SPACE) bodyStart++;
      const kind = anchorEnd < 0 ? undefined : kindOfBody(text, bodyStart);
      const next = kind
        ? findEndOfTraceLine(text, kind, start, messageStart, bodyStart)
        : header
          ? text.length
          : findEndOfMessage(text, messageStart, this.assembler.isBlockOpen);

      let end = next;
      let json = -1;
      if (!isFirst || next < text.length) {
        if (next < text.length && prefix !== '') end = withoutTrailingPrefix(text, messageStart, next, prefix);
        if (!kind || kind === 'end') json = text.slice(0, end).indexOf(JSON_RECORD, messageStart);
        end = start + text.slice(start, json < 0 ? end : json).trimEnd().length;
      }

      const entry: LogRecord & { kind: TraceLine['kind'] | undefined; bodyStart: number } = {
        text: end - start === text.length ? text : text.slice(start, end),
        map: line.map,
        index: line.index + start,
        line: line.line,
        lineOffset: line.lineOffset,
        messageStart: Math.min(messageStart, end) - start,
        prefixLength: isFirst ? start : 0,
        level: headerEnd >= 0 ? (text[start] as Level) : header?.level,
        stamp: headerEnd >= 0 ? readKlogStamp(text, start) : (header?.stamp ?? NaN),
        pid: headerEnd >= 0 ? readKlogPid(text, start) : (header?.pid ?? 0),
        caller: header?.caller,
        source,
        continuation: undefined,
        kind,
        bodyStart: bodyStart - start,
      };
      if (kind) this.assembler.traceLine(entry as TraceLine, prefix);
      else this.assembler.record(entry, prefix);
      if (json >= 0) unwrap(sliceLine(line, json + 1, next), { source });
      start = next;
    }
  }

  readLoose(line: Line, source: string): void {
    this.assembler.looseLine(line, source);
  }

  continuesValue(line: Line): boolean {
    return this.assembler.continuesValue(line);
  }
}

function readKlogStamp(text: string, start: number): number {
  return yearlessStamp(
    readTwoDigits(text, start + 1),
    readTwoDigits(text, start + 3),
    readTimeOfDayMs(text, start + 6),
  );
}

function readKlogPid(text: string, start: number): number {
  let at = start + 18;
  while (text.charCodeAt(at) > SPACE) at++;
  while (text.charCodeAt(at) <= SPACE) at++;
  return readInteger(text, at);
}

/** When a prefixed log is flattened, each record is followed by the next one's prefix. */
function withoutTrailingPrefix(text: string, from: number, to: number, prefix: string): number {
  const start = to - prefix.length;
  return start >= from && matchPrefix(prefix, text.slice(start, to)) === prefix.length ? start : to;
}
