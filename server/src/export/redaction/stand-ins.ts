// What stands in for each private word. Stand-ins are counted, not computed from the name, so no guess at a name can be
// checked against them.
import { copyOf } from '../../common/strings';
import { addressNumbered } from './addresses';
import { refusal } from './blocks';

const MAX_NAMES = 2_000_000;
export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const HEX_ID = /^(?=.*\d)[\da-f]{4,}$/;

/** Only a help to the reader: it is taken from where a name first stands. */
export type NameKind = 'node' | 'ns' | 'user' | 'client' | 'host' | 'file' | 'name';

export class StandIns {
  private readonly given = new Map<string, string>();
  private readonly counts = new Map<string, number>();

  /** By stand-in, what it stands for. */
  get mapping(): Record<string, string> {
    return Object.fromEntries([...this.given].map(([name, standIn]) => [standIn, name]));
  }

  /** An ID keeps its form, and a Kind or a Go name stays one word, since messages are recognised by that. */
  ofName(name: string, kind: NameKind): string {
    if (UUID.test(name)) return this.give(name, 'UUID', (number) => `ffffffff-0000-0000-0000-${hex(number, 12)}`);
    if (HEX_ID.test(name))
      return this.give(name, 'ID', (number) => `f${hex(number, 6)}`.padEnd(Math.min(name.length, 64), '0'));
    if (kind === 'name' && /^[A-Z][^-]*$/.test(name)) return this.give(name, kind, (number) => `NameX${number}`);
    return this.give(name, kind, (number) => `${kind}-x${number}`);
  }

  ofAddress(address: string): string {
    const isVersion6 = address.includes(':');
    return this.give(address, isVersion6 ? 'IPv6' : 'IPv4', (number) => addressNumbered(number, isVersion6));
  }

  private give(name: string, series: string, numbered: (number: number) => string): string {
    const known = this.given.get(name);
    if (known !== undefined) return known;
    if (this.given.size >= MAX_NAMES)
      throw refusal(`holds over ${MAX_NAMES.toLocaleString('en')} names; redact a shorter period`);
    const number = (this.counts.get(series) ?? 0) + 1;
    this.counts.set(series, number);
    const standIn = numbered(number);
    this.given.set(copyOf(name), standIn);
    return standIn;
  }
}

function hex(number: number, digits: number): string {
  return number.toString(16).padStart(digits, '0');
}
