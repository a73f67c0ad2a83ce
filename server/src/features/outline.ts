import { type DocumentSymbol, SymbolKind } from 'vscode-languageserver-types';
import { allRows, lowestRows } from '../common/rows';
import { countOf, formatCount, formatDuration, printable } from '../common/words';
import type { Work } from '../common/work';
import { phasesOf } from '../formats/klog/traces/phases';
import { describeRequest, labelOf } from '../formats/klog/traces/request';
import { incidentTitle } from '../incidents/kinds';
import { type Span, spanOf } from '../model/source';
import type { Phase } from '../model/trace';
import type { ParsedLog } from '../sources/analysed-log';
import type { CaseDocument } from '../sources/analysed-case';
import { incidentsIn } from './incidents-at';
import { headSpan, wholeSpan } from './locate';
import { etcdItems, requestItems } from './outline-items';

/** The editor asks again after every append, and builds a tree of the whole answer. */
const MAX_TRACES = 5000;
const MAX_INCIDENTS = 500;

/** Incidents, traces with their phases below, audit events and etcd's lines. Past the limits: the most serious and the slowest. */
export function* outline(log: ParsedLog, document?: CaseDocument): Work<DocumentSymbol[]> {
  const { traces } = log.index;
  const symbols: DocumentSymbol[] = [];
  const pointAt = (offset: number): Span => ({ start: offset, end: offset });
  const symbol = (
    name: string,
    detail: string,
    kind: SymbolKind,
    span: Span,
    selection: Span = span,
  ): DocumentSymbol => ({
    name: printable(name, 300).trim() || '(unnamed)',
    detail: printable(detail, 100),
    kind,
    range: log.rangeOf(span),
    selectionRange: log.rangeOf(selection),
  });
  const phaseSymbol = ({ item, meaning, startMs, endMs, isUpperBound, children }: Phase): DocumentSymbol => {
    const name = `${item.name} · ${isUpperBound ? '≤ ' : ''}${formatDuration(endMs - startMs)}`;
    const [first, last] = [wholeSpan(item.line), wholeSpan(item.lastLine)];
    const below = children.map(phaseSymbol);
    const span = { start: Math.min(first.start, last.start), end: Math.max(first.end, last.end) };
    const detail = meaning.category === 'unattributed' ? '' : meaning.label;
    return {
      ...symbol(
        name,
        detail,
        item.isNested ? SymbolKind.Namespace : SymbolKind.Field,
        span,
        spanOf(item.line, item.wordsStart, item.wordsEnd),
      ),
      children: below,
    };
  };

  // An incident spans other symbols' lines, so it marks only its start and leaves the breadcrumbs to them.
  for (const { incident, position } of document ? incidentsIn(document, MAX_INCIDENTS) : []) {
    symbols.push(
      symbol(incidentTitle(incident), incident.severity, SymbolKind.Event, pointAt(log.text.offsetAt(position))),
    );
  }
  let rows = allRows(traces.length);
  if (rows.length > MAX_TRACES) {
    rows = Uint32Array.from(yield* lowestRows(rows, MAX_TRACES, (row) => -traces.totalMs[row] || 0)).sort();
    symbols.push(
      symbol(
        `The ${formatCount(MAX_TRACES)} slowest of ${countOf(traces.length, 'trace')}`,
        '',
        SymbolKind.Null,
        pointAt(0),
      ),
    );
  }
  for (const row of rows) {
    const trace = log.traceOf(row);
    if (!trace) continue;
    const span = { start: wholeSpan(trace.lines[0]).start, end: wholeSpan(trace.lines[trace.lines.length - 1]).end };
    symbols.push({
      ...symbol(labelOf(trace), describeRequest(trace).client, SymbolKind.Function, span, headSpan(trace)),
      children: phasesOf(trace).map(phaseSymbol),
    });
    yield;
  }
  for (const { name, detail, span } of yield* requestItems(log))
    symbols.push(symbol(name, detail, SymbolKind.Method, span));
  for (const { name, detail, span } of yield* etcdItems(log))
    symbols.push(symbol(name, detail, SymbolKind.Object, span));
  return symbols;
}
