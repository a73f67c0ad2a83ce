import type { Line } from '../model/source';
import type { ObjectReader } from './objects';
import { type Anchors, isAnchorAt, type RecordReader } from './reader';
import { sliceLine } from './source-map';
import { createWrappers } from './wrappers';
import type { Envelope, Unwrapped } from './wrappers/wrapper';

/** Enough for, say, a CSV export of Docker's JSON around `--logging-format=json`. */
const MAX_LAYERS = 4;
/** `Trace[1]:` is the shortest that a record can be. */
const MIN_RECORD_CHARS = 9;
const OPENS_WRAPPER = /\[|\{(?!\})|="/;

/** Takes one layer of wrapping off each line. What comes out goes through a further unwrapper, for the next layer. */
export class Unwrapper {
  private wrappers;
  private inner: Unwrapper | undefined;
  private hasOpenWrapper = false;
  /** A blank line can end a wrapper, but a further one changes nothing. */
  private isAfterBlank = false;

  constructor(
    private readonly anchors: Anchors,
    private readonly reader: RecordReader,
    private readonly objects: ObjectReader,
    private readonly layer = 0,
  ) {
    this.wrappers = layer < MAX_LAYERS ? createWrappers(anchors) : [];
  }

  read(line: Line, envelope: Envelope): void {
    const { source, header, time } = envelope;
    if (time) this.reader.readTime(time, line, header?.stamp);
    if (header) {
      this.flush();
      return this.reader.readBare(line, source, header);
    }
    const wasBlank = this.isAfterBlank;
    this.isAfterBlank = line.text === '';
    if (wasBlank && this.isAfterBlank) return;
    if (line.text.length < MIN_RECORD_CHARS) return this.readShort(line, source);
    // What an inner wrapper still holds came first.
    if (this.inner?.isOpen && !this.hasOpenWrapper && isAnchorAt(this.anchors, line.text)) this.inner.flush();
    // A log of objects has little else, so they are tried first.
    const isObject = line.text.startsWith('{');
    if (isObject && this.objects.readLine(line, source, this.layer > 0)) return;
    if (!this.hasOpenWrapper && this.reader.readPlain(line, source, this.unwrapped)) return;
    if (this.reader.continuesValue(line) || (!isObject && this.objects.readLine(line, source, this.layer > 0))) return;

    if (!this.unwrap(line, source)) this.reader.readPrefixed(line, source, this.unwrapped);
  }

  get isOpen(): boolean {
    return this.hasOpenWrapper || this.inner?.isOpen === true;
  }

  flush(): void {
    if (this.hasOpenWrapper) for (const wrapper of this.wrappers) wrapper.flush(this.unwrapped);
    this.hasOpenWrapper = false;
    this.inner?.flush();
  }

  fork(reader: RecordReader, objects: ObjectReader): Unwrapper {
    const copy = new Unwrapper(this.anchors, reader, objects, this.layer);
    copy.wrappers = this.wrappers.map((wrapper) => wrapper.fork());
    copy.inner = this.inner?.fork(reader, objects);
    copy.hasOpenWrapper = this.hasOpenWrapper;
    return copy;
  }

  /** It can only be a piece of a wrapper or of an earlier record. A file of such lines has millions of them. */
  private readShort(line: Line, source: string): void {
    if (this.reader.continuesValue(line)) return;
    const mayBeWrapped = this.isOpen || OPENS_WRAPPER.test(line.text);
    if (!mayBeWrapped || !this.unwrap(line, source)) this.reader.readLoose(line, source);
  }

  /** Returns whether a wrapper took the line. */
  private unwrap(line: Line, source: string): boolean {
    let isWrapped = false;
    this.hasOpenWrapper = false;
    for (const wrapper of this.wrappers) {
      isWrapped ||= wrapper.read(line, source, this.unwrapped);
      this.hasOpenWrapper ||= wrapper.isOpen;
    }
    if (!isWrapped) this.inner?.flush();
    return isWrapped;
  }

  private readonly unwrapped: Unwrapped = (content, envelope) => {
    if (envelope.object) return this.objects.readObject(envelope.object, content, envelope.source);
    if (this.layer >= MAX_LAYERS) return this.reader.readLoose(content, envelope.source);
    const inner = (this.inner ??= new Unwrapper(this.anchors, this.reader, this.objects, this.layer + 1));
    const { text } = content;
    let start = 0;
    do {
      const newline = text.indexOf('\n', start);
      const end = newline < 0 ? text.length : newline;
      const line =
        start === 0 && newline < 0
          ? content
          : sliceLine(content, start, end > 0 && text.charCodeAt(end - 1) === 13 ? end - 1 : end);
      inner.read(line, start === 0 ? envelope : { source: envelope.source });
      start = end + 1;
    } while (start < text.length);
  };
}
