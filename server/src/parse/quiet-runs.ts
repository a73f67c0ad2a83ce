import type { QuietMessages } from '../model/sink';

/**
 * Finds runs of records that a sink only counts. Most of a log is such records, and one pattern passes over them
 * several times faster than they can be parsed. A run lies within one second and one process, and its first and last
 * records are parsed as usual, so nothing is lost but the work.
 */
export class QuietRuns {
  private readonly pattern: RegExp;

  constructor(lists: readonly QuietMessages[][]) {
    const runs = lists.map((kinds, at) => {
      const [second, pid] = [`\\${2 * at + 1}`, `\\${2 * at + 2}`];
      // A "]" could belong to a second anchor, so a message that holds one is left to the parser.
      const lines = kinds.map(
        ({ level, start, end = '' }) =>
          String.raw`${level}${second}\.\d\d\d\d\d\d${pid}[\w.]+:\d+\] ${start}[^\]\n]*${end}\n`,
      );
      const line = `(?:${lines.join('|')})`;
      return String.raw`(?=.([01]\d[0-3]\d \d\d:\d\d:\d\d)\.\d+( +\d+ ))${line}${line}+`;
    });
    this.pattern = new RegExp(runs.join('|'), 'y');
  }

  /** Where the run that starts at `start` ends, or -1 if none starts there. */
  endOfRun(chunk: string, start: number): number {
    this.pattern.lastIndex = start;
    return this.pattern.test(chunk) ? this.pattern.lastIndex : -1;
  }
}
