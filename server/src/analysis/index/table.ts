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
  length: number;
  /** Returns the new row, whose cells must all be written. The columns may be replaced, so do not hold on to one. */
  addRow(): number;
};

export function createTable<Schema extends Record<string, ColumnType>>(schema: Schema): Table<Schema> {
  let capacity = 64;
  const columns = Object.entries(schema).map(([name, Column]) => [name, new Column(capacity)] as const);
  const table = { ...Object.fromEntries(columns), length: 0, addRow };

  function addRow(): number {
    if (table.length === capacity) {
      // Memory that is never written is never resident, so growing eightfold costs less than copying more often.
      capacity *= 8;
      const byName = table as unknown as Record<string, InstanceType<ColumnType>>;
      for (const [name, Column] of Object.entries(schema)) {
        const grown = new Column(capacity);
        grown.set(byName[name]);
        byName[name] = grown;
      }
    }
    return table.length++;
  }
  return table as Table<Schema>;
}
