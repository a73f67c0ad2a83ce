// Whether a file is one to report on. The editor and the command line both go by this.
import type { Case } from '../case/case';
import { judgeOrigin } from '../components/recognize';
import type { LogIndex } from '../index/log-index';
import type { Notice } from '../model/finding';

/** Why a file gives no result. */
export interface Refusal {
  kind: 'empty' | 'binary' | 'other-component' | 'unknown';
  reason: string;
}

/** It holds a line that only an apiserver prints, or records of another format that is read. */
export function isRecognized({ writers }: LogIndex): boolean {
  return judgeOrigin(writers.list) === 'sure';
}

/** Requests for the API's resources show whose log it is too. */
function originOf({ index }: Case): ReturnType<typeof judgeOrigin> {
  return index.traffic.isOfApiserver ? 'sure' : judgeOrigin(index.writers.list);
}

export function findRefusal(theCase: Case, notices: readonly Notice[]): Refusal | undefined {
  const { index, counts } = theCase;
  const none = 'no apiserver record found';
  if (counts.records > 0) {
    const isOther = originOf(theCase) === 'other';
    return isOther ? { kind: 'other-component', reason: `${none}: it looks like another component's log` } : undefined;
  }
  if (index.end.offset === 0) return { kind: 'empty', reason: `${none}: the input is empty` };
  if (index.isBinary) return { kind: 'binary', reason: `${none}: it is not a text file` };
  const limit = notices.find(({ code }) => ['record-too-long', 'nesting-too-deep', 'events-damaged'].includes(code));
  return { kind: 'unknown', reason: limit ? `${none}: ${limit.message}` : none };
}

export function noticeOfDoubt(theCase: Case): Notice[] {
  if (theCase.counts.records === 0 || originOf(theCase) !== 'doubtful') return [];
  const message = "This may not be an apiserver's log: it holds no line that only an apiserver prints.";
  return [{ code: 'origin-uncertain', message }];
}
