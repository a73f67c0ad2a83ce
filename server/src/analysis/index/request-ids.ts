import type { BareTrace } from '../../model/trace';
import { describeRequest, roleOf } from '../traces/request';
import { Memo } from './memo';
import { hashOf, type Names } from './names';
import type { TraceRole } from './tables';

/** What the `traces` table keeps of a trace's name and fields, as numbers. */
export interface RequestIds {
  role: TraceRole;
  name: number;
  verb: number;
  resource: number;
  namespace: number;
  client: number;
  lease: number;
}

/** From 1.25 for store traces and 1.26 for requests, the audit ID comes before everything that is kept. */
const UP_TO_AUDIT_ID = /(?:accept:[^:]*,)?audit-id:/y;

/**
 * Splitting the fields is the dearest part of indexing a trace, and the same clients renew the same leases all day.
 * So the result is remembered for fields that differ only in their audit ID.
 */
export class RequestReader {
  /** Of the trace that `idsOf` was last asked about. */
  auditHash = 0;
  private readonly withAuditId = new Memo<RequestIds>();
  private readonly withEmptyAuditId = new Memo<RequestIds>();

  constructor(private readonly names: { words: Names; clients: Names; subjects: Names }) {}

  idsOf(trace: BareTrace): RequestIds {
    const { text } = trace.fields;
    UP_TO_AUDIT_ID.lastIndex = 0;
    const idEnd = UP_TO_AUDIT_ID.test(text) ? text.indexOf(',', UP_TO_AUDIT_ID.lastIndex) : -1;
    if (idEnd < 0 || trace.name === null) return this.describe(trace);
    const memo = idEnd > UP_TO_AUDIT_ID.lastIndex ? this.withAuditId : this.withEmptyAuditId;
    const rest = text.slice(idEnd);
    this.auditHash = hashOf(text, UP_TO_AUDIT_ID.lastIndex, idEnd);
    return memo.find(trace.name, rest) ?? memo.keep(trace.name, rest, this.describe(trace));
  }

  private describe(trace: BareTrace): RequestIds {
    const { words, clients, subjects } = this.names;
    const request = describeRequest(trace);
    this.auditHash = hashOf(request.auditId);
    const isLease = request.resource === 'leases' && request.name !== '';
    return {
      role: roleOf(trace, request),
      name: words.idOf(trace.name ?? ''),
      verb: words.idOf(request.verb),
      resource: words.idOf(request.resource),
      namespace: words.idOf(request.namespace),
      client: clients.idOf(request.client),
      lease: isLease ? subjects.idOf(`${request.namespace}/${request.name}`) : 0,
    };
  }
}
