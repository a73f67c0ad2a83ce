// Logs that the server reads from disk: cases, and files above 50 MiB, which VS Code hands to no extension.
import { stat } from 'node:fs/promises';
import { commands, Disposable, type Uri, window } from 'vscode';
import { isCaseUri } from '../../../server/src/protocol/case-uris';
import { CloseFileNotification, OpenFileNotification } from '../../../server/src/protocol/messages';
import { startsLikeLog } from './file-head';
import { MAX_DOCUMENT_BYTES } from './large-files';
import type { Server } from './server';
import { keyOf, OWN_SCHEMES, ownerOf, uriOfTab, urisInTabs } from './uris';

/** A file is streamed for as long as its tab, a view or a member of it, or a holder is there. */
export class StreamedFiles implements Disposable {
  private readonly streamed = new Map<string, Uri>();
  /** Any other file's own tab is no reason to stream it: it is a document, in the language that the user wants. */
  private readonly tooLarge = new Set<string>();
  private readonly holders = new Set<{ key: string }>();
  private readonly subscriptions: Disposable[];

  constructor(private readonly server: Server) {
    this.subscriptions = [
      window.tabGroups.onDidChangeTabs(({ opened, changed, closed }) => {
        for (const tab of [...opened, ...changed]) void this.noticeTab(uriOfTab(tab));
        if (closed.length + changed.length > 0) this.closeUnused();
      }),
      server.onRestart(() => this.streamed.forEach((uri) => void server.tell(OpenFileNotification, uri))),
    ];
    for (const uri of urisInTabs()) void this.noticeTab(uri);
  }

  /** Keeps a log analysed until the result is disposed of, from disk if it is not open in an editor. */
  async hold(uri: Uri): Promise<Disposable> {
    const holder = { key: keyOf(uri) };
    this.holders.add(holder);
    const isOnDisk = uri.scheme === 'file' || isCaseUri(holder.key);
    if (isOnDisk && !this.streamed.has(holder.key)) await this.stream(uri);
    await this.server.start();
    return new Disposable(() => {
      this.holders.delete(holder);
      this.closeUnused();
    });
  }

  /** Also goes on with an analysis that was cancelled or has failed. */
  async stream(uri: Uri): Promise<void> {
    this.streamed.set(keyOf(uri), uri);
    this.tellMenus();
    await this.server.tell(OpenFileNotification, uri);
  }

  dispose(): void {
    Disposable.from(...this.subscriptions).dispose();
  }

  private async noticeTab(uri: Uri | undefined): Promise<void> {
    if (uri?.scheme !== 'file' || !(await isLargeLog(uri.fsPath).catch(() => false))) return;
    this.tooLarge.add(keyOf(uri));
    if (!this.streamed.has(keyOf(uri))) await this.stream(uri);
    this.closeUnused();
  }

  private closeUnused(): void {
    const inTabs = urisInTabs()
      .filter((uri) => OWN_SCHEMES.includes(uri.scheme) || this.tooLarge.has(keyOf(uri)))
      .map((uri) => keyOf(ownerOf(uri)));
    const used = new Set([...inTabs, ...Array.from(this.holders, (holder) => holder.key)]);
    for (const [key, uri] of this.streamed) {
      if (used.has(key)) continue;
      this.streamed.delete(key);
      this.tooLarge.delete(key);
      this.tellMenus();
      void this.server.tell(CloseFileNotification, uri);
    }
  }

  /** A file too large to be a document cannot be given our language. `resourcePath` has either form, by where it is. */
  private tellMenus(): void {
    const paths = [...this.streamed.values()].flatMap(({ path, fsPath }) => [path, fsPath]);
    void commands.executeCommand('setContext', 'apiserverLog.streamedPaths', paths);
  }
}

/** By inode and path. Tabs change often, and each look reads 16 MB. */
const verdicts = new Map<string, Promise<boolean>>();

async function isLargeLog(path: string): Promise<boolean> {
  const { size, ino } = await stat(path);
  if (size <= MAX_DOCUMENT_BYTES) return false;
  const key = `${ino} ${path}`;
  const verdict = verdicts.get(key) ?? startsLikeLog(path);
  verdicts.set(key, verdict);
  return verdict;
}
