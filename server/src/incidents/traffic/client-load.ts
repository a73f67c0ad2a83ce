import type { Requests } from '../../case/requests/requests';
import type { Sums } from '../../case/requests/totals';
import { Names } from '../../index/names';
import { Trait } from '../../model/request';
import { Need, needOf } from './needs';
import { isLoopback, senderOf } from './senders';

/** Whom the apiserver spent its time on, second by second. `at` is a row of `sums`. */
export interface ClientLoad {
  sums: Sums;
  /** Empty for the apiserver itself, and for requests that it turned away. */
  senders: readonly string[];
  /** By shape: an index into `senders`. */
  senderIds: number[];
  totalMsOf(at: number): number;
  /** How many of them were small and yet slow, or were throttled. */
  harmedOf(at: number): number;
}

export function clientLoadOf({ sums, shapes }: Requests): ClientLoad {
  const senders = new Names(Infinity);
  const isSmall = shapes.map(needOf).map((need) => need !== Need.Bulk && need !== Need.Nothing);
  return {
    sums,
    senders: senders.all,
    senderIds: shapes.map((shape) => senders.idOf(isLoopback(shape) || shape.code === 429 ? '' : senderOf(shape))),
    totalMsOf: (at) => (shapes[sums.shape[at]].code === 429 ? 0 : sums.totalMs[at]),
    harmedOf: (at) =>
      shapes[sums.shape[at]].traits & Trait.Throttled ? sums.count[at] : isSmall[sums.shape[at]] ? sums.slow[at] : 0,
  };
}
