import { eachRow, type Work } from './work';

type ColumnType =
  | Float64ArrayConstructor
  | Float32ArrayConstructor
  | Uint32ArrayConstructor
  | Uint16ArrayConstructor
  | Uint8ArrayConstructor;

/** Rows of numbers, one typed array a column. Rows are only ever added at the end, or dropped from it. */
export type Table<Schema extends Record<string, ColumnType>> = {
  [Name in keyof Schema]: InstanceType<Schema[Name]>;
} & {
  readonly length: number;
  /** Returns the new row, whose cells are zero. The columns may be replaced, so do not hold on to one. */
  addRow(): number;
  truncate(length: number): void;
};

export function createTable<Schema extends Record<string, ColumnType>>(schema: Schema): Table<Schema> {
  return new Columns(schema) as unknown as Table<Schema>;
}

/** Adds all of `rows` to `table`, with the cells of some columns changed. */
export function* appendRows<Schema extends Record<string, ColumnType>>(
  table: Table<Schema>,
  rows: Table<Schema>,
  changes: { [Name in keyof Schema]?: (cell: number) => number },
): Work<void> {
  const first = table.length;
  yield* eachRow(rows.length, () => table.addRow());
  for (const [name, cells] of Object.entries<unknown>(rows)) {
    if (!ArrayBuffer.isView(cells)) continue;
    const [from, to, change] = [cells as Column, table[name], changes[name] ?? Number];
    yield* eachRow(rows.length, (row) => (to[first + row] = change(from[row])));
  }
}

type Column = InstanceType<ColumnType>;

/** A class, so that all tables of one schema have one shape in V8, and code that was compiled for one suits the next. */
class Columns {
  length = 0;
  private capacity = 0;

  constructor(private readonly schema: Record<string, ColumnType>) {
    this.resize(1);
    // V8 takes a field that was written only once for a constant, and drops all code that reads it when it changes.
    this.resize(4);
  }

  addRow(): number {
    // Memory that is never written is never resident, so growing sixteenfold costs less than copying more often. A copy
    // cannot be interrupted, and this way the last one below four million rows is of a quarter of a million.
    if (this.length === this.capacity) this.resize(this.capacity * (this.capacity < 1e6 ? 16 : 2));
    return this.length++;
  }

  truncate(length: number): void {
    for (const name of Object.keys(this.schema)) this.columnOf(name)?.fill(0, length, this.length);
    this.length = length;
  }

  private columnOf(name: string): Column | undefined {
    return (this as unknown as Record<string, Column | undefined>)[name];
  }

  private resize(capacity: number): void {
    for (const [name, Type] of Object.entries(this.schema)) {
      const value = new Type(capacity);
      value.set(this.columnOf(name) ?? []);
      // Assigning some twenty computed keys would make V8 turn the table into a hash map, and look up every column.
      Object.defineProperty(this, name, { value, writable: true, enumerable: true });
    }
    this.capacity = capacity;
  }
}
