import type { LogSink } from '../model/sink';
import { withoutDebris } from '../text/debris';
import { type LineConsumer, LineSplitter } from '../text/lines';
import type { Anchors } from '../text/reader';
import { Unwrapper } from '../text/unwrapper';
import type { Envelope } from '../text/wrappers/wrapper';
import { AuditReader } from './audit/reader';
import { AUDIT_SHAPE } from './audit/shape';
import { ETCD_FORMAT } from './etcd/reader';
import { Assembler } from './klog/assembler';
import { Segmenter } from './klog/segmenter';
import { LINES } from './klog/skim/layout';
import { createSkim, type Skim } from './klog/skim/skimmer';
import { KLOG_ANCHORS } from './klog/text-anchors';
import { SUPERVISOR_FORMAT } from './supervisor/reader';

/** Lines are skimmed within one chunk, and so stay far below the limits on a record. */
const MAX_CHUNK_CHARS = 65_536;
const ANCHORS: Anchors = { ...KLOG_ANCHORS, objects: AUDIT_SHAPE };
const GUESTS = [ETCD_FORMAT, SUPERVISOR_FORMAT];
const NO_ENVELOPE: Envelope = { source: '' };

/**
 * Text in, records and traces out: lines → unwrapper → segmenter → assembler → blocks → sink.
 * Any chunking gives the same result as a single push.
 */
export class LogParser {
  private assembler: Assembler;
  private audit: AuditReader;
  private unwrapper: Unwrapper;
  private lines: LineSplitter;
  private skim: Skim;

  /** `offset` and `line` say where the first chunk stands, when it is not the start of the log. */
  constructor(sink: LogSink, offset = 0, line = 0) {
    this.assembler = new Assembler(sink);
    this.skim = createSkim(this.assembler);
    this.audit = new AuditReader(this.assembler);
    this.unwrapper = new Unwrapper(ANCHORS, new Segmenter(this.assembler, this.skim, GUESTS), this.audit);
    this.lines = new LineSplitter(this.consumer, offset, line);
  }

  get position(): { line: number; lineOffset: number } {
    return this.lines.position;
  }

  push(chunk: string): void {
    for (let at = 0; at < chunk.length; at += MAX_CHUNK_CHARS) this.lines.push(chunk.slice(at, at + MAX_CHUNK_CHARS));
  }

  end(): void {
    this.lines.end();
    this.unwrapper.flush();
    this.assembler.end();
  }

  /** Gives `sink` what `end()` would give now, and leaves this parser ready for more. */
  peek(sink: LogSink): void {
    const copy = new LogParser(sink);
    copy.assembler = this.assembler.fork(sink);
    copy.skim = createSkim(copy.assembler);
    copy.audit = this.audit.fork(copy.assembler);
    copy.unwrapper = this.unwrapper.fork(new Segmenter(copy.assembler, copy.skim, GUESTS), copy.audit);
    copy.lines = this.lines.fork(copy.consumer);
    copy.end();
  }

  private readonly consumer: LineConsumer = {
    anchors: ANCHORS,
    line: (line, mayHoldDebris) => this.unwrapper.read(mayHoldDebris ? withoutDebris(line) : line, NO_ENVELOPE),
    tooLong: (offset, line) => this.assembler.tooLong(offset, line),
    skim: (chunk, start, cursor) => (this.unwrapper.isOpen ? start : this.skim(chunk, start, cursor, LINES)),
  };
}
