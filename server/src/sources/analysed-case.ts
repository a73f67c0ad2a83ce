import { pathToFileURL } from 'node:url';
import type { Diagnosis } from '../diagnosis/diagnose';
import { fileIdAt } from '../index/files';
import type { FileId } from '../model/place';
import type { Span } from '../model/source';
import { type MemberSpec, memberSpecOf, memberUriOf } from '../protocol/case-uris';
import { distinctNameOf, keyOfUri } from '../protocol/uris';
import { AnalysedLog, type TextPosition } from './analysed-log';
import { CaseText } from './case-text';
import type { KeptText } from './kept-text';
import { countParts, partAt, spanOfPart } from './text-parts';

/** Past either, the editor turns folding and colour off. */
const MAX_WHOLE_CHARS = 20 * 1024 * 1024;
const MAX_WHOLE_LINES = 300_000;

export interface DocumentSpan {
  uri: string;
  range: { start: TextPosition; end: TextPosition };
}

/** A case, and the way between its one text and the documents that show its files. */
export class AnalysedCase extends AnalysedLog {
  declare readonly text: CaseText;
  /** By `keyOfUri`. */
  private readonly filesOnDisk = new Map<string, FileId>();
  /** What each file's URI would be if it lay on the disk. */
  private readonly diskUris: string[];
  private readonly names: string[] = [];

  /** `kept` has the text of each of the index's files. */
  constructor(
    readonly uri: string,
    private readonly kept: readonly KeptText[],
    diagnosis: Diagnosis,
  ) {
    const texts = kept.map(({ text }) => text);
    super(new CaseText(diagnosis.theCase.index.files, texts), diagnosis);
    this.diskUris = kept.map(({ path }) => pathToFileURL(path).href);
    for (const [file, { isOnDisk }] of kept.entries())
      if (isOnDisk) this.filesOnDisk.set(keyOfUri(this.diskUris[file]), file);
  }

  /** The URIs of all documents that show a file of the case. */
  get documents(): string[] {
    return this.kept.flatMap(({ text, isOnDisk }, file) => [
      ...(isOnDisk ? [this.diskUris[file]] : []),
      ...Array.from({ length: this.opensWhole(file) ? 0 : countParts(text) }, (_, part) => this.memberOf(file, part)),
    ]);
  }

  spanOfFile(file: FileId): Span {
    return this.text.spanOf(file);
  }

  /** With as many folders as tell it from the case's other files, or from `others`. */
  nameOfFile(file: FileId, others?: readonly FileId[]): string {
    const uris = others?.map((other) => this.diskUris[other]);
    if (uris) return distinctNameOf(this.diskUris[file], uris);
    return (this.names[file] ??= distinctNameOf(this.diskUris[file], this.diskUris));
  }

  /** A span that runs on into the next document ends with this one. */
  locationOf(span: Span): DocumentSpan {
    const file = fileIdAt(this.index.files, span.start);
    const { text } = this.kept[file];
    const start = span.start - this.index.files[file].offset;
    const part = this.opensWhole(file) ? undefined : partAt(text, start);
    const shown = part === undefined ? { start: 0, end: text.length } : spanOfPart(text, part);
    const origin = text.positionAt(shown.start);
    const positionOf = (offset: number): TextPosition => {
      const { line, character } = text.positionAt(Math.min(offset, shown.end));
      return { line: line - origin.line, character: character - (line === origin.line ? origin.character : 0) };
    };
    return {
      uri: part === undefined ? this.diskUris[file] : this.memberOf(file, part),
      range: { start: positionOf(start), end: positionOf(start + span.end - span.start) },
    };
  }

  /** Undefined in another document, and on a line that was added since the case was read. */
  offsetIn(documentUri: string, { line, character }: TextPosition): number | undefined {
    const member = memberSpecOf(documentUri);
    const file = member ? this.fileOfMember(member) : this.filesOnDisk.get(keyOfUri(documentUri));
    if (file === undefined) return undefined;
    const { text } = this.kept[file];
    const origin = text.positionAt(spanOfPart(text, member?.part ?? 0).start);
    const position = { line: origin.line + line, character: character + (line === 0 ? origin.character : 0) };
    if (position.line > text.positionAt(text.length).line) return undefined;
    const { offset, fromOffset } = this.index.files[file];
    const inCase = offset + text.offsetAt(position);
    // What a file repeats stands in the case once, and perhaps in another wrapper.
    return inCase >= fromOffset ? inCase : undefined;
  }

  textOfMember(member: MemberSpec): string | undefined {
    const file = this.fileOfMember(member);
    if (file === undefined) return undefined;
    const { start, end } = spanOfPart(this.kept[file].text, member.part);
    return this.kept[file].text.slice(start, end);
  }

  private fileOfMember({ source, path }: MemberSpec): FileId | undefined {
    const file = this.kept.findLastIndex((kept) => kept.path === path);
    return source === this.uri && file >= 0 ? file : undefined;
  }

  private opensWhole(file: FileId): boolean {
    const { text, isOnDisk } = this.kept[file];
    return isOnDisk && text.length <= MAX_WHOLE_CHARS && text.positionAt(text.length).line < MAX_WHOLE_LINES;
  }

  private memberOf(file: FileId, part: number): string {
    return memberUriOf({ source: this.uri, path: this.kept[file].path, part });
  }
}
