// Between a case and the documents that show its files.
import { type Location, type Position, type Range, RequestType } from 'vscode-languageserver-protocol';
import type { MemberSpec } from './case-uris';
import type { Offset } from './overview';

/** Client to server: the document that shows a range of a case, whose lines count through all its files. */
export const CaseLocationRequest = new RequestType<{ uri: string; range: Range }, Location | null, void>(
  'apiserverLog/case/location',
);

/** Client to server: the open case that a document belongs to, and where a position of the document is in it. */
export const CasePositionRequest = new RequestType<
  { uri: string; position: Position },
  { uri: string; position: Position; place: Offset } | null,
  void
>('apiserverLog/case/position');

/** Client to server: the text of a member. Null if its case no longer has it. */
export const MemberTextRequest = new RequestType<MemberSpec, string | null, void>('apiserverLog/case/memberText');
