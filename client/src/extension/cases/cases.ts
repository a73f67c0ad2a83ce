import { basename, sep } from 'node:path';
import { Disposable, EventEmitter, type Memento, Uri, window } from 'vscode';
import { inputsOfCase, isCaseUri } from '../../../../server/src/protocol/case-uris';
import { closeOverviewOf, logOfActiveOverview, logsInOverviews, onOverviewsChanged } from '../overview/open-panels';
import type { Server } from '../server';
import type { StreamedFiles } from '../streamed-files';
import { isSameUri, ownerOf, uriOfTab, urisInTabs } from '../uris';

const CURRENT_KEY = 'currentCase';
/** A case can be a whole workspace, whose other files are no reason to read it. */
const LOG_NAME = /log|audit|etcd|apiserver/i;

/**
 * The case that the user is working on, which stays analysed until it is closed or another takes its place. After a
 * reload it is read again only once something shows it.
 */
export class Cases implements Disposable {
  current: Uri | undefined;
  private hold: Promise<Disposable> | undefined;
  private readonly changed = new EventEmitter<void>();
  /** The current case is another, or some case has been read or closed. */
  readonly onChange = this.changed.event;
  private readonly subscriptions: Disposable;

  constructor(
    private readonly state: Memento,
    server: Server,
    private readonly files: StreamedFiles,
  ) {
    const saved = state.get<string>(CURRENT_KEY);
    this.current = saved === undefined ? undefined : Uri.parse(saved);
    this.subscriptions = Disposable.from(
      server.onStatus(({ uri }) => {
        if (!isCaseUri(uri)) return;
        if (isSameUri(uri, this.current) && server.statusOf(Uri.parse(uri))) this.wake();
        // Its files are no longer diagnosed alone.
        for (const log of logsInOverviews()) if (!isSameUri(log, server.caseOf(log))) closeOverviewOf(log);
        this.changed.fire();
      }),
      onOverviewsChanged(() => {
        const log = logOfActiveOverview();
        if (log && isCaseUri(log.toString())) this.select(log);
      }),
      window.tabGroups.onDidChangeTabs(() => this.wakeForTabs()),
    );
    this.wakeForTabs();
  }

  /** Whether the current case was read from this file or from a folder above it, even if it is not analysed yet. */
  covers(file: Uri): boolean {
    if (!this.current || file.scheme !== 'file') return false;
    return inputsOfCase(this.current.toString()).some((input) => (file.fsPath + sep).startsWith(input + sep));
  }

  select(uri: Uri): void {
    if (isSameUri(uri, this.current)) return this.wake();
    this.replaceCurrent(uri);
    this.wake();
  }

  /** Has the current case analysed, if it is not. */
  wake(): void {
    if (this.current) this.hold ??= this.files.hold(this.current).catch(() => new Disposable(() => {}));
  }

  /** With its overview, views and members. The user's own files stay open. */
  async close(): Promise<void> {
    const uri = this.current;
    if (!uri) return;
    closeOverviewOf(uri);
    this.replaceCurrent(undefined);
    const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
    await window.tabGroups.close(
      tabs.filter((tab) => {
        const shown = uriOfTab(tab);
        return shown && isSameUri(uri, ownerOf(shown));
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private replaceCurrent(uri: Uri | undefined): void {
    void this.hold?.then((held) => void held.dispose());
    [this.current, this.hold] = [uri, undefined];
    void this.state.update(CURRENT_KEY, uri?.toString());
    this.changed.fire();
  }

  private wakeForTabs(): void {
    if (this.current && !this.hold && urisInTabs().some((uri) => this.covers(uri) && LOG_NAME.test(basename(uri.path))))
      this.wake();
  }
}
