import { Disposable, EventEmitter, languages, Uri, workspace } from 'vscode';
import { MEMBER_SCHEME, memberSpecOf } from '../../../../server/src/protocol/case-uris';
import { MemberTextRequest } from '../../../../server/src/protocol/cases';
import { LANGUAGE_ID } from '../../../../server/src/protocol/messages';
import type { Server } from '../server';
import type { StreamedFiles } from '../streamed-files';
import { isSameUri } from '../uris';

/** Gives the editor the text of the files that it cannot open itself: those in an archive, gzipped or too large. */
export function provideMembers(server: Server, files: StreamedFiles): Disposable {
  const outdated = new EventEmitter<Uri>();
  /** A change of language opens a document again, and the user's own choice must hold. */
  const unclaimed = new Set<string>();

  async function load(uri: Uri): Promise<string> {
    const member = memberSpecOf(uri.toString());
    if (!member) throw new Error(`${uri.toString()} is no file of a case.`);
    const source = Uri.parse(member.source);
    const hold = await files.hold(source);
    try {
      const text = await server.ask(MemberTextRequest, member);
      if (text === null) {
        const isRead = server.statusOf(source)?.state === 'ready';
        throw new Error(isRead ? 'The case no longer has this file.' : server.explainNoAnswer(source));
      }
      if (!workspace.textDocuments.some((document) => isSameUri(uri, document.uri))) unclaimed.add(uri.toString());
      return text;
    } finally {
      // The member's own tab holds the case from here on.
      hold.dispose();
    }
  }

  return Disposable.from(
    workspace.registerTextDocumentContentProvider(MEMBER_SCHEME, {
      onDidChange: outdated.event,
      provideTextDocumentContent: load,
    }),
    workspace.onDidOpenTextDocument((document) => {
      if (unclaimed.delete(document.uri.toString()) && document.languageId !== LANGUAGE_ID)
        void languages.setTextDocumentLanguage(document, LANGUAGE_ID);
    }),
    server.onStatus((status) => {
      if (status.state !== 'ready' || !status.documents) return;
      for (const { uri } of workspace.textDocuments)
        if (isSameUri(status.uri, memberSpecOf(uri.toString())?.source)) outdated.fire(uri);
    }),
  );
}
