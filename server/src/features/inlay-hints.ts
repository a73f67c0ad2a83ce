import type { InlayHint, Range } from 'vscode-languageserver-types';
import { formatDuration, formatPercent, printable } from '../common/words';
import { dominantShare } from '../formats/klog/traces/attribution';
import { rowsUpTo } from '../index/tables';
import type { ParsedLog } from '../sources/analysed-log';
import { headSpan } from './locate';

/** VS Code draws no more than this at once. */
const MAX_HINTS = 1500;
/** In a newest-first or interleaved log, a block starts a few rows before its header. */
const ROWS_BEFORE = 8;

/** A header is 400 characters wide and has its total at the far end, so the hint goes right after the ID. */
export function inlayHints(log: ParsedLog, range: Range): InlayHint[] {
  const { traces } = log.index;
  const [start, end] = [log.text.offsetAt(range.start), log.text.offsetAt(range.end)];
  const hints: InlayHint[] = [];
  for (
    let row = Math.max(0, rowsUpTo(traces, start) - ROWS_BEFORE);
    row < traces.length && traces.offset[row] <= end && hints.length < MAX_HINTS;
    row++
  ) {
    const trace = log.traceOf(row);
    if (!trace || trace.totalMs === null) continue;
    const offset = headSpan(trace).end;
    if (offset < start || offset > end) continue;
    const share = dominantShare(log.breakdownOf(row, trace).shares);
    // "≤100%" would say nothing. The hover has the bound.
    const percent = share && !share.isUpperBound ? ` ${formatPercent(share.durationMs, trace.totalMs)}` : '';
    const phase = share ? ` · ${printable(share.label, 48)}${percent}` : '';
    hints.push({
      position: log.text.positionAt(offset),
      label: formatDuration(trace.totalMs) + phase,
      paddingLeft: true,
      paddingRight: true,
    });
  }
  return hints;
}
