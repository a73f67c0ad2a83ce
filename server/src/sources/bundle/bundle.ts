// Finds the logs among folders, archives and files, and says which node wrote each.
import { stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { LogFile } from '../input';
import { TemporaryFolder } from '../temporary';
import { archiveKindOf } from './archive';
import { membersOfFolder } from './folder';
import { isApiserverLog, isLostLog, isLostNode } from './lost';
import { placeLogs } from './nodes';
import { type Candidate, type PassedOver, Search, type SearchOptions } from './search';

export interface Bundle {
  logs: LogFile[];
  /** Files that looked like logs of the control plane by their paths, or that the user named. */
  passedOver: PassedOver[];
  /** How many files it holds in all. */
  fileCount: number;
  /** How many files with names that say nothing were too many to look into. */
  notLookedInto: number;
  /** The folders that each hold a control plane of their own. Empty unless there are several. */
  runs: string[];
  /** The user named one log and nothing else. */
  isOneFile: boolean;
  /** Removes the copies of an archive's logs. */
  close(): void;
}

/** Whether it is a folder or an archive. False for a pipe, and for what cannot be read. */
export async function isBundle(input: string): Promise<boolean> {
  try {
    const stats = await stat(input);
    return stats.isDirectory() || (stats.isFile() && (await archiveKindOf(input)) !== undefined);
  } catch {
    return false;
  }
}

/** Rejects with an `InputError` past a limit, and with the signal's reason when aborted; nothing is then left on the disk. */
export async function findLogs(inputs: readonly string[], options: SearchOptions = {}): Promise<Bundle> {
  const temporary = new TemporaryFolder();
  const searches: Search[] = [];
  const files: string[] = [];
  try {
    for (const [at, input] of inputs.entries()) {
      if (!(await isBundle(input))) files.push(input);
      else {
        const onProgress = (fraction: number): void => options.onProgress?.((at + fraction) / inputs.length);
        const search = await new Search(input, temporary, { ...options, onProgress }).bundle();
        const only = await onlyFileOf(input, search);
        if (only) files.push(only);
        else searches.push(search);
      }
    }
    if (files.length > 0)
      searches.push(await new Search(commonFolderOf(files), temporary, options).files(files, inputs.length === 1));
  } catch (error) {
    temporary.remove();
    throw error;
  }
  const placed = searches.map(place);
  return {
    logs: placed.flatMap(({ logs }) => logs),
    passedOver: placed.flatMap(({ passedOver }) => passedOver),
    fileCount: searches.reduce((sum, { allowance }) => sum + allowance.members, 0),
    notLookedInto: searches.reduce((sum, { notLookedInto }) => sum + notLookedInto, 0),
    runs: placed.flatMap(({ runs }) => runs),
    isOneFile: inputs.length === 1 && files.length === 1,
    close: temporary.remove,
  };
}

/** A folder of one file is read as that file is: whatever its name, and however far into it the log begins. */
async function onlyFileOf(input: string, { found, passedOver, allowance }: Search): Promise<string | undefined> {
  if (found.length + passedOver.length > 0 || allowance.members !== 1 || !(await stat(input)).isDirectory())
    return undefined;
  for await (const member of membersOfFolder(input, () => {}))
    if (await member.locate()) return join(input, member.path);
  return undefined;
}

function place({ location, found, passedOver, unnamedLinks }: Search): Pick<Bundle, 'logs' | 'passedOver' | 'runs'> {
  // Bare file names say nothing of a machine, whatever the current folder is called.
  const name = found.every(({ path, isNamed }) => isNamed && dirname(path) === '.') ? '' : basename(location);
  const placeAll = (files: Candidate[]): ReturnType<typeof placeLogs> =>
    placeLogs(files.map((file) => ({ path: `${name}/${file.innerPath}`, node: podNodeOf(file) })));
  const { nodes, runs } = placeAll(found);
  // A file that was named alone tells nothing of the machine by the folder that it was saved in.
  const hasNodes = found.length + passedOver.length > 1 || !found[0]?.isNamed;
  const logs = found.map((file, at) => ({
    path: file.path,
    diskPath: file.diskPath,
    node: (hasNodes && nodes[at]) || undefined,
    isNodeSure: hasNodes && podNodeOf(file) !== undefined,
    isNamed: file.isNamed,
  }));

  const empty = passedOver.filter(({ reason }) => reason === 'no-log' || reason === 'link').filter(isNamedForApiserver);
  const allNodes = empty.length > 0 ? placeAll([...found, ...empty]).nodes : [];
  const apiservers = found.filter(isApiserverLog);
  const isLost = (file: (typeof empty)[number], at: number): boolean =>
    isLostLog(
      file,
      found.filter((_, other) => allNodes[other] === allNodes[found.length + at]),
      apiservers,
    );
  const lostNodes = unnamedLinks.filter((link) => isLostNode(link, found, nodes));
  const lost = new Set<Candidate>([...empty.filter(isLost), ...lostNodes]);
  return {
    logs,
    runs,
    passedOver: [...passedOver, ...lostNodes].map((file) => {
      const { path, reason, why, isNamed, meaning } = file;
      const isLost = reason === 'unreadable' || lost.has(file);
      return { path, reason, why, isNamed, isLost, isSpare: !isLost && meaning.kind === 'expected' };
    }),
  };
}

function podNodeOf({ meaning }: Candidate): string | undefined {
  return meaning.kind === 'expected' ? meaning.node : undefined;
}

function isNamedForApiserver({ meaning }: Candidate): boolean {
  return meaning.kind === 'expected' && meaning.format === 'apiserver';
}

/** Files that are named one by one are placed as they would be if this folder had been named. */
function commonFolderOf(files: string[]): string {
  const [first, ...others] = files.map((file) => dirname(resolve(file)).split(sep));
  const end = first.findIndex((name, at) => others.some((other) => other[at] !== name));
  return first.slice(0, end < 0 ? undefined : end).join(sep) || sep;
}
