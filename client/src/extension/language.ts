import { languages, type TextDocument } from 'vscode';
import { LANGUAGE_ID } from '../../../server/src/protocol/messages';

/** If a tab closes before the change arrives, VS Code opens its document again for it. That must not ask anew, for ever. */
const pending = new Set<string>();

/** Gives a document our language. */
export function claim(document: TextDocument): void {
  const key = document.uri.toString();
  if (document.languageId === LANGUAGE_ID || pending.has(key)) return;
  pending.add(key);
  const done = (): boolean => pending.delete(key);
  languages.setTextDocumentLanguage(document, LANGUAGE_ID).then(done, done);
}
