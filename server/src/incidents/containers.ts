// The table of containers in `minikube logs`. It is made after all else that those logs hold.
import type { Case } from '../case/case';

const MAX_TABLE_LINES = 200;

/** The row of the component's newest container in the last table, if the case has one. */
export function newestContainerOf(theCase: Case, component: string): number | undefined {
  const { line } = theCase.index.messages;
  const rows = theCase.messagesOf('container-state').toSorted((a, b) => a - b);
  // A paste can hold several dumps. A table has far fewer lines than the logs after it, and kubectl runs after it.
  const lastRow = rows.at(-1) ?? -1;
  const earlier = theCase
    .messagesOf('kubectl-failed')
    .reduce((max, row) => (row < lastRow ? Math.max(max, row) : max), -1);
  const first = rows.findLastIndex(
    (row, at) => at === 0 || rows[at - 1] < earlier || line[row] - line[rows[at - 1]] > MAX_TABLE_LINES,
  );
  return rows.slice(first).find((row) => theCase.subjectOf(row) === component);
}

export function isRunning(theCase: Case, containerRow: number): boolean {
  return /^(?:Up|Running)/.test(theCase.detailOf(containerRow));
}
