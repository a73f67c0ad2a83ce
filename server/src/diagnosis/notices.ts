import type { Case } from '../case/case';
import { formatCount } from '../common/words';
import { OVERFLOW_NAME } from '../index/names';
import type { Writer } from '../index/writers';
import type { Notice } from '../model/finding';
import { findRequestNotices, seesEveryLatency } from './request-notices';
import { findSkippedText } from './skipped-text';

const HOW_TO_TURN_ON = 'Start kube-apiserver with --vmodule=trace=2, or -v=2, to log them.';

export function findNotices(theCase: Case): Notice[] {
  const { index } = theCase;
  const notices = [...(seesEveryLatency(theCase) ? [] : findTraceNotices(theCase)), ...findRequestNotices(theCase)];
  notices.push(...findSkippedText(theCase));
  const full = Object.entries({
    clients: index.clients,
    'resources and namespaces': index.words,
    'objects and users': index.traffic.names,
    'webhooks and messages': index.subjects,
  });
  for (const [what, names] of full.filter(([, candidate]) => candidate.hasOverflowed)) {
    const message = `The log names more than ${formatCount(names.capacity)} different ${what}. Later ones are counted together as "${OVERFLOW_NAME}".`;
    notices.push({ code: 'names-thinned', message });
  }
  return [...notices, ...findClockNotices(theCase)];
}

/** Logs that all lack a zone are taken to share one, as the nodes of a cluster do. That goes without saying. */
function findClockNotices({ index, alignments }: Case): Notice[] {
  if (!index.clock.zone) return [];
  return alignments.flatMap(({ basis, zoneMs }, log) => {
    const path = index.files.find((file) => file.log === log)?.path;
    if (basis === 'as-written') {
      const message = `${path} does not state its time zone, and nothing ties it to the other logs. Its times are taken for UTC, and may not line up with theirs.`;
      return { code: 'clock-unknown', message };
    }
    if (basis === 'stated' || zoneMs === 0) return [];
    const zone = `UTC${zoneMs < 0 ? '-' : '+'}${new Date(Math.abs(zoneMs)).toISOString().slice(11, 16)}`;
    const message = `${path} does not state its time zone. It is taken to be ${zone}, as ${basis === 'period' ? 'its period is then that of' : 'it shares audit IDs with'} the other logs.`;
    return { code: 'clock-inferred', message };
  });
}

/** The notice that traces are off, or may be. */
export function noticeOnTraces(notices: readonly Notice[]): Notice | undefined {
  return notices.find(({ code }) => code.startsWith('traces-'));
}

/** From 1.31 a log without traces proves nothing, and `--vmodule` leaves no mark by which to tell. */
function findTraceNotices(theCase: Case): Notice[] {
  const { index, components } = theCase;
  const { messages } = index;
  const hosts = new Map<number, { writers: Writer[]; label: string; lastStart?: number }>();
  index.writers.list.forEach((writer, id) => {
    if (components.isForeign[id] || writer.records === 0 || writer.syntax === 'audit') return;
    const host = hosts.get(components.hostOf[id]) ?? { writers: [], label: components.labelOf[id] };
    host.writers.push(writer);
    hosts.set(components.hostOf[id], host);
  });
  const starts = theCase.messagesOf('process-start');
  for (const row of starts) Object.assign(hosts.get(components.hostOf[messages.writer[row]]) ?? {}, { lastStart: row });

  const hasAnyTrace = components.writersOf('apiserver').some((writer) => writer.lastTraceMs > -Infinity);
  const wasUpgraded = starts.some((row) => theCase.tracesByDefault(row));
  for (const { writers, label, lastStart } of hosts.values()) {
    const isRecent =
      lastStart === undefined
        ? !hasAnyTrace && writers.some((writer) => writer.hasRecentWording)
        : !theCase.tracesByDefault(lastStart);
    const sinceMs = lastStart !== undefined && wasUpgraded ? messages.timeMs[lastStart] : -Infinity;
    if (!isRecent || writers.some((writer) => writer.isVerbose || writer.lastTraceMs > sinceMs)) continue;
    const version = lastStart === undefined ? '1.31 or later' : theCase.subjectOf(lastStart);
    const message =
      `Traces are off${label && ` on ${label}`}, or nothing took 500 ms: this apiserver (${version}) does not log them by default, ` +
      `so slow requests cannot be seen. ${HOW_TO_TURN_ON}`;
    const at =
      lastStart === undefined ? undefined : { offset: messages.offset[lastStart], line: messages.line[lastStart] };
    return [{ code: 'traces-disabled', message, at }];
  }
  if (
    hosts.size === 0 ||
    hasAnyTrace ||
    starts.length > 0 ||
    components.writersOf('apiserver').some((writer) => writer.isVerbose)
  )
    return [];
  const message =
    'Traces may be off, or nothing took 500 ms: the log holds none and does not give its version, and from 1.31 ' +
    `they are not logged by default. ${HOW_TO_TURN_ON}`;
  return [{ code: 'traces-unknown', message }];
}
