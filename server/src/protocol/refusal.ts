/** Why a file gives no result. */
export interface Refusal {
  kind: 'empty' | 'binary' | 'other-component' | 'unknown';
  reason: string;
}
