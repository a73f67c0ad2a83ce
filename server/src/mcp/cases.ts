// The cases that an assistant has asked about. Each is answered from memory for as long as its files stay the same.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { ParsedLog } from '../sources/analysed-log';
import type { Bundle } from '../sources/bundle/bundle';
import { membersOfFolder } from '../sources/bundle/folder';
import { meaningOfPath } from '../components/paths';
import { describeReadError, isReadError } from '../sources/bytes';
import { CaseText } from '../sources/case-text';
import { type OpenCase, openCase } from '../sources/open-case';
import { type Folders, Refusal } from './folders';

const MAX_OPEN_CASES = 4;

export interface KnownCase extends OpenCase {
  log: ParsedLog;
  /** Of its files, as they were before they were read. */
  fingerprint: string;
  /** Its files have changed since the last answer about it, so IDs and pages can have moved. */
  isReadAgain: boolean;
}

export interface Question {
  paths: string[];
  onProgress?: (fraction: number) => void;
}

export class Cases {
  /** The one that was asked about last comes last. */
  private readonly open = new Map<string, KnownCase>();
  private lastTurn: Promise<unknown> = Promise.resolve();

  /** `prepare` gives the files to read in place of the real ones. */
  constructor(
    private readonly folders: Folders,
    private readonly prepare: (found: Bundle) => Promise<Bundle>,
  ) {}

  /** Questions take turns, so that two at once read a case only once, and none finds its case closed. */
  ask<Answer>(question: Question, answer: (known: KnownCase) => Answer | Promise<Answer>): Promise<Answer> {
    const turn = this.lastTurn.then(async () => {
      try {
        return await answer(await this.find(question));
      } catch (error) {
        throw isReadError(error) ? new Refusal(`${question.paths.join(', ')}: ${describeReadError(error)}`) : error;
      }
    });
    this.lastTurn = turn.catch(() => {});
    return turn;
  }

  private async find({ paths, onProgress }: Question): Promise<KnownCase> {
    const locations = [...new Set(await Promise.all(paths.map((path) => this.folders.locate(path))))].sort();
    const key = locations.join('\0');
    const fingerprint = await fingerprintOf(locations);
    const earlier = this.open.get(key);
    const isSame = earlier?.fingerprint === fingerprint;
    this.open.delete(key);
    if (!isSame) earlier?.close();
    const read = isSame ? earlier : await this.read(locations, onProgress);
    const known = { ...read, fingerprint, isReadAgain: earlier !== undefined && !isSame };
    this.open.set(key, known);
    for (const [oldKey, old] of [...this.open].slice(0, -MAX_OPEN_CASES)) {
      old.close();
      this.open.delete(oldKey);
    }
    return known;
  }

  private async read(locations: string[], onProgress: Question['onProgress']): Promise<OpenCase & { log: ParsedLog }> {
    const opened = await openCase(locations, {
      keepsText: true,
      index: { forEditor: false, everyRequest: 'whole' },
      onProgress,
      prepare: (found) => this.prepare(this.named(found)),
    });
    const { theCase } = opened.diagnosis;
    const texts = opened.texts.map(({ text }) => text);
    return { ...opened, log: new ParsedLog(new CaseText(theCase.index.files, texts), theCase) };
  }

  private named(bundle: Bundle): Bundle {
    const rename = <File extends { path: string }>(file: File): File => ({
      ...file,
      path: this.folders.nameOf(file.path),
    });
    return { ...bundle, logs: bundle.logs.map(rename), passedOver: bundle.passedOver.map(rename) };
  }
}

/** Changes when a file that could be a log comes, goes or is written to, at any depth. */
async function fingerprintOf(locations: string[]): Promise<string> {
  const hash = createHash('sha256');
  const add = (path: string, diskPath: string | undefined): void => {
    const stats = diskPath === undefined ? undefined : statSync(diskPath, { throwIfNoEntry: false });
    hash.update(`${path}\0${stats?.ino} ${stats?.size} ${stats?.ctimeMs}\0`);
  };
  for (const location of locations) {
    if (statSync(location).isFile()) add(location, location);
    else
      for await (const member of membersOfFolder(location, (path) => add(path, undefined)))
        if (meaningOfPath(`${location}/${member.path}`).kind !== 'other') add(member.path, await member.locate());
  }
  return hash.digest('hex');
}
