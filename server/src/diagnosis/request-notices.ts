import type { Case } from '../case/case';
import { sumOf } from '../common/rows';
import { countOf, formatCount } from '../common/words';
import { OVERFLOW_NAME } from '../index/names';
import { MAX_KINDS } from '../index/requests/kinds';
import { hasLatency } from '../index/requests/tables';
import type { Notice } from '../model/finding';

/** Whether audit events or HTTP lines give the latency of requests, so that traces are not needed to see a slow one. */
export function seesEveryLatency({ index, components }: Case): boolean {
  return index.traffic.witnesses.some(
    (witness) => witness.requests > 0 && hasLatency(witness) && !components.isForeign[witness.writer],
  );
}

export function findRequestNotices({ index: { traffic } }: Case): Notice[] {
  const notices: Notice[] = [];
  const audits = traffic.witnesses.filter(({ basis }) => basis === 'audit');
  const untimed = sumOf(audits, (witness) => (hasLatency(witness) ? 0 : witness.untimed));
  if (untimed > 0) {
    const message =
      `${countOf(untimed, 'audit event does', 'audit events do')} not say how long the request took, so slowness cannot be ruled out. ` +
      "GKE's audit log and the legacy text format have one time for each event, and latency needs two.";
    notices.push({ code: 'no-latency', message });
  }
  if (audits.length > 0 && audits.every(({ requests }) => requests === 0)) {
    const message =
      'The audit log has only the stage RequestReceived, which tells neither how a request ended nor when. ' +
      'Take ResponseComplete out of omitStages in the audit policy.';
    notices.push({ code: 'no-latency', message });
  }
  if (traffic.kinds.hasOverflowed) {
    const message = `The log has more than ${formatCount(MAX_KINDS)} kinds of request. A report counts later ones together as "${OVERFLOW_NAME}".`;
    notices.push({ code: 'names-thinned', message });
  }
  return notices;
}
