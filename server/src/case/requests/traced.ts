import { apiVerbOf } from '../../common/request-uri';
import { eachRow, type Work } from '../../common/work';
import { copyAuditId } from '../../index/audit-ids';
import type { LogIndex } from '../../index/log-index';
import { type Accounts, likenessOf, type RequestSource } from '../../index/requests/tables';
import { newSource } from '../../index/requests/traffic';
import { Trait } from '../../model/request';
import { TraceRole } from '../../model/trace';

const ASPECTS = ['verb', 'resource', 'namespace', 'client'] as const;
const TRACED = {
  basis: 'trace',
  user: '',
  group: '',
  version: '',
  subresource: '',
  code: 0,
  traits: Trait.QueryUnknown,
  priorityLevel: '',
  removedIn: '',
  failedOpen: '',
} as const;

/** Adds an account for each request's trace. Returns the row in `traces` and the shape of each. */
export function* addTraces(
  index: LogIndex,
  accounts: Accounts,
  sources: RequestSource[],
): Work<{ rows: number[]; shapes: number[] }> {
  const { traces, traffic } = index;
  const added = { rows: [] as number[], shapes: [] as number[] };
  const sourceOf = new Map<number, number>();
  const described = new Map<string, { shape: number; likeness: number }>();
  const describe = (trace: number): { shape: number; likeness: number } => {
    const [verb, resource, namespace, client] = ASPECTS.map((aspect) => index.nameOf(trace, aspect));
    const target = { verb: apiVerbOf(verb), resource, namespace };
    const shape = { ...TRACED, ...target, client, namespace: target.verb === 'list' ? namespace : '' };
    return { shape: traffic.shapes.idOf(shape), likeness: likenessOf(target) };
  };
  yield* eachRow(traces.length, (trace) => {
    if (traces.role[trace] !== TraceRole.Request) return;
    const writer = traces.writer[trace];
    const source = sourceOf.get(writer) ?? sources.push(newSource(writer, 'trace')) - 1;
    const key = `${traces.verb[trace]} ${traces.resource[trace]} ${traces.namespace[trace]} ${traces.client[trace]}`;
    const description = described.get(key) ?? describe(trace);
    sourceOf.set(writer, source);
    described.set(key, description);
    const row = accounts.addRow();
    copyAuditId(traces, trace, accounts, row);
    accounts.timeMs[row] = traces.timeMs[trace];
    accounts.totalMs[row] = traces.totalMs[trace];
    accounts.source[row] = source;
    accounts.likeness[row] = description.likeness;
    added.rows.push(trace);
    added.shapes.push(description.shape);
  });
  return added;
}
