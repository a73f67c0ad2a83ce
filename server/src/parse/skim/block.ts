// A whole block in the layout of 1.19 and later, without its lines.
import type { BareItem, BareTrace } from '../../model/trace';
import { fieldsOf } from '../fields';
import { ItemTree } from '../item-tree';
import { codesOf } from '../numbers';
import { HEADER_DATE_LENGTH } from '../trace-line';
import { midnightAt } from './dates';
import { BLOCK_HEAD, type Layout } from './layout';
import { nameAt } from './names';
import { areSame, bytes, digitsStart, durationAt, integerAt, timeOfDayAt } from './text-bytes';

const [OPEN, CLOSE, MINUS, QUOTE, CLOCK_END] = codesOf('[]-")');
const BEFORE_TOTAL = HEADER_DATE_LENGTH + '(total time: '.length;
const CLOCK_LENGTH = 'ms (15:04:05.000)'.length;

export interface SkimmedBlock {
  trace: BareTrace;
  /** Where the next record would start. */
  end: number;
  lines: number;
}

/** The block whose header has its `Trace[` at `start`, if all of it stands there untouched. */
export function skimBlock(text: string, start: number, { isFlattened, blockBody }: Layout): SkimmedBlock | undefined {
  BLOCK_HEAD.lastIndex = start;
  if (!BLOCK_HEAD.test(text)) return undefined;
  const fieldsStart = BLOCK_HEAD.lastIndex;
  let idLength = 'Trace[1]'.length;
  while (bytes[start + idLength - 1] !== CLOSE) idLength++;
  // The next "]" must be that of the same ID, on the next line.
  let lineEnd = text.indexOf(']', fieldsStart) - idLength;
  if (lineEnd < fieldsStart || !areSame(start, lineEnd + 1, idLength)) return undefined;
  blockBody.lastIndex = lineEnd;
  if (!(isFlattened || text.indexOf('\n', fieldsStart) === lineEnd) || !blockBody.test(text)) return undefined;
  const end = blockBody.lastIndex;

  // The END line has the total at full precision, in the first of its two brackets.
  let total = end - '] END\n'.length;
  for (let brackets = 0; brackets < 2; total--) brackets += Number(bytes[total - 1] === OPEN);
  const anchorLength = idLength + ': '.length;
  const endLine = total - anchorLength;

  const tail = digitsStart(lineEnd - 'ms):'.length) - BEFORE_TOTAL;
  const startOfDayMs = timeOfDayAt(tail + ' (02-Jan-2006 '.length);
  const trace: BareTrace = {
    name: nameAt(start + anchorLength + 1, fieldsStart - '" '.length),
    fields: fieldsOf(text, fieldsStart, tail),
    start: midnightAt(tail + ' ('.length) + startOfDayMs,
    startOfDayMs,
    totalMs: durationAt(total + 1),
    items: [],
    isCutOff: false,
  };
  let lines = 2;
  const tree = new ItemTree(trace);
  for (; lineEnd + 1 < endLine; lines++) lineEnd = skimItem(text, lineEnd + 1 + anchorLength, idLength, tree);
  return { trace, end, lines };
}

/** Reads a step or a nested trace, and returns where its line ends. */
function skimItem(text: string, bodyStart: number, idLength: number, tree: ItemTree<BareItem>): number {
  let nameStart = bodyStart + 2;
  while (bytes[nameStart - 1] !== QUOTE) nameStart++;
  const nameEnd = text.indexOf('"', nameStart);
  // The next "]" closes a nested trace, or is that of the next line's ID.
  const bracket = text.indexOf(']', nameEnd);
  const clockEnd = bytes[bracket - 1] === CLOCK_END ? bracket : bracket - idLength;
  let lineEnd = clockEnd;
  while (bytes[lineEnd] === CLOSE) lineEnd++;
  const unit = clockEnd - CLOCK_LENGTH;
  const digits = digitsStart(unit);
  const isNegative = bytes[digits - 1] === MINUS;
  const isNested = bytes[nameStart - 2] === OPEN;
  const printedMs = integerAt(digits, unit) * (isNegative ? -1 : 1);
  const item = {
    isNested,
    name: nameAt(nameStart, nameEnd),
    fields: fieldsOf(text, nameEnd + 2, digits - (isNegative ? 2 : 1)),
    printedMs,
    atMs: tree.place(isNested, printedMs, timeOfDayAt(unit + 'ms ('.length)),
    children: [],
  };
  tree.add(item, lineEnd - clockEnd);
  return lineEnd;
}
