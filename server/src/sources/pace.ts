import { setImmediate } from 'node:timers/promises';
import type { Work } from '../common/work';

const SLICE_MS = 6;
/** A request needs several turns of the event loop to be read, handled and answered. With one, it would wait for a slice before each. */
const TURNS_A_PAUSE = 6;

/** Slices long work, so that one large log never blocks another. */
export class Pace {
  private sliceStartMs = performance.now();

  constructor(
    private readonly signal?: AbortSignal,
    private readonly sliceMs = SLICE_MS,
  ) {}

  get isDue(): boolean {
    return performance.now() - this.sliceStartMs >= this.sliceMs;
  }

  /** Lets waiting events in. Rejects if the work was aborted meanwhile. */
  async pause(): Promise<void> {
    for (let turn = 0; turn < TURNS_A_PAUSE; turn++) await setImmediate();
    this.signal?.throwIfAborted();
    this.sliceStartMs = performance.now();
  }

  async run<Result>(work: Work<Result>): Promise<Result> {
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
      if (this.isDue) await this.pause();
    }
  }
}

/** A log is diagnosed anew after an append, which takes longer as it grows. That gets no more than this share of the time. */
const MAX_DIAGNOSIS_SHARE = 0.1;

/** When the next diagnosis of a growing log is due, given when the one that has just ended began. */
export function restUntil(startMs: number): number {
  return startMs + (performance.now() - startMs) / MAX_DIAGNOSIS_SHARE;
}
