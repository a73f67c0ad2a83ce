import type { LoggedRequest } from '../../model/request';
import { LIMITS, type LogSink } from '../../model/sink';
import type { Line } from '../../model/source';
import { isFurtherPiece, MAX_PREFIX_CHARS } from '../../text/cuts';
import { type ObjectReader, parseJson } from '../../text/objects';
import { sourceOfPrefix } from '../../text/prefix';
import { sliceLine } from '../../text/source-map';
import { joinSources } from '../../text/wrappers/wrapper';
import { type CsvLayout, objectOfCsvRow, readCsvHeading, withoutSecretCells } from './csv';
import { isOtherService, LEGACY_MARK, requestOfLegacyLine, requestOfObject, sourceOfObject } from './deliveries';
import { AUDIT_SHAPE, EVENT_START } from './shape';
import { readUsualEvent } from './usual-event';
import { isObject, type JsonObject } from './values';

/** The reader of the text around the events. */
interface Host {
  readonly sink: LogSink;
  /** The heading of the part of a bundle that is being read. */
  readonly section: string;
}

/** What stands before JSON that is part of something else: a document, a string, a record of klog's or a runtime's line. */
const NO_PREFIX = /["[,]$|":\s*$|\.go:\d+\] | std(?:out|err) [PF] /;
const RUNTIME_PREFIX = / std(?:out|err) [PF] /;
/** A runtime's pieces of an over-long line are joined up to about the limit, less their own wrapping. */
const OVER_LONG_PIECE_CHARS = LIMITS.recordChars / 4;
/** An ID, a stage, a verb and a time take more. */
const MIN_EVENT_CHARS = 80;
const BATCH_START = '{"kind":"EventList"';

/** Takes the lines that are audit events. Those inside a larger document come from the JSON wrapper. */
export class AuditReader implements ObjectReader {
  private csv: CsvLayout | undefined;
  /** The last line was the beginning, or a further piece, of an event that is too long. */
  private isDropping = false;
  /** The line of the file that the last event was taken from. */
  private lastLine = -1;

  constructor(private readonly host: Host) {}

  readLine(line: Line, source: string, wasWrapped: boolean): boolean {
    const { text } = line;
    if (wasWrapped) {
      const isDropped = this.isDropping && !text.startsWith(EVENT_START);
      const isCutAtLimit = text.length > OVER_LONG_PIECE_CHARS && (isDropped || isUnfinishedEvent(text));
      this.isDropping = isCutAtLimit;
      if (isCutAtLimit && !isDropped) this.skip('too-long', line, source);
      if (isCutAtLimit || isDropped) return true;
    }
    // Docker's entry. What it holds comes by afterwards.
    if (text.startsWith('{"log":"')) return false;
    const from = text.indexOf('{"');
    if (from >= 0 && from < MAX_PREFIX_CHARS && this.readJson(line, from, source)) return true;
    if (!isFurtherPiece(line) && isFragment(text)) {
      this.skip('damaged-event', line, source);
      return true;
    }
    return from !== 0 && (this.readLegacy(line, source) || this.readCsv(line, source));
  }

  readObject(object: JsonObject | undefined, start: Line, source: string): void {
    const request = object && requestOfObject(object);
    if (object && request) this.emit(request, start, joinSources(source, sourceOfObject(object)));
    else this.skip(object && isOtherService(object) ? 'not-understood' : 'damaged-event', start, source);
  }

  fork(host: Host): AuditReader {
    return Object.assign(new AuditReader(host), this, { host });
  }

  private readJson(line: Line, from: number, outerSource: string): boolean {
    const { text } = line;
    const usual = readUsualEvent(text, from);
    const startsUsually = usual !== undefined || text.startsWith(EVENT_START, from);
    if (!startsUsually && !hasMark(text)) return false;
    // A further piece of a very long line goes where the first went.
    if (isFurtherPiece(line) && line.line !== this.lastLine) return false;
    if (from > 0 && NO_PREFIX.test(text.slice(0, from))) return false;
    const source = from === 0 ? outerSource : joinSources(outerSource, sourceOfPrefix(text.slice(0, from)));
    const event = from === 0 ? line : sliceLine(line, from);
    if (usual) this.emit(usual, event, source);
    else {
      const object = parseEvent(event.text);
      if (object && Object.keys(object).some((key) => AUDIT_SHAPE.marks.has(key)) && !('msg' in object))
        this.readObject(object, event, source);
      else if (startsUsually) this.readRun(event, source);
      else return false;
    }
    this.lastLine = line.line;
    return true;
  }

  /** Events that lost their line breaks, or one that was cut off by a crash, with the next on its heels. */
  private readRun(line: Line, source: string): void {
    const { text } = line;
    for (let start = 0, end; start < text.length; start = end) {
      const next = text.indexOf(EVENT_START, start + 1);
      end = next < 0 ? text.length : next;
      const event = sliceLine(line, start, start + text.slice(start, end).lastIndexOf('}') + 1);
      const usual = readUsualEvent(event.text, 0);
      const object = usual ? undefined : parseEvent(event.text);
      if (usual) this.emit(usual, event, source);
      else this.readObject(object, event, source);
    }
  }

  private readLegacy(line: Line, source: string): boolean {
    const mark = line.text.includes('UDIT: ') ? line.text.indexOf(LEGACY_MARK) : -1;
    if (mark < 0 || mark > MAX_PREFIX_CHARS || RUNTIME_PREFIX.test(line.text.slice(0, mark))) return false;
    const request = requestOfLegacyLine(line.text, mark);
    if (request) this.emit(request, line, joinSources(source, sourceOfPrefix(line.text.slice(0, mark))));
    else this.skip('damaged-event', line, source);
    return true;
  }

  private readCsv(line: Line, source: string): boolean {
    // Without a heading, only the first lines of a file are tried for one.
    const heading = this.csv || line.line < 3 ? readCsvHeading(line.text) : undefined;
    if (heading) this.csv = heading;
    if (heading || !this.csv || line.text.trim() === '') return heading !== undefined;
    const object = objectOfCsvRow(line.text, this.csv);
    if (!object && !line.text.includes(this.csv.separator)) return false;
    this.readObject(object, { ...line, text: withoutSecretCells(line.text, this.csv) }, source);
    return true;
  }

  private emit(request: LoggedRequest, line: Line, source: string): void {
    this.host.sink.auditEvent?.(request, line, joinSources(this.host.section, source));
  }

  private skip(reason: 'damaged-event' | 'not-understood' | 'too-long', line: Line, source: string): void {
    const offset = line.map.startOf(line.index);
    this.host.sink.skipped({ reason, offset, line: line.line, source: joinSources(this.host.section, source) });
  }
}

/** JSON.parse is dear where it fails, and a batch is left to the wrapper, which knows where each of its events stands. */
function parseEvent(text: string): JsonObject | undefined {
  if (text.length < MIN_EVENT_CHARS || !text.trimEnd().endsWith('}') || text.startsWith(BATCH_START)) return undefined;
  const object = parseJson(text);
  return isObject(object) ? object : undefined;
}

function isUnfinishedEvent(text: string): boolean {
  return text.startsWith(EVENT_START) && !text.includes(EVENT_START, 1) && parseEvent(text) === undefined;
}

/** What is left of an event that lost its ID, as after `tail -c`. Its body can hold text that looks like records. */
function isFragment(text: string): boolean {
  if (!text.includes('Timestamp":') && !text.includes('Object":')) return false;
  if (hasMark(text) || RUNTIME_PREFIX.test(text.slice(0, MAX_PREFIX_CHARS))) return false;
  const isWhole = /^[\s[]*\{"/.test(text) && /\}[\s,\]]*$/.test(text.slice(-10)) && text.includes('"requestURI":');
  return !isWhole && /, ?"stageTimestamp": ?"|"re(?:quest|sponse)Object": ?\{"/.test(text);
}

/** Asked of every line of a log in JSON. Looking for a capital letter is far cheaper than trying a pattern at each quote. */
function hasMark(text: string): boolean {
  const mayHaveOne = text.includes('ID"') || text.includes('Id"') || text.includes('Payload"');
  return mayHaveOne && /"(?:auditID|AuditId|protoPayload)"/.test(text);
}
