// A record or a block as the apiserver wrote it, without whatever wrapped it since.
import { isEtcdCaller } from '../formats/etcd/zap';
import type { Level, LogRecord } from '../model/record';
import type { Line } from '../model/source';
import { isDated } from '../model/time';
import type { Trace, TraceItem } from '../model/trace';

export interface ReadableLine {
  text: string;
  /** What it was made of. The two end in the same characters. */
  source: Line;
}

export function readableLines(entry: LogRecord | Trace): ReadableLine[] {
  if (!('linesAsWritten' in entry))
    return linesOf(entry, (entry.syntax === 'zap' ? zapHeaderOf(entry) : klogHeaderOf(entry)) + entry.text);
  const depths = new Map<Line, number>();
  const measure = (items: TraceItem[], depth: number): void => {
    for (const item of items) {
      depths.set(item.line, depth);
      measure(item.children, depth + 1);
    }
  };
  measure(entry.items, 0);
  return entry.linesAsWritten.flatMap((line) => {
    // Pasting collapses the indentation that shows nesting.
    const anchor = line.text.slice(0, line.bodyStart).trimEnd();
    const header = line === entry.header ? klogHeaderOf(line) : '';
    return linesOf(line, `${header}${anchor} ${' '.repeat(depths.get(line) ?? 0)}${line.text.slice(line.bodyStart)}`);
  });
}

function linesOf(record: LogRecord, firstText: string): ReadableLine[] {
  return [record, ...(record.continuation ?? [])].map((line) => ({
    // A carriage return that a wrapper had escaped would start a line of its own.
    text: (line === record ? firstText : line.text).replaceAll('\r', ' '),
    source: line,
  }));
}

const ZAP_LEVELS: Record<Level, string> = { I: 'info', W: 'warn', E: 'error', F: 'fatal' };

/** As etcd prints it with `--log-format=console`. Under a klog header it would read as the apiserver's. */
function zapHeaderOf({ messageStart, stamp, level = 'I', caller = '', text }: LogRecord): string {
  if (messageStart > 0 || !isDated(stamp) || stamp > 1e13) return '';
  const file = /[\w@.+-]{1,60}\/\w{1,60}\.go:\d{1,6}$/.exec(caller)?.[0] ?? '';
  const isRaft = file !== '' && text.endsWith(' logger="raft"');
  const origin = isRaft ? `raft ${file}` : isEtcdCaller(file) ? file : 'etcdserver/unknown.go:0';
  return `${new Date(Math.floor(stamp)).toISOString()} ${ZAP_LEVELS[level]} ${origin} `;
}

/** For a record whose format keeps the header's facts in fields. */
function klogHeaderOf({ messageStart, stamp, level, pid, caller, text }: LogRecord): string {
  if (messageStart > 0 || !isDated(stamp) || stamp > 1e13) return '';
  const iso = new Date(Math.floor(stamp)).toISOString();
  const microseconds = String(Math.min(999_999, Math.round((stamp % 1000) * 1000))).padStart(6, '0');
  const file = /[\w.-]{1,80}:\d{1,7}$/.exec(caller ?? '')?.[0] ?? 'unknown.go:0';
  // The JSON format logs warnings as information.
  const letter = level === 'I' && text.startsWith('Failed calling webhook') ? 'W' : (level ?? 'I');
  return `${letter}${iso.slice(5, 7)}${iso.slice(8, 10)} ${iso.slice(11, 19)}.${microseconds} ${String(pid).padStart(7)} ${file}] `;
}
