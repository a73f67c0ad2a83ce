import type { BareTrace } from '../../model/trace';
import { describeRequest, roleOf } from '../traces/request';
import { Memo } from './memo';
import { hashOf, type Names } from './names';
import { createTable } from './table';

/** What is kept of a trace's name and fields. */
const DESCRIPTIONS = {
  role: Uint8Array,
  // Numbers in `words`.
  name: Uint16Array,
  verb: Uint16Array,
  resource: Uint16Array,
  namespace: Uint16Array,
  // A number in `clients`, and one in `subjects`.
  client: Uint32Array,
  lease: Uint32Array,
};
export type Aspect = Exclude<keyof typeof DESCRIPTIONS, 'role'>;

/** From 1.25 for store traces and 1.26 for requests, the audit ID comes before everything that is kept. */
const UP_TO_AUDIT_ID = /(?:accept:[^:]*,)?audit-id:/y;

/**
 * Splitting the fields is the dearest part of indexing a trace, and the same clients renew the same leases all day.
 * So traces whose fields differ only in their audit ID share a description.
 */
export class Descriptions {
  readonly table = createTable(DESCRIPTIONS);
  /** Of the trace that `rowOf` was last asked about. */
  auditHash = 0;
  private readonly withAuditId = new Memo<number>();
  private readonly withEmptyAuditId = new Memo<number>();

  constructor(private readonly names: { words: Names; clients: Names; subjects: Names }) {}

  rowOf(trace: BareTrace): number {
    const { text } = trace.fields;
    UP_TO_AUDIT_ID.lastIndex = 0;
    const idEnd = UP_TO_AUDIT_ID.test(text) ? text.indexOf(',', UP_TO_AUDIT_ID.lastIndex) : -1;
    if (idEnd < 0 || trace.name === null) return this.describe(trace);
    const memo = idEnd > UP_TO_AUDIT_ID.lastIndex ? this.withAuditId : this.withEmptyAuditId;
    const rest = text.slice(idEnd);
    this.auditHash = hashOf(text, UP_TO_AUDIT_ID.lastIndex, idEnd);
    return memo.find(trace.name, rest) ?? memo.keep(trace.name, rest, this.describe(trace));
  }

  private describe(trace: BareTrace): number {
    const { words, clients, subjects } = this.names;
    const request = describeRequest(trace);
    this.auditHash = hashOf(request.auditId);
    const { table } = this;
    const row = table.addRow();
    table.role[row] = roleOf(trace, request);
    table.name[row] = words.idOf(trace.name ?? '');
    table.verb[row] = words.idOf(request.verb);
    table.resource[row] = words.idOf(request.resource);
    table.namespace[row] = words.idOf(request.namespace);
    table.client[row] = clients.idOf(request.client);
    const isLease = request.resource === 'leases' && request.name !== '';
    if (isLease) table.lease[row] = subjects.idOf(`${request.namespace}/${request.name}`);
    return row;
  }
}
