import { finish } from '../../server/src/common/work';
import { diagnose } from '../../server/src/diagnosis/diagnose';
import { requestRow } from '../../server/src/export/request-rows';
import { LogFeed } from '../../server/src/sources/feed';
import { reportOf } from './analyse';

/** One case of these logs, each a text or its chunks. The log is taken to end after every chunk, as in an editor. */
function diagnoseLogs(logs, everyRequest) {
  const indexes = logs.map((chunks, log) => {
    const feed = new LogFeed({ forEditor: false, everyRequest });
    feed.beginFile({ path: `${log}.log` });
    for (const chunk of [chunks].flat()) {
      feed.push(chunk);
      feed.endForNow();
    }
    return feed.endForNow();
  });
  return finish(diagnose(indexes));
}

/** `rows` are what `requests` lists, and the rest is what a report goes by. */
export function readRequests(...logs) {
  const whole = diagnoseLogs(logs, 'whole').theCase;
  const rows = Array.from(whole.requests.listed, (row) => requestRow(whole, row));
  const diagnosis = diagnoseLogs(logs);
  const { requests, index } = diagnosis.theCase;
  return {
    rows,
    requests,
    report: reportOf(diagnosis),
    counted: columnOf(requests.sums, 'count').reduce((sum, count) => sum + count, 0),
    /** What an incident would quote of each kept record. */
    quotes: () =>
      columnOf(index.requests, 'line').map((_, row) => diagnosis.theCase.exampleOf({ table: 'requests', row })),
  };
}

export const columnOf = (table, name) => [...table[name].subarray(0, table.length)];
