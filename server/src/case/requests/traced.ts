import { apiVerbOf } from '../../common/request-uri';
import { eachRow, type Work } from '../../common/work';
import { copyAuditId } from '../../index/audit-ids';
import type { LogIndex } from '../../index/log-index';
import { type Accounts, likenessOf, type Witness } from '../../index/requests/tables';
import { newWitness } from '../../index/requests/traffic';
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

/** Adds an account for each request's trace. Returns the row in `traces` and the kind of each. */
export function* addTraces(
  index: LogIndex,
  accounts: Accounts,
  witnesses: Witness[],
): Work<{ rows: number[]; kinds: number[] }> {
  const { traces, traffic } = index;
  const added = { rows: [] as number[], kinds: [] as number[] };
  const witnessOf = new Map<number, number>();
  const described = new Map<string, { kind: number; likeness: number }>();
  const describe = (trace: number): { kind: number; likeness: number } => {
    const [verb, resource, namespace, client] = ASPECTS.map((aspect) => index.nameOf(trace, aspect));
    const target = { verb: apiVerbOf(verb), resource, namespace };
    const kind = { ...TRACED, ...target, client, namespace: target.verb === 'list' ? namespace : '' };
    return { kind: traffic.kinds.idOf(kind), likeness: likenessOf(target) };
  };
  yield* eachRow(traces.length, (trace) => {
    if (traces.role[trace] !== TraceRole.Request) return;
    const writer = traces.writer[trace];
    const witness = witnessOf.get(writer) ?? witnesses.push(newWitness(writer, 'trace')) - 1;
    const key = `${traces.verb[trace]} ${traces.resource[trace]} ${traces.namespace[trace]} ${traces.client[trace]}`;
    const description = described.get(key) ?? describe(trace);
    witnessOf.set(writer, witness);
    described.set(key, description);
    const row = accounts.addRow();
    copyAuditId(traces, trace, accounts, row);
    accounts.timeMs[row] = traces.timeMs[trace];
    accounts.totalMs[row] = traces.totalMs[trace];
    accounts.witness[row] = witness;
    accounts.likeness[row] = description.likeness;
    added.rows.push(trace);
    added.kinds.push(description.kind);
  });
  return added;
}
