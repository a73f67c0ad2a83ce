import type { BareItem, BarePhase, Phase } from '../../model/trace';
import { WaitKind } from '../index/tables';
import { TXN } from './catalogue';

export function isTxn(phase: BarePhase): boolean {
  return phase.meaning === TXN;
}

/** The Txn steps of a trace, in the order in which they were printed. */
export function txnPhases(phases: readonly Phase[]): Phase[] {
  return phases.flatMap((phase) => (isTxn(phase) ? [phase] : txnPhases(phase.children)));
}

/** The error that a step carries. Go prints the absence of one as `<nil>`. */
export function errorOf(item: BareItem): string | undefined {
  if (!item.fields.text.includes('err')) return undefined;
  const error = item.fields.get('err') ?? item.fields.get('error');
  return error === '<nil>' || error === '' ? undefined : error;
}

export function hasFailed(item: BareItem): boolean {
  return item.name.endsWith(' failed') || errorOf(item) !== undefined;
}

export function waitKindOfTxn(item: BareItem): WaitKind {
  if (!hasFailed(item)) return WaitKind.Txn;
  const error = errorOf(item) ?? '';
  if (error.includes('context canceled')) return WaitKind.AbandonedTxn;
  return /too large|larger than max|space exceeded/.test(error) ? WaitKind.RefusedTxn : WaitKind.FailedTxn;
}
