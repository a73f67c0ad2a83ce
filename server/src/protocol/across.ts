import { type Location, RequestType } from 'vscode-languageserver-protocol';
import type { CursorParams } from './messages';

export type AcrossTarget = 'request' | 'moment';

export interface Destination {
  location: Location;
  /** Its file. */
  label: string;
  description: string;
}

/** Null for a log that is of no open case, and so has nothing to lead to. */
export type AcrossAnswer = { destinations: Destination[] } | { message: string } | null;

/** Client to server: another record of the request at the cursor, or the same moment in each other log. */
export const AcrossRequest = new RequestType<CursorParams & { target: AcrossTarget }, AcrossAnswer, void>(
  'apiserverLog/across',
);
