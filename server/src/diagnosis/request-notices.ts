import type { Case } from '../case/case';
import { sumOf } from '../common/rows';
import { countOf, formatCount } from '../common/words';
import { OVERFLOW_NAME } from '../index/names';
import { MAX_REPEAT_DISTANCE } from '../index/requests/repeats';
import { MAX_SHAPES } from '../index/requests/shapes';
import { hasLatency } from '../index/requests/tables';
import type { Notice } from '../model/finding';

/** Whether audit events or HTTP lines give the latency of requests, so that traces are not needed to see a slow one. */
export function seesEveryLatency({ index, components }: Case): boolean {
  return index.traffic.sources.some(
    (source) => source.requests > 0 && hasLatency(source) && !components.isForeign[source.writer],
  );
}

export function findRequestNotices({ index: { traffic } }: Case): Notice[] {
  const notices: Notice[] = [];
  const audits = traffic.sources.filter(({ basis }) => basis === 'audit');
  const untimed = sumOf(audits, (source) => (hasLatency(source) ? 0 : source.untimed));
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
  if (traffic.shapes.hasOverflowed) {
    const message = `The log has more than ${formatCount(MAX_SHAPES)} kinds of request. A report counts later ones together as "${OVERFLOW_NAME}".`;
    notices.push({ code: 'names-thinned', message });
  }
  if (traffic.repeats.hasMissed) {
    const message = `An audit log holds the same events twice, more than ${formatCount(MAX_REPEAT_DISTANCE)} events apart. Counts of that period can be too high.`;
    notices.push({ code: 'events-repeated', message });
  }
  return notices;
}
