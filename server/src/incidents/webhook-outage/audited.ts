// Failed calls that only the audit log shows. For one that was ignored, it names the webhook but not the cause.
import type { Case } from '../../case/case';
import { groupBy, mapGroups, sumOf } from '../../common/rows';
import { eachRow, type Work } from '../../common/work';
import { causeOf } from '../../formats/causes';
import type { Found } from '../kind';
import { hasTraffic } from '../traffic/needs';
import { rankBy } from '../traffic/senders';
import type { FailedCalls } from './find';

const FAILED_CLOSED = /^Internal error occurred: failed calling (?:admission )?webhook "([^"]+)": (.*)/s;
const SERVICE_URL = /Post "?https:\/\/([\w-]+)\.([\w-]+)\.svc\b/;

interface Call {
  webhook: string;
  row: number;
  /** Of a call that failed closed. */
  error?: string;
}

export function* findAuditedOutages(theCase: Case): Work<Found<FailedCalls>[]> {
  if (!hasTraffic(theCase)) return [];
  const { requests } = theCase;
  const calls: Call[] = [];
  yield* eachRow(requests.listed.length, (at) => {
    const row = requests.listed[at];
    const { failedOpen, code } = requests.shapeOf(row);
    if (failedOpen !== '') for (const webhook of failedOpen.split(' ')) calls.push({ webhook, row });
    const closed = code >= 500 && FAILED_CLOSED.exec(requests.nameOf(row, 'message'));
    if (closed && causeOf(closed[2]).code !== 'caller-left') calls.push({ webhook: closed[1], row, error: closed[2] });
  });
  return yield* mapGroups(yield* groupBy(calls, ({ webhook }) => webhook), (subject, own) => {
    if (theCase.failures.byWebhook.has(subject)) return undefined;
    const errors = own.flatMap(({ error }) => error ?? []);
    const causes = rankBy(errors, (error) => causeOf(error).code);
    const url = SERVICE_URL.exec(errors.at(0) ?? '');
    const last = own[own.length - 1].row;
    const closed = sumOf(causes, ({ count }) => count);
    return {
      severity: closed > 0 ? 'error' : 'warning',
      cause: causes.at(0)?.name,
      subject,
      startMs: requests.timeMs[own[0].row],
      endMs: requests.endOf(last),
      evidence: requests.cite(own.map(({ row }) => row)),
      facts: {
        calls: own.length,
        closed,
        causes: causes.map(({ name }) => name),
        auditedCauses: Object.fromEntries(causes.map(({ name, count }) => [name, count])),
        service: url ? `${url[2]}/${url[1]}` : '',
        allocatedMs: NaN,
        isInstallRace: false,
        endsLog: false,
      },
    };
  });
}
