// A log is one text, however many files it was rotated into. Rows have offsets into that text, which lead to a file here.
import { partitionPoint } from '../common/rows';
import type { LogFormat } from '../components/components';
import type { FileName, Place } from '../model/place';

/** How many records there are, and when the first and the last were written. */
export interface Coverage {
  records: number;
  firstMs: number;
  lastMs: number;
}

export interface IndexedFile extends FileName, Coverage {
  /** Which of a case's logs it is a part of. */
  log: number;
  /** Where the log goes on with this file. */
  fromOffset: number;
  /** Where the file's first character would stand. That is before `fromOffset` if it repeats the end of the file before. */
  offset: number;
  line: number;
  /** One file can hold several, as `minikube logs` does. */
  formats: Partial<Record<LogFormat, Coverage>>;
}

export function beginFile(name: FileName, fromOffset = 0, offset = 0, line = 0): IndexedFile {
  return {
    path: name.path,
    node: name.node,
    log: 0,
    fromOffset,
    offset,
    line,
    records: 0,
    firstMs: Infinity,
    lastMs: -Infinity,
    formats: {},
  };
}

export function countInFile(
  file: IndexedFile,
  format: LogFormat,
  records: number,
  firstMs: number,
  lastMs: number,
): void {
  extend(file, records, firstMs, lastMs);
  extend((file.formats[format] ??= { records: 0, firstMs: Infinity, lastMs: -Infinity }), records, firstMs, lastMs);
}

function extend(coverage: Coverage, records: number, firstMs: number, lastMs: number): void {
  coverage.records += records;
  if (firstMs < coverage.firstMs) coverage.firstMs = firstMs;
  if (lastMs > coverage.lastMs) coverage.lastMs = lastMs;
}

export function fileIdAt(files: readonly IndexedFile[], offset: number): number {
  return files.length === 1 ? 0 : Math.max(0, partitionPoint(files.length, (id) => files[id].fromOffset <= offset) - 1);
}

export function placeAt(files: readonly IndexedFile[], offset: number, line: number, column = 0): Place {
  const file = fileIdAt(files, offset);
  const inFile = offset - files[file].offset;
  // A file can be cut from the one before in the middle of a line.
  return { file, offset: inFile, line: line - files[file].line, column: Math.min(column, inFile) };
}
