// Whether the files of a case are still as they were read.
import { closeSync, type Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { meaningOfPath, type PathMeaning } from '../components/paths';
import { membersOfFolder } from './bundle/folder';
import { BUNDLE_LIMITS } from './bundle/limits';
import { openFile } from './bytes';
import { bytesAt, FINGERPRINT_BYTES } from './file-reading';
import type { Pace } from './pace';

/** After `added`, all that was read is still in its place. After `rewritten` it is not. */
export type Change = 'added' | 'rewritten' | undefined;

/** The files among some inputs that could be logs, at one moment. */
export class CaseFiles {
  /** By path, for those that were read. */
  private readonly fingerprints = new Map<string, string>();

  private constructor(private readonly files: Map<string, Stats>) {}

  static async list(inputs: readonly string[], pace: Pace): Promise<CaseFiles> {
    const files = new Map<string, Stats>();
    const add = (path: string): Stats | undefined => {
      const stats = look(path);
      if (stats?.isFile()) files.set(path, stats);
      return stats;
    };
    for (const input of inputs) {
      if (!add(input)?.isDirectory()) continue;
      let count = 0;
      for await (const { path } of membersOfFolder(input, () => {})) {
        if (++count > BUNDLE_LIMITS.members) break;
        const kind = kindOfPath(join(input, path));
        if (kind !== 'other' && kind !== 'other-server') add(join(input, path));
        if (pace.isDue) await pace.pause();
      }
    }
    return new CaseFiles(files);
  }

  /** `paths` are those of the case's logs. One that is inside an archive goes on from the archive's. */
  markRead(paths: readonly string[]): void {
    const read = paths.map((path) => join(path) + sep);
    for (const [path, { size }] of this.files)
      if (read.some((log) => log.startsWith(path + sep))) this.fingerprints.set(path, fingerprintOf(path, size));
  }

  /** Of the files that were read. It is quick enough to ask before every answer. */
  changeOfRead(): Change {
    let change: Change;
    for (const [path, fingerprint] of this.fingerprints) {
      const [before, now] = [this.files.get(path), look(path)];
      if (!before || (now?.size === before.size && now.mtimeMs === before.mtimeMs && now.ino === before.ino)) continue;
      if (!now || now.size <= before.size || fingerprintOf(path, before.size) !== fingerprint) return 'rewritten';
      change = 'added';
    }
    return change;
  }

  /** Whether any other file has come, gone or been filled. Another program's log can grow all day, and is no news. */
  differsFrom({ files }: CaseFiles): boolean {
    const isNothingRead = this.fingerprints.size === 0;
    const isAlike = (path: string, { size, mtimeMs }: Stats): boolean => {
      const before = this.files.get(path);
      if (!before) return false;
      const isForeign = !isNothingRead && before.size >= FINGERPRINT_BYTES && kindOfPath(path) === 'unknown';
      return isForeign || (before.size === size && before.mtimeMs === mtimeMs);
    };
    return files.size !== this.files.size || [...files].some(([path, stats]) => !isAlike(path, stats));
  }
}

function kindOfPath(path: string): PathMeaning['kind'] {
  return meaningOfPath(path.replaceAll(sep, '/')).kind;
}

function look(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function fingerprintOf(path: string, size: number): string {
  try {
    const { descriptor } = openFile(path);
    try {
      const length = Math.min(size, FINGERPRINT_BYTES);
      return [0, size - length].map((start) => bytesAt(descriptor, start, length).toString('latin1')).join();
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return '';
  }
}
