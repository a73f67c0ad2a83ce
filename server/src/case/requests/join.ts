// Finds the records that tell of one request: its audit events, its HTTP line and its trace.
import { hasAuditId, haveSameAuditId } from '../../index/audit-ids';
import { type Accounts, hasLatency, rankOf, type RequestSource } from '../../index/requests/tables';
import { allRows, orLast, sortRows } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';

/** How many earlier requests a record is compared with. Only a client that reuses an audit ID needs more than one. */
const MAX_CANDIDATES = 64;
/** A table's export can round the times. */
const SAME_ARRIVAL_MS = 1;
/** Without an ID, records of the same call that end or begin this near each other are taken for one request. */
const SAME_END_MS = 200;

export interface Join {
  /** The accounts, earliest first. */
  order: Uint32Array;
  /** By account: the most telling account of its request, which is itself if it stands for that request. */
  best: Uint32Array;
}

export function* joinAccounts(accounts: Accounts, sources: readonly RequestSource[]): Work<Join> {
  const { timeMs, length } = accounts;
  const order = yield* sortRows(
    allRows(length),
    timeMs.subarray(0, length).includes(NaN) ? timeMs.map(orLast) : timeMs,
  );
  const joiner = new Joiner(accounts, sources);
  let hasNameless = false;
  yield* eachRow(length, (row) => (hasNameless ||= !hasAuditId(accounts, row)));
  yield* eachRow(length, (at) => joiner.joinById(order[at]));
  if (hasNameless) {
    joiner.forget();
    yield* eachRow(length, (at) => joiner.joinByLikeness(order[at]));
  }
  yield* eachRow(length, (row) => (joiner.best[row] = joiner.bestOf(row)));
  return { order, best: joiner.best };
}

class Joiner {
  /** Leads, in a step or a few, to the account that stands for the request. */
  readonly best: Uint32Array;
  /** By such an account: a bit for each basis that has told of the request. */
  private readonly bases: Uint8Array;
  /** Chains of earlier requests, newest first. Both hold one more than a row, so that zero ends a chain. */
  private readonly newest: Uint32Array;
  private readonly previous: Uint32Array;
  private readonly ranks: Uint8Array;

  constructor(
    private readonly accounts: Accounts,
    private readonly sources: readonly RequestSource[],
  ) {
    const ranks = (this.ranks = Uint8Array.from(sources, rankOf));
    this.best = allRows(accounts.length);
    this.bases = new Uint8Array(accounts.length).map((_, row) => 1 << ranks[accounts.source[row]]);
    this.newest = new Uint32Array(2 ** Math.ceil(Math.log2(accounts.length / 2 + 1)));
    this.previous = new Uint32Array(accounts.length);
  }

  joinById(row: number): void {
    const { accounts } = this;
    if (!hasAuditId(accounts, row)) return;
    const hash = accounts.audit0[row] ^ accounts.audit1[row] ^ accounts.audit2[row] ^ accounts.audit3[row];
    this.joinNearest(row, hash, this.distanceById);
  }

  joinByLikeness(row: number): void {
    if (this.best[row] === row) this.joinNearest(row, this.accounts.likeness[row], this.distanceByLikeness);
  }

  forget(): void {
    this.newest.fill(0);
  }

  bestOf(row: number): number {
    while (this.best[row] !== row) row = this.best[row];
    return row;
  }

  private joinNearest(row: number, hash: number, distanceOf: (row: number, other: number) => number): void {
    const chain = (Math.imul(hash, 0x9e3779b1) >>> 7) & (this.newest.length - 1);
    let [nearest, leastMs] = [-1, Infinity];
    for (let link = this.newest[chain], tried = 0; link !== 0 && tried < MAX_CANDIDATES; tried++) {
      const other = this.bestOf(link - 1);
      const distanceMs = distanceOf(row, other);
      if (distanceMs < leastMs) [nearest, leastMs] = [other, distanceMs];
      link = this.previous[link - 1];
    }
    if (nearest >= 0) return this.unite(row, nearest);
    this.previous[row] = this.newest[chain];
    this.newest[chain] = row + 1;
  }

  /** Infinity if they are of different requests. */
  private readonly distanceById = (row: number, other: number): number => {
    const { accounts, bases } = this;
    if (!haveSameAuditId(accounts, row, accounts, other)) return Infinity;
    const apartMs = Math.abs(accounts.timeMs[row] - accounts.timeMs[other]) || 0;
    if ((bases[row] & bases[other]) === 0) return apartMs;
    // A format without the time of arrival gives each stage its own time.
    const areStages =
      accounts.isOpening[row] !== accounts.isOpening[other] && !hasLatency(this.sources[accounts.source[row]]);
    return areStages || apartMs <= SAME_ARRIVAL_MS ? apartMs : Infinity;
  };

  private readonly distanceByLikeness = (row: number, other: number): number => {
    const { accounts, bases } = this;
    const { likeness, timeMs, totalMs } = accounts;
    if (likeness[row] !== likeness[other] || (bases[row] & bases[other]) !== 0) return Infinity;
    if (hasAuditId(accounts, row) && hasAuditId(accounts, other)) return Infinity;
    const apartMs = Math.abs(timeMs[row] - timeMs[other] + (totalMs[row] - totalMs[other] || 0));
    return apartMs <= SAME_END_MS ? apartMs : Infinity;
  };

  private unite(row: number, other: number): void {
    const { source, isOpening } = this.accounts;
    const lead = this.ranks[source[other]] - this.ranks[source[row]] || isOpening[other] - isOpening[row];
    const [better, lesser] = lead > 0 ? [row, other] : [other, row];
    this.best[lesser] = better;
    this.bases[better] |= this.bases[lesser];
  }
}
