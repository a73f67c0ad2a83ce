import type { Trace } from '../../model/trace';
import { describeRequest, roleOf } from '../traces/request';
import { copyOf } from '../../model/text';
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
const MAX_REMEMBERED = 4096;

/**
 * Splitting the fields is the dearest part of indexing a trace, and the same clients renew the same leases all day.
 * So the result is remembered for fields that differ only in their audit ID.
 */
export class RequestNames {
  /** Of the trace that `idsOf` was last asked about. */
  auditHash = 0;
  private readonly remembered = new Map<string, RequestIds & { traceName: string | null; hasAuditId: boolean }>();

  constructor(private readonly names: { words: Names; clients: Names; subjects: Names }) {}

  idsOf(trace: Trace): RequestIds {
    const { text } = trace.fields;
    UP_TO_AUDIT_ID.lastIndex = 0;
    const idEnd = UP_TO_AUDIT_ID.test(text) ? text.indexOf(',', UP_TO_AUDIT_ID.lastIndex) : -1;
    if (idEnd < 0) return this.describe(trace);

    const rest = text.slice(idEnd);
    const auditId = text.slice(UP_TO_AUDIT_ID.lastIndex, idEnd);
    const hasAuditId = auditId !== '';
    const known = this.remembered.get(rest);
    if (known?.traceName === trace.name && known.hasAuditId === hasAuditId) {
      this.auditHash = hashOf(auditId);
      return known;
    }
    const ids = this.describe(trace);
    if (this.remembered.size >= MAX_REMEMBERED) this.remembered.clear();
    if (rest.length < 1000)
      this.remembered.set(copyOf(rest), { ...ids, traceName: trace.name && copyOf(trace.name), hasAuditId });
    return ids;
  }

  private describe(trace: Trace): RequestIds {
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
