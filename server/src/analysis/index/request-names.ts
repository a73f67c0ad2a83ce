import type { BareTrace } from '../../model/trace';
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
const SLOTS = 1024;
const ENTRIES_A_SLOT = 8;
const MAX_REMEMBERED_CHARS = 1000;

interface Remembered {
  traceName: string | null;
  hasAuditId: boolean;
  /** The fields after the audit ID. */
  rest: string;
  ids: RequestIds;
}

/**
 * Splitting the fields is the dearest part of indexing a trace, and the same clients renew the same leases all day.
 * So the result is remembered for fields that differ only in their audit ID.
 */
export class RequestNames {
  /** Of the trace that `idsOf` was last asked about. */
  auditHash = 0;
  /** Comparing a long string is several times faster than hashing it, so a slot is picked by a few characters. */
  private readonly remembered = Array.from({ length: SLOTS }, (): Remembered[] => []);

  constructor(private readonly names: { words: Names; clients: Names; subjects: Names }) {}

  idsOf(trace: BareTrace): RequestIds {
    const { text } = trace.fields;
    UP_TO_AUDIT_ID.lastIndex = 0;
    const idEnd = UP_TO_AUDIT_ID.test(text) ? text.indexOf(',', UP_TO_AUDIT_ID.lastIndex) : -1;
    if (idEnd < 0) return this.describe(trace);

    const rest = text.slice(idEnd);
    const auditId = text.slice(UP_TO_AUDIT_ID.lastIndex, idEnd);
    const hasAuditId = auditId !== '';
    let slot = rest.length;
    for (let eighth = 1; eighth < 6; eighth++)
      slot = (slot * 31 + rest.charCodeAt((rest.length * eighth) >> 3)) & (SLOTS - 1);
    const entries = this.remembered[slot];
    for (const known of entries) {
      if (known.traceName !== trace.name || known.hasAuditId !== hasAuditId || known.rest !== rest) continue;
      this.auditHash = hashOf(auditId);
      return known.ids;
    }
    const ids = this.describe(trace);
    if (rest.length > MAX_REMEMBERED_CHARS) return ids;
    if (
      entries.unshift({ traceName: trace.name && copyOf(trace.name), hasAuditId, rest: copyOf(rest), ids }) >
      ENTRIES_A_SLOT
    )
      entries.pop();
    return ids;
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
