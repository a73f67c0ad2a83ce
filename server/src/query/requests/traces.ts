import { requestOfTrace } from '../../formats/klog/traces/logged-request';
import type { LoggedRequest } from '../../model/request';
import type { Trace } from '../../model/trace';
import { type RequestFilter, testOf } from './filter';

/** A filter for a block as it is read, before the case has a clock for its period. A block's name counts as a verb too. */
export function traceTestOf(filter: Omit<RequestFilter, 'period'>): (trace: Trace) => boolean {
  const passes = testOf(filter, (request: LoggedRequest, field) =>
    field === 'client' || field === 'code' || field === 'node' ? '' : request[field],
  );
  return (trace) => {
    const request = requestOfTrace(trace);
    const isWanted = (one: LoggedRequest): boolean => passes(one, NaN, request.elapsedMs);
    return isWanted(request) || (filter.verb !== undefined && isWanted({ ...request, verb: trace.name ?? '' }));
  };
}
