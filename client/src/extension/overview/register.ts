import { commands, Disposable, Uri, ViewColumn, type WebviewPanel, window } from 'vscode';
import type { SavedPanel } from '../../shared/panel-messages';
import { caseOnScreen, NO_LOG_MESSAGE } from '../active-log';
import { nameOfLog } from '../log-names';
import { say } from '../plain-text';
import { editorOf, keyOf } from '../uris';
import { OverviewPanel, type Services, titleOf } from './panel';

/** package.json wakes the extension for a restored panel of this type. */
const VIEW_TYPE = 'apiserverLog.overview';

/** One overview for each log, opened by "Show Overview" or restored with the window. */
export function registerOverview(services: Services): Disposable[] {
  const overviews = new Map<string, OverviewPanel>();

  async function fill(panel: WebviewPanel, log: Uri): Promise<void> {
    const overview = new OverviewPanel(panel, log, services, () => overviews.delete(keyOf(log)));
    overviews.set(keyOf(log), overview);
    await overview.isHolding;
  }

  /** A CodeLens gives its document as text. */
  async function show(given: unknown): Promise<void> {
    const log = caseOnScreen(services.server, typeof given === 'string' ? Uri.parse(given) : given);
    if (!log) return say(NO_LOG_MESSAGE);
    const known = overviews.get(keyOf(log));
    if (known) known.reveal();
    else await fill(createPanel(log), log);
  }

  async function restore(panel: WebviewPanel, saved: SavedPanel | undefined): Promise<void> {
    if (saved && !overviews.has(keyOf(saved.log))) return fill(panel, Uri.parse(saved.log));
    // A tab in the background is restored only when it is shown, and by then its log may have a new overview.
    panel.dispose();
    if (saved) overviews.get(keyOf(saved.log))?.reveal();
  }

  return [
    commands.registerCommand('apiserverLog.showOverview', show),
    window.registerWebviewPanelSerializer(VIEW_TYPE, { deserializeWebviewPanel: restore }),
    new Disposable(() => overviews.forEach((overview) => overview.dispose())),
  ];
}

function createPanel(log: Uri): WebviewPanel {
  // The page holds only pages and buckets, so keeping it costs little and keeps its scroll and focus too.
  const options = { retainContextWhenHidden: true };
  return window.createWebviewPanel(VIEW_TYPE, titleOf(nameOfLog(log)), columnFor(log), options);
}

/** Beside the log, and not over it. */
function columnFor(log: Uri): ViewColumn {
  const { tabs, viewColumn } = window.tabGroups.activeTabGroup;
  const isLogElsewhere = (editorOf(log)?.viewColumn ?? viewColumn) !== viewColumn;
  return tabs.length === 0 || isLogElsewhere ? ViewColumn.Active : ViewColumn.Beside;
}
