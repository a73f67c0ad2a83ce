// VS Code finds markup in places that look like plain text.
import { window } from 'vscode';

export function say(message: string): void {
  void window.showInformationMessage(asPlainMessage(message));
}

/** A notification turns `[text](command:…)` into a link. */
export function asPlainMessage(text: string): string {
  return text.replaceAll('](', '] (');
}

/** A pick list and the status bar draw `$(name)` as an icon. */
export function asPlainLabel(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
