import { apiVerbOf } from '../../../common/request-uri';
import { type LoggedRequest, newRequest, Trait } from '../../../model/request';
import type { Trace } from '../../../model/trace';
import { describeRequest, nameOf } from './request';

/** What a trace says of its request. It has no user and no status, and its URL no query. */
export function requestOfTrace(trace: Trace, described = describeRequest(trace)): LoggedRequest {
  const { resource, subresource, name } = described;
  const verb = apiVerbOf(described.verb);
  const isOfCollection = name === '' && resource !== '';
  const request = newRequest('trace', {
    verb: isOfCollection && verb === 'get' ? 'list' : isOfCollection && verb === 'delete' ? 'deletecollection' : verb,
    group: '',
    version: '',
    resource,
    subresource,
    // The apiserver takes a Namespace to lie in itself.
    namespace: resource === 'namespaces' ? name : described.namespace,
    name: verb === 'create' ? nameOf(trace, described) : name,
    traits: Trait.QueryUnknown,
  });
  request.auditId = described.auditId;
  request.elapsedMs = trace.totalMs ?? NaN;
  request.userAgent = described.userAgent;
  request.address = described.address;
  return request;
}
