import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isCompanionLog } from './bundle/content';
import { headOfFile } from './bundle/head';
import { expectedFormatOf } from '../components/paths';

/** A log can lie among any number of downloads, and nobody asked for this search. */
const MAX_LOOKED_INTO = 20;

/** The audit log and the other components' logs in a file's folder. Their names must say so, and their first bytes agree. */
export async function findNeighbours(path: string): Promise<string[]> {
  const folder = dirname(path);
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const candidates = entries
    .filter((entry) => entry.isFile() && entry.name !== basename(path))
    .filter(({ name }) => ![undefined, 'apiserver'].includes(expectedFormatOf(name)))
    .map(({ name }) => join(folder, name))
    .sort();
  const found: string[] = [];
  for (const candidate of candidates.slice(0, MAX_LOOKED_INTO)) {
    const head = await headOfFile(candidate).catch(() => '');
    if (isCompanionLog(head, candidate)) found.push(candidate);
  }
  return found;
}
