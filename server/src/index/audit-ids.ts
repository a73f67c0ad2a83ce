import type { Table } from '../common/table';
import { Names, OVERFLOW_ID } from './names';

/** An audit ID, whole, in four words. All are zero for none. */
export const AUDIT_ID = { audit0: Uint32Array, audit1: Uint32Array, audit2: Uint32Array, audit3: Uint32Array };
export type AuditIdTable = Pick<Table<typeof AUDIT_ID>, keyof typeof AUDIT_ID | 'length'>;

const UUID_LENGTH = 36;
const DASH = '-'.charCodeAt(0);
/** By character code. Anything but a lower-case hex digit spoils the number that it is put into. */
const DIGITS = Int32Array.from({ length: 128 }, (_, code) => '0123456789abcdef'.indexOf(String.fromCharCode(code)));

/**
 * Writes audit IDs into tables. A UUID is kept as its 128 bits. A client can send any other text as its ID: that is kept as
 * a name, whose number stands in the last word after two that are zero.
 */
export class AuditIds {
  private readonly others: Names;

  constructor(capacity = 100_000) {
    this.others = new Names(capacity);
  }

  write(table: AuditIdTable, row: number, text: string): void {
    if (text === '' || (text.length === UUID_LENGTH && writeUuid(table, row, text))) return;
    // An ID that cannot be kept whole is kept as none, and so joins nothing.
    const id = text.length < Names.MAX_CHARS ? this.others.idOf(text) : OVERFLOW_ID;
    table.audit3[row] = id === OVERFLOW_ID ? 0 : id;
  }

  /** Empty if the row has none. */
  read(table: AuditIdTable, row: number): string {
    if (!isUuid(table, row)) return this.others.nameOf(table.audit3[row]);
    const words = [table.audit0, table.audit1, table.audit2, table.audit3];
    const hex = words.map((column) => column[row].toString(16).padStart(8, '0')).join('');
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
  }

  /** Gives the rows from `firstRow` on, which were written by `writer`, the numbers that their IDs have here. */
  adopt(table: AuditIdTable, firstRow: number, writer: AuditIds): void {
    for (let row = firstRow; row < table.length; row++) {
      if (!isUuid(table, row)) this.write(table, row, writer.others.nameOf(table.audit3[row]));
    }
  }
}

export function hasAuditId(table: AuditIdTable, row: number): boolean {
  return isUuid(table, row) || table.audit3[row] !== 0;
}

export function haveSameAuditId(table: AuditIdTable, row: number, other: AuditIdTable, otherRow: number): boolean {
  return (
    table.audit0[row] === other.audit0[otherRow] &&
    table.audit1[row] === other.audit1[otherRow] &&
    table.audit2[row] === other.audit2[otherRow] &&
    table.audit3[row] === other.audit3[otherRow]
  );
}

export function isUuid(table: AuditIdTable, row: number): boolean {
  return (table.audit0[row] | table.audit1[row]) !== 0;
}

function writeUuid(table: AuditIdTable, row: number, text: string): boolean {
  for (let dash = 8; dash <= 23; dash += 5) if (text.charCodeAt(dash) !== DASH) return false;
  const [a, b, c, d] = [four(text, 0), four(text, 4), four(text, 9), four(text, 14)];
  const [e, f, g, h] = [four(text, 19), four(text, 24), four(text, 28), four(text, 32)];
  if ((a | b | c | d | e | f | g | h) < 0 || (a | b | c | d) === 0) return false;
  table.audit0[row] = (a << 16) | b;
  table.audit1[row] = (c << 16) | d;
  table.audit2[row] = (e << 16) | f;
  table.audit3[row] = (g << 16) | h;
  return true;
}

/** Four hex digits, or a negative number. */
function four(text: string, start: number): number {
  let value = 0;
  for (let at = start; at < start + 4; at++) value = (value << 4) | (DIGITS[text.charCodeAt(at)] ?? -1);
  return value;
}
