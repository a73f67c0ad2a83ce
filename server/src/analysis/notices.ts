import type { Notice } from '../model/finding';
import { LIMITS } from '../model/sink';
import type { Context } from './context';
import { OVERFLOW_NAME } from './index/names';
import type { Stream } from './index/streams';
import { countOf, formatCount } from './words';

export const FIRST_VERSION_WITHOUT_TRACES = 31;
const HOW_TO_TURN_ON = 'Start kube-apiserver with --vmodule=trace=2, or -v=2, to log them.';

export function findNotices(context: Context): Notice[] {
  const { index } = context;
  const notices = findTraceNotices(context);
  const add = (code: string, reason: keyof Stream['skipped'], words: (count: number, line: number) => string): void => {
    const all = context.writers.own.flatMap((stream) => stream.skipped[reason] ?? []);
    if (all.length === 0) return;
    const first = all.reduce((a, b) => (b.offset < a.offset ? b : a));
    const count = all.reduce((sum, skipped) => sum + skipped.count, 0);
    notices.push({ code, message: words(count, first.line + 1), at: { offset: first.offset, line: first.line } });
  };
  const where = (count: number, line: number): string => `${count > 1 ? 'first ' : ''}on line ${formatCount(line)}`;

  add(
    'blocks-cut-off',
    'cut-off',
    (count, line) =>
      `${countOf(count, 'trace block is', 'trace blocks are')} cut off (${where(count, line)}), so steps or totals may be missing.`,
  );
  add(
    'text-not-understood',
    'not-understood',
    (count, line) =>
      `${countOf(count, 'line was', 'lines were')} not understood as part of an apiserver log and not analysed (${where(count, line)}).`,
  );
  add(
    'record-too-long',
    'too-long',
    (count, line) =>
      `${countOf(count, 'record was', 'records were')} skipped for being longer than ${formatCount(LIMITS.recordChars)} characters ` +
      `or ${formatCount(LIMITS.recordLines)} lines (${where(count, line)}).`,
  );
  add(
    'nesting-too-deep',
    'too-deep',
    (count, line) =>
      `${countOf(count, 'trace block was', 'trace blocks were')} skipped for nesting more than ${LIMITS.nesting} deep (${where(count, line)}).`,
  );

  const full = Object.entries({
    clients: index.clients,
    'resources and namespaces': index.words,
    'webhooks, leases and messages': index.subjects,
  });
  for (const [what, names] of full.filter(([, candidate]) => candidate.hasOverflowed)) {
    const message = `The log names more than ${formatCount(names.capacity)} different ${what}. Later ones are counted together as "${OVERFLOW_NAME}".`;
    notices.push({ code: 'names-thinned', message });
  }
  return notices;
}

/** The notice that traces are off, or may be. */
export function noticeOnTraces(notices: readonly Notice[]): Notice | undefined {
  return notices.find(({ code }) => code.startsWith('traces-'));
}

export function minorVersionOf(context: Context, processStartRow: number): number {
  return Number(context.subjectOf(processStartRow).split('.')[1]);
}

/** From 1.31 a log without traces proves nothing, and `--vmodule` leaves no mark by which to tell. */
function findTraceNotices(context: Context): Notice[] {
  const { index, writers } = context;
  const { messages } = index;
  const hosts = new Map<number, { streams: Stream[]; label: string; lastStart?: number }>();
  index.streams.list.forEach((stream, id) => {
    if (writers.isForeign[id] || stream.records === 0) return;
    const host = hosts.get(writers.hostOf[id]) ?? { streams: [], label: writers.labelOf[id] };
    host.streams.push(stream);
    hosts.set(writers.hostOf[id], host);
  });
  const starts = context.messagesOf('process-start');
  for (const row of starts) Object.assign(hosts.get(writers.hostOf[messages.stream[row]]) ?? {}, { lastStart: row });

  const hasAnyTrace = writers.own.some((stream) => stream.lastTraceMs > -Infinity);
  const wasUpgraded = starts.some((row) => minorVersionOf(context, row) < FIRST_VERSION_WITHOUT_TRACES);
  for (const { streams, label, lastStart } of hosts.values()) {
    const isRecent =
      lastStart === undefined
        ? !hasAnyTrace && streams.some((stream) => stream.hasRecentWording)
        : minorVersionOf(context, lastStart) >= FIRST_VERSION_WITHOUT_TRACES;
    const sinceMs = lastStart !== undefined && wasUpgraded ? messages.timeMs[lastStart] : -Infinity;
    if (!isRecent || streams.some((stream) => stream.isVerbose || stream.lastTraceMs > sinceMs)) continue;
    const version = lastStart === undefined ? '1.31 or later' : context.subjectOf(lastStart);
    const message =
      `Traces are off${label && ` on ${label}`}, or nothing took 500 ms: this apiserver (${version}) does not log them by default, ` +
      `so slow requests cannot be seen. ${HOW_TO_TURN_ON}`;
    const at =
      lastStart === undefined ? undefined : { offset: messages.offset[lastStart], line: messages.line[lastStart] };
    return [{ code: 'traces-disabled', message, at }];
  }
  if (hosts.size === 0 || hasAnyTrace || starts.length > 0 || writers.own.some((stream) => stream.isVerbose)) return [];
  const message =
    'Traces may be off, or nothing took 500 ms: the log holds none and does not give its version, and from 1.31 ' +
    `they are not logged by default. ${HOW_TO_TURN_ON}`;
  return [{ code: 'traces-unknown', message }];
}
