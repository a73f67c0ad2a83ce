// Private copies of logs, in the system's temporary folder.
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from './bytes';

const inUse = new Set<TemporaryFolder>();

function removeAll(): void {
  for (const folder of inUse) folder.remove();
}

/** A missing or full temporary folder is no fault of the log, and must not pass for a file that cannot be read. */
function inTemporaryFolder<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    // Node words it as `ENOSPC: no space left on device, write`.
    const cause = (error as Error).message.replace(/^\w+: |,.*/gs, '');
    throw new InputError(`the temporary folder ${tmpdir()} cannot take a copy (${cause}); set TMPDIR to another`);
  }
}

/** Files under numbers, in a folder that only the user can enter. It goes when the process ends, at the latest. */
export class TemporaryFolder {
  private folder: string | undefined;
  private count = 0;

  create(): { path: string; descriptor: number } {
    return inTemporaryFolder(() => {
      if (this.folder === undefined) {
        this.folder = mkdtempSync(join(tmpdir(), 'apiserver-log-'));
        if (inUse.add(this).size === 1) process.on('exit', removeAll);
      }
      const path = join(this.folder, String(this.count++));
      return { path, descriptor: openSync(path, 'wx+', 0o600) };
    });
  }

  /** Returns where the copy is. */
  async keep(bytes: AsyncIterable<Buffer>, signal?: AbortSignal): Promise<string> {
    const { path, descriptor } = this.create();
    try {
      for await (const chunk of bytes) {
        signal?.throwIfAborted();
        inTemporaryFolder(() => writeFileSync(descriptor, chunk));
      }
      return path;
    } finally {
      closeSync(descriptor);
    }
  }

  readonly remove = (): void => {
    if (inUse.delete(this) && inUse.size === 0) process.off('exit', removeAll);
    if (this.folder !== undefined) rmSync(this.folder, { recursive: true, force: true });
    this.folder = undefined;
  };
}

/** Text that cannot be read again where it came from, as UTF-8 in an open file. */
export class Spool {
  private readonly folder = new TemporaryFolder();
  readonly descriptor = this.folder.create().descriptor;
  bytes = 0;

  constructor() {
    // Where an open file can be deleted, not even a crash leaves a copy of the log behind.
    if (process.platform !== 'win32') this.folder.remove();
  }

  write(text: string): void {
    const bytes = Buffer.from(text);
    inTemporaryFolder(() => writeFileSync(this.descriptor, bytes));
    this.bytes += bytes.length;
  }

  close(): void {
    closeSync(this.descriptor);
    this.folder.remove();
  }
}
