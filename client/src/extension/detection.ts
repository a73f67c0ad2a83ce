// Finds apiserver, audit and etcd logs by their content, under any name.
import {
  type Disposable,
  languages,
  type Memento,
  Position,
  Range,
  type TextDocument,
  type TextDocumentChangeEvent,
  workspace,
} from 'vscode';
import { isCaseUri } from '../../../server/src/protocol/case-uris';
import { LANGUAGE_ID } from '../../../server/src/protocol/messages';
import { RECOGNIZE_CHARS } from '../../../server/src/components/claim';
import { isOursToClaim } from './claims';
import { startsLikeLog } from './file-head';
import { claim } from './language';
import type { Server } from './server';

/** What VS Code takes a log or an export of one for. package.json wakes the extension for each. */
const CANDIDATE_LANGUAGES = new Set(['log', 'plaintext', 'json', 'jsonl', 'csv']);
/** Editors that are not files of the user's: output channels, settings, input boxes. */
const OTHER_SCHEMES = /^(?:output|debug|comment|chat.*|vscode(?:-(?!remote$|vfs$).*)?)$/;
const DECLINED_KEY = 'declinedLogs';
const MAX_DECLINED = 200;

export function detectLogs(state: Memento, server: Server): Disposable[] {
  /** A change of language closes a document and opens it again, so this is kept until it really closes. */
  const languageOf = new Map<string, string>();
  const chosen = new Set<string>();
  const declined = (): string[] => state.get<string[]>(DECLINED_KEY, []);

  function isUndecided(document: TextDocument): boolean {
    const uri = document.uri.toString();
    if (!CANDIDATE_LANGUAGES.has(document.languageId) || OTHER_SCHEMES.test(document.uri.scheme)) return false;
    return !document.isClosed && !chosen.has(uri) && !declined().includes(uri) && !isAssociated(document);
  }

  /** A paste into a new editor, or a file that something else is writing. Not a line pasted into the user's notes. */
  async function onChange({ document, contentChanges }: TextDocumentChangeEvent): Promise<void> {
    if (!document.isUntitled && (document.isDirty || document.uri.scheme !== 'file')) return;
    if (!isUndecided(document)) return;
    if (!isOursToClaim(document.uri.path, contentChanges.map((change) => change.text).join('\n'))) return;
    // The first edit of a saved file arrives before the document is marked as dirty, so the disk has the last word.
    if (document.isUntitled || ((await startsLikeLog(document.uri.fsPath)) && isUndecided(document))) claim(document);
  }

  function onOpen(document: TextDocument): void {
    const uri = document.uri.toString();
    const before = languageOf.get(uri);
    const isLog = document.languageId === LANGUAGE_ID;
    languageOf.set(uri, document.languageId);
    if (isLog) void server.start();
    if (before === undefined) {
      if (!isUndecided(document)) return;
      if (server.isInCase(document.uri) || isOursToClaim(document.uri.path, headOf(document))) claim(document);
      return;
    }

    chosen.add(uri);
    // The editor restores the user's choice after a reload, and that must not be undone either.
    if (!document.isUntitled && (before === LANGUAGE_ID || (isLog && declined().includes(uri)))) {
      const others = declined().filter((other) => other !== uri);
      void state.update(DECLINED_KEY, (isLog ? others : [...others, uri]).slice(-MAX_DECLINED));
    }
  }

  workspace.textDocuments.forEach(onOpen);
  return [
    workspace.onDidOpenTextDocument(onOpen),
    workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      if (!isClosed) return;
      languageOf.delete(uri.toString());
      chosen.delete(uri.toString());
    }),
    workspace.onDidChangeTextDocument(onChange),
    // The user asked for a case's files to be read as logs.
    server.onStatus(({ uri }) => {
      if (!isCaseUri(uri)) return;
      for (const document of workspace.textDocuments)
        if (server.isInCase(document.uri) && isUndecided(document)) claim(document);
    }),
  ];
}

function headOf(document: TextDocument): string {
  return document.getText(new Range(new Position(0, 0), document.positionAt(RECOGNIZE_CHARS)));
}

/** `files.associations` is a choice of language too. */
function isAssociated(document: TextDocument): boolean {
  const inspected = workspace.getConfiguration('files', document.uri).inspect<Record<string, string>>('associations');
  const patterns = Object.keys({
    ...inspected?.globalValue,
    ...inspected?.workspaceValue,
    ...inspected?.workspaceFolderValue,
  });
  return patterns.some(
    (pattern) => languages.match({ pattern: pattern.includes('/') ? pattern : `**/${pattern}` }, document) > 0,
  );
}
