import { readdir, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';

export interface FolderMember {
  /** Below the folder, with forward slashes. */
  path: string;
  /** Where its bytes are. Undefined for a link that leads out of the folder, or to no file. */
  locate(): Promise<string | undefined>;
}

/** Tools' own stores, which can be large and hold no cluster's logs. */
const SKIPPED_FOLDERS = new Set(['.git', 'node_modules']);

/** The files beneath a folder, the shallowest first. A link to a folder is not followed: if that is inside, it has its own turn. */
export async function* membersOfFolder(
  folder: string,
  onUnreadable: (path: string, error: unknown) => void,
): AsyncGenerator<FolderMember> {
  const root = await realpath(folder);
  const queue = [''];
  for (const parent of queue) {
    const entries = await readdir(join(root, parent), { withFileTypes: true }).catch((error: unknown) => {
      if (parent === '') throw error;
      onUnreadable(parent, error);
      return [];
    });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = parent + entry.name;
      if (entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)) queue.push(`${path}/`);
      else if (entry.isFile()) yield { path, locate: () => Promise.resolve(join(root, path)) };
      else if (entry.isSymbolicLink()) yield { path, locate: () => targetInside(root, join(root, path)) };
    }
  }
}

async function targetInside(root: string, link: string): Promise<string | undefined> {
  const target = await realpath(link).catch(() => '');
  return target.startsWith(join(root, sep)) && (await stat(target)).isFile() ? target : undefined;
}
