// In a CSV export a value has no key beside it: the heading says what it is.
import { isSecretColumn } from '../../common/credentials/mask';
import { lineBreaksOf } from '../../common/plain-view';
import { withoutBodies } from './bodies';

const HEADING = /^(?:"?[@\w][\w.@/ "[\]-]{0,200}[,;\t])+"?[@\w][\w.@/ "[\]-]{0,200}$/;
export const AUDIT_ID_COLUMN = /audit[-_]?id$/i;

export interface Table {
  separator: string;
  columns: string[];
}

/** Undefined unless the line is a heading with a column that would otherwise be missed. */
export function tableOf(firstLine: string): Table | undefined {
  const separator = /[,;\t]/.exec(firstLine)?.[0];
  if (!separator || !HEADING.test(firstLine)) return undefined;
  const columns = firstLine.split(separator).map((column) => column.replaceAll('"', '').replace(/\.\d+$/, ''));
  return columns.some((column) => isSecretColumn(column) || AUDIT_ID_COLUMN.test(column))
    ? { separator, columns }
    : undefined;
}

export function mapCells(rows: string, table: Table, change: (text: string, column: string) => string): string {
  const { separator, columns } = table;
  let at = 0;
  const cellOrEnd = new RegExp(`"([^"]*(?:""[^"]*)*)"|[^${separator}\r\n]+|[${separator}\r\n]`, 'g');
  return rows.replace(cellOrEnd, (cell: string, quoted: string | undefined) => {
    if (cell === separator || cell === '\r' || cell === '\n') {
      at = cell === separator ? at + 1 : 0;
      return cell;
    }
    const [column, text] = [columns[at] ?? '', quoted?.replaceAll('""', '"') ?? cell];
    if (text.replaceAll('"', '').replace(/\.\d+$/, '') === column) return change(cell, '');
    const changed = isSecretColumn(column) ? lineBreaksOf(text) : change(withoutBodies(text).text, column);
    return quoted === undefined ? changed : `"${changed.replaceAll('"', '""')}"`;
  });
}
