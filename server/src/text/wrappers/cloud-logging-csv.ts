import type { Level } from '../../model/record';
import type { Line } from '../../model/source';
import { readIsoStamp } from '../numbers';
import type { Anchors } from '../reader';
import { extentOf } from '../source-map';
import { undoubleQuotes } from './escapes';
import type { Unwrapped, Wrapper } from './wrapper';

const SEVERITY_CELL = /(?:^|([,;\t]))"?(INFO|WARNING|ERROR|CRITICAL)"?(?:([,;\t])|$)/;
const LEVELS: Record<string, Level> = { INFO: 'I', WARNING: 'W', ERROR: 'E', CRITICAL: 'F' };
/** By delimiter. */
const CELL = Object.fromEntries([',', ';', '\t'].map((mark) => [mark, new RegExp(`"(?:[^"]|"")*"|[^${mark}]+`, 'g')]));
const MAX_ROW_CHARS = 65_536;

/**
 * A row of GKE's CSV export, whose message has no klog header to be found by. The columns are the user's choice and
 * the heading row is not at hand when one row is read again, so cells are told by their content.
 */
export class CloudLoggingCsvWrapper implements Wrapper {
  readonly isOpen = false;

  constructor(private readonly anchors: Anchors) {}

  read(line: Line, source: string, out: Unwrapped): boolean {
    const { text } = line;
    const severity = text.length < MAX_ROW_CHARS ? SEVERITY_CELL.exec(text) : null;
    const delimiter = severity?.[1] ?? severity?.[3];
    // An open quote is a cell that goes on in the next line.
    if (!severity || !delimiter || text.split('"').length % 2 === 0) return false;
    const cells = Array.from(text.matchAll(CELL[delimiter]), ({ 0: cell, index }) => {
      const margin = Number(cell.length > 1 && cell.startsWith('"') && cell.endsWith('"'));
      return {
        start: index + margin,
        end: index + cell.length - margin,
        text: cell.slice(margin, cell.length - margin),
      };
    });
    const stamps = cells.map((cell) => readIsoStamp(cell.text, 0)).filter((stamp) => !Number.isNaN(stamp));
    const [message] = cells
      .filter((cell) => /[a-z] /i.test(cell.text) || this.anchors.isLaterLine(cell.text, 0))
      .sort((a, b) => b.text.length - a.text.length);
    if (
      stamps.length === 0 ||
      !message ||
      message.text.startsWith('{') ||
      this.anchors.find(message.text, 0) > 0 ||
      /^[IWEF]\d{4} /.test(message.text)
    )
      return false;
    // The other time is when the entry was received.
    const header = { level: LEVELS[severity[2]], stamp: Math.min(...stamps), pid: 0, caller: undefined };
    out(undoubleQuotes(line, message.start, message.end, extentOf(line)), {
      source,
      header,
      time: cells.find((cell) => readIsoStamp(cell.text, 0) === header.stamp)?.text,
    });
    return true;
  }

  flush(): void {}

  fork(): Wrapper {
    return this;
  }
}
