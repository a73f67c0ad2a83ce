// What a filter means, wherever requests or traces can be narrowed.
import { apiVerbOf } from '../../common/request-uri';
import type { RequestField } from '../../model/request';

/** A list is comma-separated, case does not matter in it, and `*` stands for any text. */
export interface RequestFilter {
  /** Keeps what ran at some time in it. */
  period?: { fromMs: number; toMs: number };
  minDuration?: number;
  /** The API's or HTTP's. */
  verb?: string;
  /** With or without a subresource: `pods`, `pods/status`. */
  resource?: string;
  namespace?: string;
  user?: string;
  /** `429`, or a class such as `5xx`. */
  code?: string;
  node?: string;
  /** Part of the user agent, or the whole address. */
  client?: string;
  /** Its beginning. */
  auditId?: string;
  /** Values that were picked from a list, and so are no patterns. */
  exactly?: Partial<Record<RequestField, string>>;
}

export function testOf<Row>(
  { period, minDuration, verb, resource, namespace, user, code, node, client, auditId, exactly = {} }: RequestFilter,
  valueOf: (row: Row, field: RequestField) => string,
): (row: Row, startMs: number, totalMs: number) => boolean {
  const tests: ((row: Row) => boolean)[] = [];
  const lists = { verb: verb && apiVerbsOf(verb), namespace, user, code: code?.replace(/xx/gi, '*'), node };
  for (const [field, list] of Object.entries(lists) as [RequestField, string | undefined][]) {
    const isWanted = list !== undefined && matcherOf(list);
    if (isWanted) tests.push((row) => isWanted(valueOf(row, field)));
  }
  if (resource !== undefined) {
    const isWanted = matcherOf(resource);
    tests.push(
      (row) =>
        isWanted(valueOf(row, 'resource')) || isWanted(`${valueOf(row, 'resource')}/${valueOf(row, 'subresource')}`),
    );
  }
  if (client !== undefined) {
    const part = client.toLowerCase();
    tests.push((row) => valueOf(row, 'address') === client || valueOf(row, 'userAgent').toLowerCase().includes(part));
  }
  if (auditId !== undefined) tests.push((row) => valueOf(row, 'auditId').startsWith(auditId));
  for (const [field, value] of Object.entries(exactly) as [RequestField, string | undefined][])
    if (value !== undefined) tests.push((row) => valueOf(row, field) === value);
  return (row, startMs, totalMs) =>
    (minDuration === undefined || totalMs >= minDuration) &&
    ranIn(period, startMs, totalMs) &&
    (tests.length === 0 || tests.every((test) => test(row)));
}

export function ranIn(period: RequestFilter['period'], startMs: number, durationMs: number): boolean {
  return !period || (startMs <= period.toMs && startMs + (durationMs > 0 ? durationMs : 0) >= period.fromMs);
}

/** One handler serves both kinds of DELETE, and its trace has one name. */
function apiVerbsOf(list: string): string {
  return wordsOf(list)
    .map((word) => apiVerbOf(word.toUpperCase()).replace(/^delete$/, 'delete,deletecollection'))
    .join();
}

function wordsOf(list: string): string[] {
  return list.split(',').map((word) => word.trim().toLowerCase());
}

export function matcherOf(list: string): (name: string) => boolean {
  const patterns = wordsOf(list).map((word) => word.split('*'));
  return (name) => patterns.some((parts) => fits(name.toLowerCase(), parts));
}

/** Whether `name` is the parts in their order, with any text between them. */
function fits(name: string, parts: string[]): boolean {
  if (parts.length === 1) return name === parts[0];
  let at = name.startsWith(parts[0]) ? parts[0].length : -1;
  for (const part of parts.slice(1, -1)) {
    const found = at < 0 ? -1 : name.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && name.slice(at).endsWith(parts[parts.length - 1]);
}
