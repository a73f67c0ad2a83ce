// Goes through a folder, an archive or a list of files once. A path makes a file a candidate, and its first text decides.
import { stat } from 'node:fs/promises';
import { basename, relative, resolve, sep } from 'node:path';
import { describeReadError, InputError, peekBytes } from '../bytes';
import type { TemporaryFolder } from '../temporary';
import { type ArchiveKind, archiveKindOf, membersOfArchive } from './archive';
import { type Content, contentOf, isOfOtherComponent, mayBeOfControlPlane } from './content';
import { type FolderMember, membersOfFolder } from './folder';
import { describeHead, HEAD_LENGTH, headOf, headOfFile, NO_LOG } from './head';
import { Allowance, BUNDLE_LIMITS, type BundleLimits } from './limits';
import type { ArchiveMember } from './member';
import { hostDepthOf } from './nodes';
import { meaningOfPath, type PathMeaning } from '../../components/paths';

/** Each look costs a millisecond or more, and a bundle can hold thousands of such files. */
const MAX_UNKNOWN_LOOKED_INTO = 200;
const DEAD_LINK = 'is a link that cannot be followed';
const UNREAD_ARCHIVE = /\.(?:tar\.(?:zstd?|bz2|lz4|lzma|lz|Z)|tzst|tbz2?|7z|rar)$/i;
/** Tools collect these too, and any server's lines can be in them. */
const MACHINE_LOG = /^(?:journal|syslog|messages|daemon|serial|console|docker|build-log)/i;
/** `redact` leaves this file among its copies, so that they do not pass for a whole case. */
export const LOST_LOGS_NOTE = 'lost-before-redaction.txt';

export interface SearchOptions {
  limits?: BundleLimits;
  signal?: AbortSignal;
  /** Of an archive. A folder does not tell how much is left. */
  onProgress?: (fraction: number) => void;
}

export interface PassedOver {
  path: string;
  reason: 'copy' | 'other-server' | 'no-log' | 'link' | 'unreadable';
  /** What is wrong with it, in words that follow its name. */
  why?: string;
  /** The user named it, and so expects it to be read. */
  isNamed?: boolean;
  /** It could have shown trouble that no other file does. */
  isLost?: boolean;
  /** It is called what a log is, and the diagnosis can do without it. */
  isSpare?: boolean;
}

export interface Candidate {
  /** As it is shown. */
  path: string;
  /** Below the folder or inside the archive, with forward slashes. */
  innerPath: string;
  meaning: PathMeaning;
  isNamed?: boolean;
}

export interface Found extends Candidate {
  diskPath: string;
  /** Undefined if it was not looked into. */
  content?: Content;
}

export class Search {
  found: Found[] = [];
  readonly passedOver: (Candidate & PassedOver)[] = [];
  /** Links that cannot be followed, with names that say nothing. One can be a node's folder. */
  readonly unnamedLinks: (Candidate & PassedOver)[] = [];
  readonly allowance: Allowance;
  /** The whole path, since a folder can itself be a part of a tool's layout. */
  readonly location: string;
  /** Files whose names say nothing. */
  private unknownCount = 0;
  /**
   * How deep a tool's layout begins. Within it the logs are where the tool puts them, and a lookalike is some other server's.
   * Above it, a person can have added one.
   */
  private toolDepth = Infinity;

  constructor(
    private readonly input: string,
    private readonly temporary: TemporaryFolder,
    private readonly options: SearchOptions,
  ) {
    this.location = resolve(input);
    this.allowance = new Allowance(options.limits ?? BUNDLE_LIMITS);
  }

  get notLookedInto(): number {
    return this.toolDepth < Infinity ? 0 : Math.max(0, this.unknownCount - MAX_UNKNOWN_LOOKED_INTO);
  }

  async bundle(): Promise<this> {
    const { input } = this;
    const kind = (await stat(input)).isFile() ? await archiveKindOf(input) : undefined;
    const onUnreadable = (path: string, error: unknown): void => this.noteError(this.candidate(path), error);
    if (kind) await this.archive({ ...this.candidate(''), diskPath: input }, kind, 1);
    else await this.takeAll(this.candidate(''), membersOfFolder(input, onUnreadable), 0);

    // One path for each file: the deepest, and so the one in `pods/` and not the link in `containers/`.
    const isExpected = ({ meaning }: Found): number => Number(meaning.kind === 'expected');
    const isAdded = (file: Found): boolean => file.content === 'apiserver' && !this.isWithinLayout(file);
    const found = this.found.filter((file) => this.toolDepth === Infinity || isExpected(file) || isAdded(file));
    const byFile = new Map(found.sort((a, b) => isExpected(a) - isExpected(b)).map((file) => [file.diskPath, file]));
    this.found = [...byFile.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    return this;
  }

  /** Files under this folder that the user named. Whatever their names, they are read unless they are plainly something else. */
  async files(paths: string[], isAlone: boolean): Promise<this> {
    for (const path of paths) {
      this.options.signal?.throwIfAborted();
      this.allowance.addMember();
      const innerPath = relative(this.location, resolve(path)).replaceAll(sep, '/');
      const file: Found = { ...this.candidate(innerPath), path, diskPath: path, isNamed: true };
      // A pipe can be read only once, and the reader reports a file that is not there.
      const isRegular = (await stat(path).catch(() => undefined))?.isFile();
      if (!isRegular || (isAlone && file.meaning.kind !== 'archive')) this.found.push(file);
      else if (!this.tellsOfLoss(file))
        await this.takeNamed(file).catch((error: unknown) => this.noteError(file, error));
    }
    return this;
  }

  private async takeNamed(file: Found): Promise<void> {
    const head = await headOfFile(file.diskPath);
    const content = contentOf(head, file.path);
    if (content === 'other' && head.length < HEAD_LENGTH) this.passOverEmpty(file, head);
    else if (content === 'klog' && !isOfApiserver(file, head, true)) this.passOver(file, 'other-server');
    else this.found.push({ ...file, content });
  }

  private candidate(innerPath: string, isUnpacked = false): Candidate {
    const fullPath = [this.location.replaceAll(sep, '/'), innerPath].filter(Boolean).join('/');
    return {
      path: innerPath === '' ? this.input : `${this.input.replace(/[\\/]+$/, '')}/${innerPath}`,
      innerPath,
      meaning: meaningOfPath(isUnpacked ? fullPath.replace(/\.xz$/, '') : fullPath),
    };
  }

  private async archive(file: Found, kind: ArchiveKind, depth: number): Promise<void> {
    const { allowance, options } = this;
    const { size } = await stat(file.diskPath);
    allowance.addArchive(depth, size);
    const onRead = (bytes: number): void => options.onProgress?.(bytes / size);
    await this.takeAll(file, membersOfArchive(file.diskPath, kind, allowance, options.signal, onRead), depth);
  }

  /** What came before the damage in an archive is kept. */
  private async takeAll(
    parent: Candidate,
    members: AsyncIterable<FolderMember | ArchiveMember>,
    depth: number,
  ): Promise<void> {
    const archives: Found[] = [];
    try {
      for await (const member of members) {
        this.options.signal?.throwIfAborted();
        this.allowance.addMember();
        const names = [parent.innerPath, ...member.path.split('/')].filter((name) => !/^\.{0,2}$/.test(name));
        const file = this.candidate(names.join('/'), member.path === '');
        await this.take(file, member, archives).catch((error: unknown) => this.noteError(file, error));
      }
    } catch (error) {
      this.noteError(parent, error);
    }
    // Only after the outer one is closed: the xz library unpacks one stream at a time.
    for (const file of archives) {
      try {
        const kind = await archiveKindOf(file.diskPath);
        if (kind) await this.archive(file, kind, depth + 1);
        else this.passOverEmpty(file, await headOfFile(file.diskPath));
      } catch (error) {
        this.noteError(file, error);
      }
    }
  }

  private async take(file: Candidate, member: FolderMember | ArchiveMember, archives: Found[]): Promise<void> {
    const { kind } = file.meaning;
    if (kind === 'other') return;
    if (kind === 'other-server') return this.passOver(file, 'other-server');
    if (kind === 'unknown') {
      if (this.tellsOfLoss(file) || this.isWithinLayout(file)) return;
      if (!('locate' in member ? await member.locate() : member.open !== undefined))
        return void this.unnamedLinks.push({ ...file, reason: 'link', why: DEAD_LINK });
      if (++this.unknownCount > MAX_UNKNOWN_LOOKED_INTO) return;
    }
    const diskPath = 'locate' in member ? await member.locate() : await this.unpack(file, member);
    if (diskPath === undefined) return kind === 'unknown' ? undefined : this.passOver(file, 'link', DEAD_LINK);
    if (kind === 'archive') return void archives.push({ ...file, diskPath });

    // A file of unknown name can be packed in any way, and is then simply no log.
    const head = await headOfFile(diskPath).catch((error: NodeJS.ErrnoException) => {
      if (kind === 'unknown' && !error.syscall) return '';
      throw error;
    });
    const content = kind === 'expected' || mayBeOfControlPlane(head) ? contentOf(head, file.path) : 'other';
    if (content === 'klog' ? isOfApiserver(file, head, false) : content !== 'other') {
      this.found.push({ ...file, diskPath, content });
      if (file.meaning.kind === 'expected' && file.meaning.node !== undefined) {
        // The looks so far may have gone to the tool's own files.
        if (this.toolDepth === Infinity) this.unknownCount = 0;
        this.toolDepth = Math.min(this.toolDepth, hostDepthOf(file.innerPath));
      }
    } else if (kind === 'expected') this.passOverEmpty(file, head);
  }

  private isWithinLayout({ innerPath }: Candidate): boolean {
    const depth = innerPath.split('/').length - 1;
    return depth > this.toolDepth || (this.toolDepth < Infinity && MACHINE_LOG.test(basename(innerPath)));
  }

  /** Whether its name alone says that logs are missing, which is then noted. */
  private tellsOfLoss(file: Candidate): boolean {
    const why = UNREAD_ARCHIVE.test(file.innerPath)
      ? 'is an archive of a kind that is not read'
      : basename(file.innerPath) === LOST_LOGS_NOTE && 'is a list of logs that were lost';
    if (why) this.passOver(file, 'unreadable', why);
    return why !== false;
  }

  /** Where the copy is. Undefined for a link, and for a file of unknown name that plainly is no log. */
  private async unpack(file: Candidate, member: ArchiveMember): Promise<string | undefined> {
    if (!member.open) return undefined;
    const bytes = await peekBytes(this.upToDamage(file, await member.open()), HEAD_LENGTH);
    if (file.meaning.kind !== 'unknown' || mayBeOfControlPlane(await headOf([bytes.head]).catch(() => '')))
      return this.temporary.keep(bytes.all, this.options.signal);
    return void (await bytes.close());
  }

  private async *upToDamage(file: Candidate, bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    try {
      yield* bytes;
    } catch (error) {
      this.noteError(file, error);
    }
  }

  private passOver(file: Candidate, reason: PassedOver['reason'], why?: string): void {
    this.passedOver.push({ ...file, reason, why });
  }

  private passOverEmpty(file: Candidate, head: string): void {
    if (file.meaning.kind === 'archive') this.passOver(file, 'unreadable', describeHead(head) ?? 'is no archive');
    else this.passOver(file, 'no-log', describeHead(head) ?? NO_LOG);
  }

  private noteError(file: Candidate, error: unknown): void {
    this.options.signal?.throwIfAborted();
    if (error instanceof InputError) throw error;
    // What the archive libraries say of bad data is only a number or an offset.
    const { syscall, code } = error as NodeJS.ErrnoException;
    const isTelling = syscall !== undefined || code === 'EPACKED';
    this.passOver(file, 'unreadable', isTelling ? describeReadError(error) : 'is damaged or cut off');
  }
}

/** For klog text with no line that only an apiserver prints. A rotated part can be all routine lines, so its name decides. */
function isOfApiserver({ meaning }: Candidate, head: string, isNamed: boolean): boolean {
  if (meaning.kind === 'expected' && meaning.format === 'apiserver') return true;
  return isNamed && meaning.kind !== 'other' && !isOfOtherComponent(head);
}
