// What the outline lists of audit events and of etcd's records.
import { withMemberName } from '../case/etcd/members';
import { lowestRows } from '../common/rows';
import { countOf, formatCount, formatDuration } from '../common/words';
import type { Work } from '../common/work';
import { RULES } from '../components/components';
import { extentOfRow } from '../index/tables';
import { compareSeverity } from '../model/finding';
import type { LoggedRequest } from '../model/request';
import { type Span, spanOf } from '../model/source';
import type { ParsedLog } from '../sources/analysed-log';
import { type Entry, entryOf, hasAuditEvents, recordOfEntry, scanEntries } from './entries';
import { findRequestProblems } from './request-problems';
import { actionOf, durationOfRequest, senderOfRequest } from './request-words';

/** The editor asks again after every append. */
const MAX_ITEMS = 2000;

export interface OutlineItem {
  name: string;
  detail: string;
  span: Span;
}

/** Every request of a short log. Of a longer one, the most serious of those that failed or were slow. */
export function* requestItems(log: ParsedLog): Work<OutlineItem[]> {
  if (!hasAuditEvents(log)) return [];
  const items: OutlineItem[] = [];
  const add = (entry: Entry | undefined): void => {
    if (entry?.event && entry.event.stage !== 'arrived') items.push(itemOfEvent(entry, entry.event));
  };
  if (log.theCase.counts.records <= MAX_ITEMS) {
    yield* scanEntries(log, { start: 0, end: log.text.length }, { entry: add });
    return items;
  }
  const { totalMs } = log.index.requests;
  const problems = (yield* findRequestProblems(log)).sort(
    (a, b) => compareSeverity(a.severity, b.severity) || (totalMs[b.row] || 0) - (totalMs[a.row] || 0),
  );
  const all = countOf(problems.length, 'slow or failed request');
  items.push(note(problems.length > MAX_ITEMS ? `The ${formatCount(MAX_ITEMS)} most serious of ${all}` : all));
  for (const { row } of problems.slice(0, MAX_ITEMS).sort((a, b) => a.row - b.row)) {
    add(entryOf(log, { table: 'requests', row }));
    yield;
  }
  return items;
}

function itemOfEvent(entry: Entry, event: LoggedRequest): OutlineItem {
  const name = [actionOf(event), event.code, durationOfRequest(event)].filter(Boolean).join(' · ');
  return { name, detail: senderOfRequest(event), span: spanOf(recordOfEntry(entry)) };
}

/** The lines that a rule took. Past the limit, those without a duration, such as elections, and then the slowest. */
export function* etcdItems({ index, theCase }: ParsedLog): Work<OutlineItem[]> {
  const { messages } = index;
  const all = theCase.rules.flatMap(({ code }) =>
    code.startsWith('etcd-') && code !== 'etcd-member' ? theCase.messagesOf(code) : [],
  );
  const own = all.filter((row) => index.writers.list[messages.writer[row]].component === 'etcd');
  const rows = yield* lowestRows(own, MAX_ITEMS, (row) => -messages.durationMs[row] || -Number.MAX_VALUE);
  const items = rows
    .sort((a, b) => a - b)
    .map((row): OutlineItem => {
      const { title, meanings = {} } = RULES[messages.rule[row]];
      const [subject, durationMs] = [withMemberName(theCase, theCase.subjectOf(row)), messages.durationMs[row]];
      const words = Object.hasOwn(meanings, subject) ? [subject] : [title, subject];
      return {
        name: [...words, durationMs >= 0 && formatDuration(durationMs)].filter(Boolean).join(' · '),
        detail: Number.isNaN(messages.timeMs[row]) ? '' : theCase.calendar.timeOf(messages.timeMs[row]),
        span: extentOfRow(messages, row),
      };
    });
  return own.length > MAX_ITEMS
    ? [note(`${formatCount(MAX_ITEMS)} of etcd's ${countOf(own.length, 'line')}`), ...items]
    : items;
}

function note(name: string): OutlineItem {
  return { name, detail: '', span: { start: 0, end: 0 } };
}
