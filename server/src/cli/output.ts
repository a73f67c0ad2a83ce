import { once } from 'node:events';
import { printable } from '../common/words';
import { Terminal } from '../export/terminal';

export const ExitStatus = { Read: 0, GateFailed: 1, Unreadable: 2 } as const;

const FLUSH_CHARS = 64 * 1024;
const MAX_WIDTH = 120;

let shownPercent: number | undefined;
let hasReaderLeft = false;
let endsWithReader = true;

/** A reader such as `head` may leave early. That ends the run, with the status that it has earned. */
export function watchOutput(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') refuse('standard output', `cannot write: ${error.message}`);
    hasReaderLeft = true;
    if (endsWithReader || process.exitCode) process.exit();
  });
}

export function goOnWithoutReader(): void {
  endsWithReader = false;
}

/** Standard output, in few large writes that wait for a slow reader. */
export class Output {
  readonly terminal: Terminal;
  private pending = '';

  constructor() {
    const { isTTY, columns } = process.stdout;
    // In a file or a pipe a sentence stays on one line, where grep finds it.
    this.terminal = isTTY
      ? new Terminal(Math.min(columns || 80, MAX_WIDTH), process.stdout.hasColors())
      : new Terminal(Infinity, false);
  }

  add(text: string): void {
    this.pending += text;
  }

  get isFull(): boolean {
    return this.pending.length >= FLUSH_CHARS;
  }

  async flush(): Promise<void> {
    const text = this.pending;
    this.pending = '';
    if (text !== '' && process.stdout.isTTY) clearProgress();
    if (text !== '' && !hasReaderLeft && !process.stdout.write(text))
      await once(process.stdout, 'drain').catch(() => {});
  }

  async writeAll(pieces: Iterable<string>): Promise<void> {
    for (const piece of pieces) {
      this.add(piece);
      if (this.isFull) await this.flush();
    }
    await this.flush();
  }
}

export function warn(path: string, message: string): void {
  process.stderr.write(`apiserver-log: ${printable(path)}: ${printable(message)}\n`);
}

/** Reports an input that gave no result. The other inputs are still read. */
export function refuse(path: string, cause: string): void {
  warn(path, cause);
  process.exitCode = ExitStatus.Unreadable;
}

const PROGRESS_AFTER_MS = 500;
const CLEAR_LINE = '\r\u001b[K';

/** A percentage on standard error, if that is a terminal and the work takes long enough to read it. */
export class ProgressLine {
  private readonly startMs = performance.now();

  constructor(private readonly path: string) {}

  show(fraction: number): void {
    const percent = Math.floor(fraction * 100);
    if (percent === shownPercent || !process.stderr.isTTY || performance.now() - this.startMs < PROGRESS_AFTER_MS)
      return;
    shownPercent = percent;
    process.stderr.write(`${CLEAR_LINE}Reading ${printable(this.path, 40)}: ${percent}% (Ctrl+C stops)`);
  }
}

export function clearProgress(): void {
  if (shownPercent !== undefined) process.stderr.write(CLEAR_LINE);
  shownPercent = undefined;
}
