import { isOwnTrace, hintsOf } from '../formats/klog/messages/hint';
import type { LogRecord } from '../model/record';
import type { Trace } from '../model/trace';
import type { MessageIds } from './message-ids';

/** What a writer's records say of which program it is. Counting stops once that is sure. */
export interface ComponentHints {
  /** It printed something that only an apiserver does. */
  isSure: boolean;
  likely: number;
  other: number;
}

export function noHints(): ComponentHints {
  return { isSure: false, likely: 0, other: 0 };
}

export function hearRecord(hints: ComponentHints, record: LogRecord, ids: MessageIds | undefined): void {
  const heard = hintsOf(record);
  if (heard === 'sure' || ids?.failure) hints.isSure = true;
  // etcdctl's last words. An apiserver has said much more before it prints the same.
  else if (record.text === 'Error: context deadline exceeded' && record.pid === 0) hints.other = Infinity;
  else if (heard === 'other') hints.other++;
  else if (heard === 'likely' || ids?.isTelling) hints.likely++;
}

export function hearTrace(hints: ComponentHints, trace: Trace): void {
  if (trace.name === null) hints.likely++;
  else hints.isSure = isOwnTrace(trace.name);
}
