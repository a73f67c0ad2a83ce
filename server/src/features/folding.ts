import { type FoldingRange, FoldingRangeKind } from 'vscode-languageserver-types';
import { FoldShape } from '../index/folds';
import type { LogIndex } from '../index/log-index';
import { rowAt } from '../index/tables';
import type { Layout } from '../protocol/documents';
import type { ParsedLog } from '../sources/analysed-log';
import type { CaseDocument } from '../sources/analysed-case';
import { evidenceTest } from './routine-lines';

const MIN_ROUTINE_RUN = 3;
/** The first records are enough to tell how a log is laid out. */
const SAMPLE_ROWS = 50;

/** Past `limit`, nested traces and multi-line records give way to whole blocks. */
export function foldingRanges(log: ParsedLog, document?: CaseDocument, limit = Infinity): FoldingRange[] {
  const { blocks, nested } = traceFolds(log.index);
  return withoutCrossings(
    [...routineFolds(log, document), ...blocks, ...nested, ...recordFolds(log.index)].slice(0, limit),
  );
}

/** A block folds only if that leaves its first line, and hides nothing of another block or record. */
export function traceFolds(index: LogIndex): { blocks: FoldingRange[]; nested: FoldingRange[]; unfoldable: number } {
  const { firstLine, lastLine, shape, length } = index.traceFolds;
  const hidesOthers = intrusionTest(index);
  const blocks: FoldingRange[] = [];
  const nested: FoldingRange[] = [];
  let [unfoldable, reachedLine, isFoldable] = [0, 0, false];
  for (let row = 0; row < length; row++) {
    const [startLine, endLine] = [firstLine[row], lastLine[row]];
    if (shape[row] === FoldShape.Nested) {
      if (isFoldable) nested.push({ startLine, endLine });
      continue;
    }
    const mayHoldEarlierBlock = shape[row] === FoldShape.Broken && reachedLine > startLine;
    isFoldable = shape[row] !== FoldShape.Reversed && !mayHoldEarlierBlock && !hidesOthers(startLine, endLine);
    if (isFoldable) blocks.push({ startLine, endLine, kind: FoldingRangeKind.Region });
    else unfoldable++;
    reachedLine = Math.max(reachedLine, endLine);
  }
  return { blocks, nested, unfoldable };
}

/** A line that the document's case cites as evidence stays in sight. */
export function routineFolds(
  { index: { records, messages }, text }: ParsedLog,
  document?: CaseDocument,
): FoldingRange[] {
  const isCited = document && evidenceTest(document.log.diagnosis);
  const isEvidence = (offset: number): boolean | undefined =>
    rowAt(messages, offset) !== undefined && isCited?.(document?.offsetAt(text.positionAt(offset)) ?? -1);
  const isRoutine = (row: number): boolean => records.isRoutine[row] === 1 && !isEvidence(records.offset[row]);
  const ranges: FoldingRange[] = [];
  for (let first = 0; first < records.length; first++) {
    if (!isRoutine(first)) continue;
    let last = first;
    while (last + 1 < records.length && records.line[last + 1] === records.lastLine[last] + 1 && isRoutine(last + 1))
      last++;
    if (last - first + 1 >= MIN_ROUTINE_RUN)
      ranges.push({ startLine: records.line[first], endLine: records.lastLine[last], kind: FoldingRangeKind.Comment });
    first = last;
  }
  return ranges;
}

export function layoutOf(log: ParsedLog): Layout {
  const { records, traces } = log.index;
  const { blocks, unfoldable } = traceFolds(log.index);
  const firstLines = records.line.subarray(0, Math.min(records.length, SAMPLE_ROWS));
  const block = (traces.length > 0 && log.traceOf(0)?.lines) || [];
  const hasLostLineBreaks =
    firstLines.some((line, row) => line === firstLines[row - 1]) ||
    (block.length > 1 && block[0].line === block[block.length - 1].line);
  const lastLine = log.text.positionAt(Math.max(0, log.text.length - 2)).line;
  const isRunTogether = hasLostLineBreaks && 2 * lastLine < records.length + traces.length;
  return { hasLostLineBreaks, isRunTogether, foldable: blocks.length, unfoldable };
}

function recordFolds(index: LogIndex): FoldingRange[] {
  const { line, lastLine, length } = index.records;
  const hidesOthers = intrusionTest(index);
  const ranges: FoldingRange[] = [];
  for (let row = 0; row < length; row++) {
    if (lastLine[row] > line[row] && !hidesOthers(line[row], lastLine[row]))
      ranges.push({ startLine: line[row], endLine: lastLine[row] });
  }
  return ranges;
}

/** Tells whether a record or a block starts on a line that a fold would hide. Folds must be given in file order. */
function intrusionTest({ records, traces }: LogIndex): (startLine: number, endLine: number) => boolean {
  const walks = [records, traces].map((table) => ({ table, next: 0 }));
  return (startLine, endLine) =>
    walks.some((walk) => {
      const { line, length } = walk.table;
      while (walk.next < length && line[walk.next] <= startLine) walk.next++;
      return walk.next < length && line[walk.next] <= endLine;
    });
}

/** Folds must nest, and a line can start only one. */
function withoutCrossings(folds: FoldingRange[]): FoldingRange[] {
  const open: FoldingRange[] = [];
  return folds
    .sort((a, b) => a.startLine - b.startLine || b.endLine - a.endLine)
    .filter((fold) => {
      while (open.length > 0 && open[open.length - 1].endLine < fold.startLine) open.pop();
      const parent = open.at(-1);
      if (parent && (parent.startLine === fold.startLine || parent.endLine < fold.endLine)) return false;
      open.push(fold);
      return true;
    });
}
