// A table with a column for each field of an event: Azure's, Cloud Logging's, or the fields that a query picked.
import { isSecretColumn } from '../../common/credentials/mask';
import { emptyObject, setAt } from '../../text/objects';
import { findCellEnd } from '../../text/wrappers/escapes';
import type { JsonObject } from './values';

const ID_COLUMN = /(?:^\ufeff?|[,;\t])"?(?:AuditId|auditID|protoPayload\.methodName)"?(?:[,;\t]|$)/;
const MAX_HEADING_CHARS = 65_536;

export interface CsvLayout {
  separator: string;
  /** By column: the keys that lead to its value. */
  paths: string[][];
  isSecret: boolean[];
}

export function readCsvHeading(text: string): CsvLayout | undefined {
  if (text.length > MAX_HEADING_CHARS || text.includes('{') || !ID_COLUMN.test(text)) return undefined;
  const separator = /[,;\t]/.exec(text)?.[0] ?? ',';
  const names = splitCells(text.replace(/^\ufeff/, ''), separator);
  return (
    names && {
      separator,
      paths: names.map((name) => pathOf(name.replace(/ \[UTC\]$/, ''))),
      isSecret: names.map(isSecretColumn),
    }
  );
}

/** The keys of annotations have dots of their own. */
function pathOf(name: string): string[] {
  const annotation = /^(annotations|labels)\."?(.*?)"?$/.exec(name);
  return annotation ? annotation.slice(1) : name.replace(/^sourceIPs\.\d+$/, 'sourceIPs').split('.');
}

/** Undefined unless the text is a whole row. */
export function objectOfCsvRow(text: string, { separator, paths }: CsvLayout): JsonObject | undefined {
  const cells = splitCells(text, separator);
  if (cells?.length !== paths.length) return undefined;
  const object = emptyObject();
  paths.forEach(
    (path, column) => cells[column] !== '' && setAt(object, path.slice(0, -1), path[path.length - 1], cells[column]),
  );
  return object;
}

/** The row as it may be quoted, away from its heading. It keeps its length, so that positions in it hold. */
export function withoutSecretCells(text: string, { separator, isSecret }: CsvLayout): string {
  if (!isSecret.includes(true)) return text;
  let column = 0;
  return text.replace(new RegExp(`"[^"]*(?:""[^"]*)*"|[^${separator}]+|${separator}`, 'g'), (cell) => {
    if (cell === separator) column++;
    return cell !== separator && isSecret[column] ? '*'.repeat(cell.length) : cell;
  });
}

function splitCells(text: string, separator: string): string[] | undefined {
  const cells: string[] = [];
  for (let at = 0; at <= text.length;) {
    const isQuoted = text[at] === '"';
    const end = isQuoted ? findCellEnd(text, at + 1) : text.indexOf(separator, at);
    if (isQuoted && end < 0) return undefined;
    cells.push(isQuoted ? text.slice(at + 1, end).replaceAll('""', '"') : text.slice(at, end < 0 ? undefined : end));
    at = end < 0 ? Infinity : end + (isQuoted ? 2 : 1);
  }
  return cells;
}
