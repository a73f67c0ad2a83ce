import { pathToFileURL } from 'node:url';
import type { Diagnosis } from '../diagnosis/diagnose';
import { fileIdAt } from '../index/files';
import type { FileId } from '../model/place';
import type { Span } from '../model/source';
import { memberSpecOf, memberUriOf } from '../protocol/case-uris';
import { distinctNameOf, keyOfUri } from '../protocol/uris';
import { AnalysedLog, type LogText, type TextPosition } from './analysed-log';
import { CaseText } from './case-text';
import { partAt, spanOfPart } from './text-parts';

/** Past this a remote editor asks before it opens a file. */
const MAX_WHOLE_CHARS = 10_000_000;
/** Past this the editor turns folding and colour off. */
const MAX_WHOLE_LINES = 300_000;

export interface TextRange {
  start: TextPosition;
  end: TextPosition;
}

/** A document of the editor as a window onto its case: one of the case's files, a part of one, or a view. */
export interface CaseDocument {
  readonly uri: string;
  readonly log: AnalysedCase;
  /** The stretch of the case's text that it was taken from. */
  readonly span: Span;
  shows(offset: number): boolean;
  /** Where a position of the document is in the case's text. Undefined on a line that the case does not have. */
  offsetAt(position: TextPosition): number | undefined;
  /** For a span whose start it shows. One that runs on beyond the document is cut. */
  rangeOf(span: Span): TextRange;
}

export interface CaseFile {
  path: string;
  text: LogText;
  /** An editor can open `path`: it is neither inside an archive nor gzipped. */
  isOnDisk: boolean;
}

/**
 * A case, and the way between its one text and the documents that show its files. A log that is open on its own is a
 * case of one file, and its own document.
 */
export class AnalysedCase extends AnalysedLog implements CaseDocument {
  /** What each file's URI would be if it lay on the disk. */
  private readonly diskUris: string[];
  /** By `keyOfUri`. */
  private readonly filesOnDisk = new Map<string, FileId>();
  private readonly names: string[] = [];

  /** `files` are in the order of the index's. */
  constructor(
    readonly uri: string,
    private readonly files: readonly CaseFile[],
    diagnosis: Diagnosis,
  ) {
    const texts = files.map(({ text }) => text);
    super(texts.length === 1 ? texts[0] : new CaseText(diagnosis.theCase.index.files, texts), diagnosis);
    this.diskUris = files.map(({ path }) => {
      const onDisk = path === uri ? uri : pathToFileURL(path).href;
      // A client knows a file only by the spelling that it sent.
      return keyOfUri(onDisk) === keyOfUri(uri) ? uri : onDisk;
    });
    for (const [file, { isOnDisk }] of files.entries())
      if (isOnDisk) this.filesOnDisk.set(keyOfUri(this.diskUris[file]), file);
  }

  get log(): this {
    return this;
  }

  get span(): Span {
    return { start: 0, end: this.text.length };
  }

  /** The URIs of its files that an editor can open. */
  get fileUris(): string[] {
    return Array.from(this.filesOnDisk.values(), (file) => this.diskUris[file]);
  }

  shows(): boolean {
    return true;
  }

  offsetAt(position: TextPosition): number {
    return this.text.offsetAt(position);
  }

  /** With as many folders as tell it from the case's other files, or from `others`. */
  nameOfFile(file: FileId, others?: readonly FileId[]): string {
    const uris = others?.map((other) => this.diskUris[other]);
    if (uris) return distinctNameOf(this.diskUris[file], uris);
    return (this.names[file] ??= distinctNameOf(this.diskUris[file], this.diskUris));
  }

  /** Undefined if the case has no such file. */
  documentOf(uri: string): CaseDocument | undefined {
    if (keyOfUri(uri) === keyOfUri(this.uri)) return this;
    const member = memberSpecOf(uri);
    const file = member
      ? this.files.findLastIndex(({ path }) => path === member.path)
      : this.filesOnDisk.get(keyOfUri(uri));
    return file === undefined || file < 0 ? undefined : this.windowOnto(file, member?.part);
  }

  /** In the first of `preferred` that shows it. Otherwise in its file, or in a part of one that an editor cannot open. */
  locationOf(span: Span, preferred: readonly CaseDocument[] = []): { uri: string; range: TextRange } {
    const document = preferred.find((other) => other.shows(span.start)) ?? this.documentAt(span.start);
    return { uri: document.uri, range: document.rangeOf(span) };
  }

  /** A member's text as it stands in its file, with what that repeats of the file before. */
  textOfMember(uri: string): string | undefined {
    const member = memberSpecOf(uri);
    const text = this.files.findLast(({ path }) => path === member?.path)?.text;
    const span = member && text && spanOfPart(text, member.part);
    return span && text.slice(span.start, span.end);
  }

  private documentAt(offset: number): CaseDocument {
    const file = fileIdAt(this.index.files, offset);
    const { text, isOnDisk } = this.files[file];
    const opensWhole =
      isOnDisk && text.length <= MAX_WHOLE_CHARS && text.positionAt(text.length).line < MAX_WHOLE_LINES;
    return this.windowOnto(file, opensWhole ? undefined : partAt(text, offset - this.index.files[file].offset));
  }

  private windowOnto(file: FileId, part: number | undefined): CaseDocument {
    const { text, path } = this.files[file];
    const { offset, fromOffset } = this.index.files[file];
    const shown = part === undefined ? { start: 0, end: text.length } : spanOfPart(text, part);
    const [origin, last] = [text.positionAt(shown.start), text.positionAt(shown.end)];
    const positionOf = (inCase: number): TextPosition => {
      const { line, character } = text.positionAt(Math.min(inCase - offset, shown.end));
      return { line: line - origin.line, character: character - (line === origin.line ? origin.character : 0) };
    };
    // What a file repeats of the one before stands in the case once, and perhaps in another wrapper.
    const span = { start: Math.max(fromOffset, offset + shown.start), end: offset + shown.end };
    return {
      uri: part === undefined ? this.diskUris[file] : memberUriOf({ source: this.uri, path, part }),
      log: this,
      span,
      shows: (inCase) => inCase >= span.start && inCase < span.end,
      offsetAt({ line, character }) {
        if (origin.line + line > last.line) return undefined;
        const inFile = { line: origin.line + line, character: character + (line === 0 ? origin.character : 0) };
        const inCase = offset + text.offsetAt(inFile);
        return inCase >= span.start ? inCase : undefined;
      },
      rangeOf: ({ start, end }) => ({ start: positionOf(start), end: positionOf(end) }),
    };
  }
}
