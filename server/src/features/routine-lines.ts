import type { Diagnosis } from '../diagnosis/diagnose';
import { rowAt } from '../index/tables';

/** Tells by its offset whether a record is evidence. A start-up line is routine, but not where it marks a restart. */
export function evidenceTest({ incidents, findings, theCase }: Diagnosis): (offset: number) => boolean {
  const { messages } = theCase.index;
  const isEvidence = new Uint8Array(messages.length);
  for (const { evidence, anchor } of incidents) {
    for (const row of evidence.messages ?? []) isEvidence[row] = 1;
    if (anchor?.table === 'messages') isEvidence[anchor.row] = 1;
  }
  for (const { evidence } of findings) for (const row of evidence.messages ?? []) isEvidence[row] = 1;
  return (offset) => isEvidence[rowAt(messages, offset) ?? -1] === 1;
}
