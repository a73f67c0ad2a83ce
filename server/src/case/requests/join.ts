// Finds the records of one request: its audit events, its HTTP line and its trace. It is a hash join over the records in
// the order of their arrival, first on the audit ID and then, for those without one, on what was asked.
import { allRows } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import { hasAuditId, haveSameAuditId } from '../../index/audit-ids';
import { mixIn } from '../../index/requests/shapes';
import { hasLatency, rankOf } from '../../index/requests/tables';
import { isSameCall } from '../../model/request';
import type { RequestRecords } from './records';

/** How many earlier requests a record is compared with. Only a client that reuses an audit ID needs more than one. */
const MAX_CANDIDATES = 64;
/** A request has a few records. More are copies, which add nothing. */
const MAX_RECORDS = 8;
/** A table's export can round the times. */
const ROUNDING_MS = 1;
/** Without an ID, records of the same call that end this near each other are taken for one request. */
const SAME_END_MS = 200;
/** With the same ID, those that miss each other by more than this are of different requests. */
const MAX_APART_MS = 10_000;

export interface Join {
  /** By record: the one that says most of its request, and stands for it. */
  best: Uint32Array;
  /** From there a chain of the request's other records. It holds one more than a row, so that zero ends it. */
  next: Uint32Array;
}

/** `byArrival` are the records to join, earliest first. */
export function* joinRecords(records: RequestRecords, byArrival: Uint32Array): Work<Join> {
  const joiner = new Joiner(records);
  const { length } = byArrival;
  let lacksIds = false;
  yield* eachRow(length, (at) => {
    if (!joiner.joinById(byArrival[at])) lacksIds = true;
  });
  if (lacksIds && new Set(records.sources.map(rankOf)).size > 1) {
    joiner.forget();
    yield* eachRow(length, (at) => joiner.joinByCall(byArrival[at]));
  }
  const { best, next } = joiner;
  yield* eachRow(length, (at) => (best[byArrival[at]] = best[best[byArrival[at]]]));
  return { best, next };
}

class Joiner implements Join {
  readonly best: Uint32Array;
  readonly next: Uint32Array;
  /** The hash table: chains of earlier requests, newest first. Both hold one more than a row. */
  private readonly newest: Uint32Array;
  private readonly previous: Uint32Array;

  constructor(private readonly records: RequestRecords) {
    this.best = allRows(records.length);
    this.next = new Uint32Array(records.length);
    this.newest = new Uint32Array(2 ** Math.ceil(Math.log2(records.length / 2 + 1)));
    this.previous = new Uint32Array(records.length);
  }

  /** Returns whether the record has an ID. */
  joinById(row: number): boolean {
    const { ids } = this.records;
    if (!hasAuditId(ids, row)) return false;
    this.joinNearest(row, ids.audit0[row] ^ ids.audit1[row] ^ ids.audit2[row] ^ ids.audit3[row], this.distanceById);
    return true;
  }

  joinByCall(row: number): void {
    if (this.best[row] !== row) return;
    const { verb, resource, namespace } = this.records.callOf(row);
    this.joinNearest(row, mixIn(mixIn(mixIn(1, verb), resource), namespace), this.distanceByCall);
  }

  forget(): void {
    this.newest.fill(0);
  }

  private joinNearest(row: number, hash: number, distanceOf: (row: number, other: number) => number): void {
    const chain = (Math.imul(hash, 0x9e3779b1) >>> 7) & (this.newest.length - 1);
    let nearest = -1;
    let leastMs = Infinity;
    for (let link = this.newest[chain], tried = 0; link !== 0 && tried < MAX_CANDIDATES; tried++) {
      const other = this.best[link - 1];
      const distanceMs = distanceOf(row, other);
      if (distanceMs < leastMs) [nearest, leastMs] = [other, distanceMs];
      link = this.previous[link - 1];
    }
    if (nearest >= 0) return this.unite(row, nearest);
    this.previous[row] = this.newest[chain];
    this.newest[chain] = row + 1;
  }

  /** Infinity if they are of different requests. A client chooses its Audit-ID, so that alone is no identity. */
  private readonly distanceById = (row: number, other: number): number => {
    const { records } = this;
    if (!haveSameAuditId(records.ids, row, records.ids, other)) return Infinity;
    const peers = chainOf(this, other).filter((member) => this.rankOf(member) === this.rankOf(row));
    if (peers.length > 0)
      return peers.every((peer) => this.isCopyOrStage(row, peer)) ? this.endsApartMs(row, other) : Infinity;
    const longestMs = Math.max(records.totalMs[row] || 0, records.totalMs[other] || 0);
    if (Math.abs(records.timeMs[row] - records.timeMs[other]) > longestMs + MAX_APART_MS) return Infinity;
    return this.endsApartMs(row, other) + (isSameCall(records.callOf(row), records.callOf(other)) ? 0 : MAX_APART_MS);
  };

  private readonly distanceByCall = (row: number, other: number): number => {
    const { records } = this;
    const apartMs = Number.isNaN(records.timeMs[row] - records.timeMs[other]) ? Infinity : this.endsApartMs(row, other);
    if (apartMs > SAME_END_MS || (hasAuditId(records.ids, row) && hasAuditId(records.ids, other))) return Infinity;
    const ranks = chainOf(this, other).map((member) => this.rankOf(member));
    const isTaken = chainOf(this, row).some((member) => ranks.includes(this.rankOf(member)));
    return !isTaken && isSameCall(records.callOf(row), records.callOf(other)) ? apartMs : Infinity;
  };

  /** For two records of one basis and one ID: the same record twice, or the opening and the end of a watch. */
  private isCopyOrStage(row: number, other: number): boolean {
    const { records } = this;
    if (!isSameCall(records.callOf(row), records.callOf(other))) return false;
    const apartMs = Math.abs(records.timeMs[row] - records.timeMs[other]) || 0;
    // A format without the time of arrival gives each stage its own time.
    if (records.isOpening(row) !== records.isOpening(other))
      return apartMs <= ROUNDING_MS || !hasLatency(records.sourceOf(row));
    const toleranceMs = records.source[row] === records.source[other] ? 0 : ROUNDING_MS;
    return apartMs <= toleranceMs && this.endsApartMs(row, other) <= toleranceMs;
  }

  /** A trace starts after the queue, so the ends agree better than the starts. Zero if either has no time. */
  private endsApartMs(row: number, other: number): number {
    const { timeMs, totalMs } = this.records;
    // The time of a timeout line is that of the end.
    const longerMs = this.records.areMentions
      ? (totalMs[row] || 0) - (totalMs[other] || 0)
      : totalMs[row] - totalMs[other];
    return Math.abs(timeMs[row] - timeMs[other] + (longerMs || 0)) || 0;
  }

  private rankOf(row: number): number {
    return rankOf(this.records.sourceOf(row));
  }

  private unite(row: number, other: number): void {
    const { records } = this;
    const members = [...chainOf(this, other), ...chainOf(this, row)].sort(
      (a, b) => this.rankOf(a) - this.rankOf(b) || Number(records.isOpening(a)) - Number(records.isOpening(b)),
    );
    if (members.length > MAX_RECORDS && this.next[row] === 0) return void (this.best[row] = other);
    members.forEach((member, at) => {
      this.best[member] = members[0];
      this.next[member] = (members.at(at + 1) ?? -1) + 1;
    });
  }
}

/** The records of the request that `row` stands for. The one that says most of it comes first. */
export function chainOf({ next }: Join, row: number): number[] {
  const rows = [row];
  for (let link = next[row]; link !== 0; link = next[link - 1]) rows.push(link - 1);
  return rows;
}
