// Whether a file goes on with a log. Taking a second apiserver for a later part would invent a restart, so a new process
// joins a log only where a name says that it is the same apiserver.
import { basename, dirname, resolve } from 'node:path';
import { MAX_CONTAINER_PID } from '../index/writers';
import type { LogFile } from './input';

/** Records of one process are this far out of order at most. */
const DISORDER_MS = 2000;
/** A new process that starts this long after a file ends is more likely another run than a restart. */
const MAX_RESTART_GAP_MS = 6 * 3_600_000;
/** What rotation and restarts add to a name: `.1`, `.gz`, a date, `-previous`; or all of it, as in `0.log` and `current.log`. */
const ROTATION_MARKS =
  /^(?:0|[1-9]\d*|current|previous(?:\.insecure)?)(?=\.log)|[-._](?:\d{4}-?\d\d-?\d\d[-T\d.]*\d|previous|exited|old|gz)\b|\.\d+(?=\.|$)/g;

/** One end of a log, on the calendar of the case. */
export interface LogEnd extends Omit<LogFile, 'diskPath'> {
  /** When its first, or its last, record was written. NaN if it has no times. */
  timeMs: number;
  source: string;
  pid: number;
}

export interface LogStart extends LogEnd {
  /** Its first records are those of a process that is starting. */
  isProcessStart: boolean;
}

/** How well `next` fits after `last`: the lower the better, and Infinity if it does not. */
export function misfitOf(last: LogEnd, next: LogStart): number {
  const gapMs = next.timeMs - last.timeMs;
  const isNamedApart =
    (last.source !== '' && next.source !== '' && last.source !== next.source) || last.node !== next.node;
  if (gapMs < -DISORDER_MS || isNamedApart) return Infinity;
  if (last.isNodeSure && next.isNodeSure) return Math.abs(gapMs || 0);
  if (next.isProcessStart && gapMs > MAX_RESTART_GAP_MS) return Infinity;
  const isSameFolder = folderOf(last.path) === folderOf(next.path);
  const isNamedAlike =
    (last.source !== '' && last.source === next.source) || (isSameFolder && stemOf(last.path) === stemOf(next.path));
  const isSameProcess = !next.isProcessStart && (last.pid === next.pid || last.pid === 0 || next.pid === 0);
  if (isNamedAlike) return Math.abs(gapMs || 0);
  // The large constant ranks a file that fits only by its pid after every file that fits by its name.
  return isSameProcess && (isSameFolder || last.pid > MAX_CONTAINER_PID) ? 1e12 + Math.abs(gapMs || 0) : Infinity;
}

function folderOf(path: string): string {
  return dirname(resolve(path)).replace(/[\\/]rotated$/, '');
}

function stemOf(path: string): string {
  return basename(path).replace(ROTATION_MARKS, '');
}
