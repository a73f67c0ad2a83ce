// The text of a view: chosen records of a log or a case, unwrapped and oldest first, each line with its place in the source.
import type { Work } from '../common/work';
import { isRoutine } from '../formats/klog/messages/routine';
import { latencyOf, type LoggedRequest, programOf, SLOW_REQUEST_MS } from '../model/request';
import type { Span } from '../model/source';
import type { ViewFilter } from '../protocol/view-filter';
import type { AnalysedLog } from '../sources/analysed-log';
import type { CaseDocument } from '../sources/analysed-case';
import { type Entry, entryOf, hasAuditEvents, scanEntries, spansOfLogs } from './entries';
import { readPeriod } from './period';
import { spanOfPeriod } from './period-span';
import { evidenceTest } from './routine-lines';
import { type View, ViewBuilder } from './view-builder';
import { remarkOnIncident, selectEvidence } from './view-evidence';

/** Each side of the place. A view this size opens in about a second. */
const AROUND_CHARS = 1_000_000;

/** `source` is a case, or the one of its documents that the view is to be taken from. */
export function* buildView(source: CaseDocument, filter: ViewFilter): Work<View> {
  const { log, span } = source;
  const logs = spansOfLogs(log)
    .map(({ start, end }) => ({ start: Math.max(start, span.start), end: Math.min(end, span.end) }))
    .filter(({ start, end }) => start < end);
  const view = new ViewBuilder(log, logs.length > 1);
  switch (filter.kind) {
    case 'readable':
      yield* addScanned(log, view, logs, () => true);
      break;
    case 'without-routine': {
      const isEvidence = evidenceTest(log.diagnosis);
      const keep = ({ content, event, offset }: Entry): boolean =>
        event ? isRemarkable(event) : 'lines' in content || !isRoutine(content) || isEvidence(offset);
      yield* addScanned(log, view, logs, keep);
      break;
    }
    case 'around': {
      const offset = source.offsetAt(filter) ?? span.end;
      const start = Math.max(span.start, offset - AROUND_CHARS);
      const end = Math.min(span.end, offset + AROUND_CHARS);
      yield* addScanned(log, view, [{ start, end }], () => true);
      view.trimEdges(start > span.start, end < span.end);
      break;
    }
    case 'time': {
      const { fromMs, toMs } = readPeriod(log.theCase, filter.from, filter.to);
      const spans: Span[] = [];
      for (const whole of logs) spans.push(yield* spanOfPeriod(log, whole, fromMs, toMs));
      yield* addScanned(log, view, spans, ({ startMs, loggedMs }) => startMs < toMs && loggedMs >= fromMs);
      break;
    }
    default:
      if (filter.kind === 'incident') view.notes.push(...remarkOnIncident(log, filter.key));
      for (const evidence of yield* selectEvidence(log, filter)) {
        const entry = entryOf(log, evidence);
        if (entry) view.add(entry);
        if (view.isFull) break;
        yield;
      }
      // The index keeps a row for few of a client's requests.
      if (filter.kind === 'client' && hasAuditEvents(log) && !view.isFull)
        yield* addScanned(log, view, logs, ({ event }) => programOf(event?.userAgent ?? '') === filter.client);
  }
  return yield* view.finish();
}

function isRemarkable(event: LoggedRequest): boolean {
  return latencyOf(event) >= SLOW_REQUEST_MS || (event.code >= 400 && event.code !== 404) || event.failedOpen !== '';
}

/** Each of `spans` is of one log. */
function* addScanned(log: AnalysedLog, view: ViewBuilder, spans: Span[], keep: (entry: Entry) => boolean): Work<void> {
  const { componentOf } = log.theCase.components;
  const isOfCase = ({ writer }: Entry): boolean => writer < 0 || componentOf[writer] !== undefined;
  // What the short ones leave of their share goes to the long ones.
  const shortestFirst = [...spans].sort((a, b) => a.end - a.start - (b.end - b.start));
  for (const [at, span] of shortestFirst.entries()) {
    view.share(spans.length - at);
    yield* scanEntries(log, span, {
      entry: (entry) => isOfCase(entry) && keep(entry) && view.add(entry),
      skipped: () => view.skip(),
      isDone: () => view.isFull,
    });
  }
}
