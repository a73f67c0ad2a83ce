import { withoutCredentials } from '../common/credentials/mask';
import { copyOf, firstLineOf } from '../common/strings';
import type { LogRecord } from '../model/record';
import { TRUNCATION_MS } from '../model/trace';
import { Names } from './names';

const MAX_EXAMPLES = 10_000;
/** Repeats of a message may fill only half the room, so that a message that is first seen late still gets an example. */
const MAX_WITH_REPEATS = MAX_EXAMPLES / 2;
const MAX_OF_A_SORT = 100;
const MAX_CHARS = 600;
const MAX_WHOLE_CHARS = 1500;
/** A line that comes this much later may belong to another incident. */
const APART_MS = 1000;

/** zap adds one to every error, as its last field. */
const STACK_TRACE = / stacktrace="[^"]*"?$/;

interface Example {
  sort: string;
  timeMs: number;
  /** It can hold a credential. */
  line: string;
  quote?: string;
}

/** The words of a few records of each sort, to be quoted where the log cannot be read again, as from a pipe. */
export class Examples {
  private readonly all: Example[] = [];
  private readonly bySort = new Map<string, Example[]>();

  get size(): number {
    return this.all.length;
  }

  /** `sort` comes from `sortOf`. */
  wants(sort: string, timeMs: number): boolean {
    if (this.size >= MAX_EXAMPLES) return false;
    const kept = this.bySort.get(sort);
    return !kept || (!this.isFull(kept) && Math.abs(timeMs - kept[kept.length - 1].timeMs) >= APART_MS);
  }

  offer(sort: string, timeMs: number, record: LogRecord): void {
    if (!this.wants(sort, timeMs)) return;
    // Masking is dear, and few examples are ever quoted, so one that is short enough to keep whole is masked only then.
    const whole = tellingLineOf(record);
    const line = whole.length > MAX_WHOLE_CHARS ? quoteOf(whole) : whole;
    const last = this.bySort.get(sort)?.at(-1);
    if (line !== last?.line) this.add({ sort: last?.sort ?? copyOf(sort), timeMs, line: copyOf(line) });
  }

  /** The line of that time, or one just before it. Null if there was no room left for it. */
  find(sort: string, timeMs: number): string | null {
    const kept = this.bySort.get(sort);
    if (!kept) return null;
    const earlier = kept.filter((example) => example.timeMs <= timeMs + TRUNCATION_MS);
    const best = earlier.reduce((a, b) => (b.timeMs > a.timeMs ? b : a), earlier[0] ?? kept[0]);
    return best === kept.at(-1) && this.isFull(kept) && timeMs - best.timeMs >= APART_MS
      ? null
      : (best.quote ??= quoteOf(best.line));
  }

  adopt(other: Examples, shiftMs: number): void {
    for (const example of other.all) this.add({ ...example, timeMs: example.timeMs + shiftMs });
  }

  /** Forgets all but the first `size`. */
  truncate(size: number): void {
    for (const { sort } of this.all.splice(size)) {
      const kept = this.bySort.get(sort);
      if (kept?.pop() && kept.length === 0) this.bySort.delete(sort);
    }
  }

  private isFull(kept: Example[]): boolean {
    return kept.length >= MAX_OF_A_SORT || this.size >= MAX_WITH_REPEATS;
  }

  private add(example: Example): void {
    this.all.push(example);
    const kept = this.bySort.get(example.sort);
    if (kept) kept.push(example);
    else this.bySort.set(example.sort, [example]);
  }
}

/** Records are of one sort if they share a rule, a subject and a detail, or a webhook and a cause. */
export function sortOf(code: string, subject: string, detail: string): string {
  return `${code}\n${subject.slice(0, Names.MAX_CHARS)}\n${detail.slice(0, Names.MAX_CHARS)}`;
}

/** Once it is clipped, or a reason is cut out of it, a credential in it can no longer be told. */
function quoteOf(line: string): string {
  const masked = withoutCredentials(line).trim();
  return masked.length > MAX_CHARS ? `${masked.slice(0, MAX_CHARS - 1)}…` : masked;
}

/** A block value starts on the next line, and gRPC's error follows an address that takes several. */
function tellingLineOf({ text, messageStart, continuation = [] }: LogRecord): string {
  const later = text.endsWith('=<') ? continuation[0] : continuation.find((line) => line.text.startsWith('}. Err'));
  return later?.text ?? firstLineOf(text.slice(messageStart)).replace(STACK_TRACE, '');
}
