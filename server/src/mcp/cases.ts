// The cases that an assistant has asked about. Each is read once, and every further question is answered from memory.
import { lstatSync } from 'node:fs';
import { finish } from '../common/work';
import type { Diagnosis } from '../diagnosis/diagnose';
import { RequestStore } from '../query/requests/store';
import { type Bundle, bundleOfFile, isBundle, openBundle } from '../sources/bundle/bundle';
import { diagnoseBundle, joinBundles, readBundle } from '../sources/bundle/read';
import { describeReadError, isReadError } from '../sources/bytes';
import type { LogFile } from '../sources/input';
import { type Folders, Refusal } from './folders';

const MAX_OPEN_CASES = 4;

export interface OpenCase {
  diagnosis: Diagnosis;
  requests: RequestStore;
  logs: LogFile[];
  /** What has become of its files since they were read. */
  fate(): 'same' | 'grown' | 'replaced';
  close(): void;
}

export interface Question {
  paths: string[];
  /** Read the files again if they have changed. Otherwise IDs and pages stay those of the earlier answers. */
  wantsLatest: boolean;
  onProgress?: (fraction: number) => void;
}

export class Cases {
  /** The one that was asked about last comes last. */
  private readonly open = new Map<string, OpenCase>();
  private lastTurn: Promise<unknown> = Promise.resolve();

  /** `prepare` gives the bundles to read in place of the real ones. */
  constructor(
    private readonly folders: Folders,
    private readonly prepare: (bundles: Bundle[]) => Promise<Bundle[]>,
  ) {}

  /** Questions take turns, so that two at once read a case only once, and none finds its case closed. */
  ask<Answer>(question: Question, answer: (openCase: OpenCase) => Answer | Promise<Answer>): Promise<Answer> {
    const turn = this.lastTurn.then(async () => answer(await this.find(question)));
    this.lastTurn = turn.catch(() => {});
    return turn;
  }

  private async find({ paths, wantsLatest, onProgress }: Question): Promise<OpenCase> {
    const locations = [...new Set(await Promise.all(paths.map((path) => this.folders.locate(path))))].sort();
    const key = locations.join('\0');
    let openCase = this.open.get(key);
    this.open.delete(key);
    if (!openCase || (wantsLatest && openCase.fate() !== 'same')) {
      openCase?.close();
      openCase = await this.read(locations, onProgress).catch((error: unknown) => {
        throw isReadError(error) ? new Refusal(`${paths.join(', ')}: ${describeReadError(error)}`) : error;
      });
    }
    this.open.set(key, openCase);
    for (const [oldKey, old] of [...this.open].slice(0, -MAX_OPEN_CASES)) {
      old.close();
      this.open.delete(oldKey);
    }
    return openCase;
  }

  private async read(locations: string[], onProgress: Question['onProgress']): Promise<OpenCase> {
    const requests = new RequestStore();
    let bundles: Bundle[] = [];
    const close = (): void => [requests, ...bundles].forEach((held) => held.close());
    try {
      for (const location of locations)
        bundles.push(this.named((await isBundle(location)) ? await openBundle(location) : bundleOfFile(location)));
      const fate = watch([...locations, ...bundles.flatMap(({ logs }) => logs.map(({ diskPath }) => diskPath))]);
      bundles = await this.prepare(bundles);
      const index = { forEditor: false, tagOf: requests.tagOf };
      const read = await readBundle(joinBundles(bundles), { index, onProgress });
      const diagnosis = finish(diagnoseBundle(read));
      if (diagnosis.refusal) throw new Refusal(diagnosis.headline);
      return { diagnosis, requests, logs: read.logs, fate, close };
    } catch (error) {
      close();
      throw error;
    }
  }

  private named(bundle: Bundle): Bundle {
    const rename = <File extends { path: string }>(file: File): File => ({
      ...file,
      path: this.folders.nameOf(file.path),
    });
    return { ...bundle, logs: bundle.logs.map(rename), passedOver: bundle.passedOver.map(rename) };
  }
}

function watch(paths: string[]): OpenCase['fate'] {
  const look = (path: string): ReturnType<typeof lstatSync> => lstatSync(path, { throwIfNoEntry: false });
  const before = paths.map(look);
  return () => {
    const fates = paths.map(look).map((now, at) => {
      const then = before[at];
      if (!now || !then || now.ino !== then.ino || now.isSymbolicLink() || now.size < then.size) return 'replaced';
      return now.size === then.size && now.mtimeMs === then.mtimeMs ? 'same' : 'grown';
    });
    return fates.includes('replaced') ? 'replaced' : fates.includes('grown') ? 'grown' : 'same';
  };
}
