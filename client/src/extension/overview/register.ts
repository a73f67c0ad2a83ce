import { commands, Disposable, Uri, window } from 'vscode';
import { activeLog } from '../active-log';
import { sourceOf } from '../uris';
import { OverviewPanel, type Services } from './panel';

/** "Show Overview": one panel for each log. */
export function registerOverview(services: Services): Disposable[] {
  const panels = new Map<string, OverviewPanel>();

  async function showOverview(given: unknown): Promise<void> {
    const log = given instanceof Uri ? sourceOf(given) : activeLog(services.server);
    if (!log) {
      void window.showInformationMessage('Open a kube-apiserver log first, or use "Analyze Log File…".');
      return;
    }
    const key = log.toString();
    const known = panels.get(key);
    if (known) return known.reveal();
    const panel = new OverviewPanel(log, services, () => panels.delete(key));
    panels.set(key, panel);
    await panel.isHolding;
  }

  return [
    commands.registerCommand('apiserverLog.showOverview', showOverview),
    new Disposable(() => panels.forEach((panel) => panel.dispose())),
  ];
}
