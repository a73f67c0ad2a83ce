// A whole block in the layout of 1.19 and later, without its lines.
import type { BareItem, BareTrace } from '../../model/trace';
import { fieldsOf } from '../fields';
import { ItemTree } from '../item-tree';
import { HEADER_DATE, HEADER_DATE_LENGTH, ITEM_CLOCK, midnightOf } from '../trace-line';
import { areSame, bytes, digitsStart, durationAt, integerAt, timeOfDayAt } from './chunk-bytes';
import { nameAt } from './names';

/** Printable ASCII that neither ends the name nor could belong to a second anchor. */
const NAME = String.raw`"[ !#-[^-~]+"`;
const HEAD = new RegExp(String.raw`Trace\[\d{1,19}\]: ${NAME} (?=\w)`, 'y');
/** From the end of the header's line, whose long fields are searched faster without a pattern. 64 items cannot nest too deep. */
const BODY = new RegExp(
  String.raw`(?<=${HEADER_DATE}\(total time: \d+ms\):)\n(?=(Trace\[\d+\]: ))` +
    String.raw`(?:\1 *(?:---|\[)${NAME}[^\]\n]*(?<= -?\d{1,12}${ITEM_CLOCK})\]*\n){0,64}` +
    String.raw`\1\[\d+(?:\.\d+)?m?s\] \[\d[^ \]\n]+\] END\n`,
  'y',
);

const [OPEN, CLOSE, MINUS, QUOTE] = [91, 93, 45, 34];
const BEFORE_TOTAL = HEADER_DATE_LENGTH + '(total time: '.length;
const CLOCK_LENGTH = 'ms (15:04:05.000)'.length;

export interface SkimmedBlock {
  trace: BareTrace;
  /** Past its last line break. */
  end: number;
  lines: number;
}

/** The block whose header has its `Trace[` at `start`, if all of it stands there untouched. */
export function skimBlock(chunk: string, start: number): SkimmedBlock | undefined {
  HEAD.lastIndex = start;
  if (!HEAD.test(chunk)) return undefined;
  const fieldsStart = HEAD.lastIndex;
  let lineEnd = chunk.indexOf('\n', fieldsStart);
  // A "]" among the fields could belong to a second anchor.
  const bracket = chunk.indexOf(']', fieldsStart);
  const idLength = bracket - lineEnd;
  BODY.lastIndex = lineEnd;
  if (lineEnd < 0 || idLength < 4 || !areSame(start, lineEnd + 1, idLength) || !BODY.test(chunk)) return undefined;
  const end = BODY.lastIndex;

  // The END line has the total at full precision, in the first of its two brackets.
  let total = end - '] END\n'.length;
  while (bytes[total] !== OPEN) total--;
  while (bytes[--total - 1] !== OPEN);
  const anchorLength = idLength + ': '.length;
  const endLine = total - 1 - anchorLength;

  const tail = digitsStart(lineEnd - 'ms):'.length) - BEFORE_TOTAL;
  const startOfDayMs = timeOfDayAt(tail + ' (02-Jan-2006 '.length);
  const trace: BareTrace = {
    name: nameAt(start + anchorLength + 1, fieldsStart - '" '.length),
    fields: fieldsOf(chunk, fieldsStart, tail),
    start: midnightOf(chunk, tail + ' ('.length) + startOfDayMs,
    startOfDayMs,
    totalMs: durationAt(total),
    items: [],
    isCutOff: false,
  };
  let lines = 2;
  const tree = new ItemTree(trace);
  for (; lineEnd + 1 < endLine; lines++) lineEnd = skimItem(chunk, lineEnd + 1 + anchorLength, tree);
  return { trace, end, lines };
}

/** Reads a step or a nested trace, and returns where its line ends. */
function skimItem(chunk: string, bodyStart: number, tree: ItemTree<BareItem>): number {
  let nameStart = bodyStart + 2;
  while (bytes[nameStart - 1] !== QUOTE) nameStart++;
  const nameEnd = chunk.indexOf('"', nameStart);
  const lineEnd = chunk.indexOf('\n', nameEnd);
  let clockEnd = lineEnd;
  while (bytes[clockEnd - 1] === CLOSE) clockEnd--;
  const unit = clockEnd - CLOCK_LENGTH;
  const digits = digitsStart(unit);
  const isNegative = bytes[digits - 1] === MINUS;
  const isNested = bytes[nameStart - 2] === OPEN;
  const printedMs = integerAt(digits, unit) * (isNegative ? -1 : 1);
  const item = {
    isNested,
    name: nameAt(nameStart, nameEnd),
    fields: fieldsOf(chunk, nameEnd + 2, digits - (isNegative ? 2 : 1)),
    printedMs,
    atMs: tree.place(isNested, printedMs, timeOfDayAt(unit + 'ms ('.length)),
    children: [],
  };
  tree.add(item, lineEnd - clockEnd);
  return lineEnd;
}
