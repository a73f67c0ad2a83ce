// What the parser passed over, and whether records were lost with it.
import type { Case } from '../case/case';
import { sumOf } from '../common/rows';
import { capitalize, countOf, formatCount } from '../common/words';
import { placeAt } from '../index/files';
import type { Writer } from '../index/writers';
import type { Notice } from '../model/finding';
import { LIMITS } from '../model/sink';

type Reason = keyof Writer['skipped'];
type Loss = 'none' | 'small' | 'large';

/** Lines that may have been records put the health in doubt once there are this many for each record that was read. */
const MAX_UNREAD_SHARE = 0.25;
/** So does any text that outweighs the records, beyond the screenful that can stand around a paste. */
const SCREEN_LINES = 50;
/** A tail can start in the middle of one block, and end in the middle of another. */
const BLOCKS_CUT_BY_TAIL = 2;

export function findSkippedText(theCase: Case): Notice[] {
  const { index, counts } = theCase;
  const writers = theCase.components.writersOf();
  const countFor = (...reasons: Reason[]): number =>
    sumOf(writers, ({ skipped }) => sumOf(reasons, (reason) => skipped[reason]?.count ?? 0));
  const notices: Notice[] = [];
  /** `words` gives a clause, and `rest` ends its sentence. */
  const add = (
    code: Notice['code'],
    reasons: Reason[],
    loss: Loss,
    words: (count: number) => string,
    rest = '',
  ): void => {
    const all = writers.flatMap(({ skipped }) => reasons.flatMap((reason) => skipped[reason] ?? []));
    if (all.length === 0) return;
    const count = countFor(...reasons);
    const { offset, line } = all.reduce((a, b) => (b.offset < a.offset ? b : a));
    const place = placeAt(index.files, offset, line);
    const name = index.files.length > 1 ? ` of ${index.files[place.file].path}` : '';
    const clause = `${words(count)} (${count > 1 ? 'first ' : ''}on line ${formatCount(place.line + 1)}${name})`;
    const message = `${capitalize(clause)}${rest}.`;
    notices.push({
      code,
      message,
      at: { offset, line },
      gap: loss === 'none' ? undefined : { clause, isLarge: loss === 'large' },
    });
  };

  const isMuchUnread =
    countFor('not-understood', 'damaged-record', 'cut-off') > Math.max(1, MAX_UNREAD_SHARE * counts.records) ||
    countFor('other-text') > Math.max(SCREEN_LINES, counts.records);
  const weigh = (isLoss: boolean): Loss => (isMuchUnread ? 'large' : isLoss ? 'small' : 'none');
  add(
    'text-not-understood',
    ['not-understood', 'other-text'],
    weigh(false),
    (count) =>
      `${countOf(count, 'line was', 'lines were')} not understood as part of an apiserver log and not analysed`,
  );
  add(
    'records-damaged',
    ['damaged-record'],
    weigh(true),
    (count) => `${countOf(count, 'record is', 'records are')} damaged and could not be read`,
  );
  add(
    'blocks-cut-off',
    ['cut-off'],
    weigh(writers.some(({ skipped }) => (skipped['cut-off']?.count ?? 0) > BLOCKS_CUT_BY_TAIL)),
    (count) => `${countOf(count, 'trace block is', 'trace blocks are')} cut off`,
    ', so steps or totals may be missing',
  );
  add(
    'events-damaged',
    ['damaged-event'],
    'large',
    (count) =>
      `${countOf(count, 'audit event was', 'audit events were')} damaged or cut off, and ${count === 1 ? 'is' : 'are'} not counted`,
  );
  add(
    'record-too-long',
    ['too-long'],
    'large',
    (count) =>
      `${countOf(count, 'record was', 'records were')} skipped for being longer than ${formatCount(LIMITS.recordChars)} characters or ${formatCount(LIMITS.recordLines)} lines`,
  );
  add(
    'nesting-too-deep',
    ['too-deep'],
    'large',
    (count) =>
      `${countOf(count, 'trace block was', 'trace blocks were')} skipped for nesting more than ${LIMITS.nesting} deep`,
  );
  add(
    'input-truncated',
    ['truncated'],
    'large',
    () => 'the gzip data breaks off',
    ', so whatever the log held after that is missing',
  );
  return notices;
}
