// The processes of each etcd member, and the lines that are only the noise of their starting and stopping.
import { groupBy } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import type { LogIndex } from '../index/log-index';
import { RULES } from '../index/rules';
import type { Components } from './components';

/** The members of a new cluster come up within this of each other. */
const MAX_START_UP_MS = 300_000;
/** A handover takes milliseconds, but 3.4's raft prints whole seconds. */
const HANDOVER_MS = 1500;
/** A process prints its flags and a warning or two before its version. */
const BEFORE_VERSION_MS = 1000;
const TEAR_DOWN_MS = 2000;
const CLUSTER_TROUBLE = new Set(['etcd-peer-lost', 'etcd-no-leader', 'etcd-leader-lost']);

/** One process. Each of its marks is a row of `messages`, where the log has that. */
export interface EtcdRun {
  start?: number;
  ready?: number;
  stop?: number;
  fatal?: number;
}

export interface EtcdRuns {
  /** For each member, oldest first. */
  byMember: EtcdRun[][];
  /** Rows that read like trouble, but that any start, stop or planned handover prints. */
  excused: Set<number>;
}

/** `rows` are etcd's own messages, oldest first. */
export function* findEtcdRuns(index: LogIndex, components: Components, rows: ArrayLike<number>): Work<EtcdRuns> {
  const { rule, writer, timeMs } = index.messages;
  const runs: EtcdRuns = { byMember: [], excused: new Set() };
  const handoversMs: number[] = [];
  const losses: number[] = [];
  for (const own of (yield* groupBy(rows, (row) => components.hostOf[writer[row]])).values()) {
    runs.byMember.push(yield* runsOfMember(index, own, runs.excused));
    yield* eachRow(own.length, (at) => {
      const { code } = RULES[rule[own[at]]];
      if (code === 'etcd-leader-transfer') handoversMs.push(timeMs[own[at]]);
      else if (code === 'etcd-leader-lost') losses.push(own[at]);
    });
  }
  // Only the old and the new leader know that it was planned.
  yield* eachRow(losses.length, (at) => {
    if (handoversMs.some((ms) => Math.abs(timeMs[losses[at]] - ms) <= HANDOVER_MS)) runs.excused.add(losses[at]);
  });
  yield* excuseTearDown(index, components, rows, runs.excused);
  return runs;
}

/** When a whole control plane is killed, its members see each other go in the moment in which its apiservers fall silent. */
function* excuseTearDown(
  index: LogIndex,
  { own, etcd }: Components,
  rows: ArrayLike<number>,
  excused: Set<number>,
): Work<void> {
  const { rule, timeMs } = index.messages;
  const [apiserverEndMs, etcdEndMs] = [own, etcd].map((writers) => Math.max(...writers.map(({ lastMs }) => lastMs)));
  if (!(Math.abs(apiserverEndMs - etcdEndMs) <= TEAR_DOWN_MS)) return;
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    if (RULES[rule[row]].code === 'etcd-peer-lost' && etcdEndMs - timeMs[row] <= TEAR_DOWN_MS) excused.add(row);
  });
}

function* runsOfMember({ messages, writers }: LogIndex, rows: number[], excused: Set<number>): Work<EtcdRun[]> {
  const { rule, writer, timeMs, subject } = messages;
  const runs: EtcdRun[] = [{}];
  /** By peer, or under 0 for the leader: complaints of a starting process, until it meets what it misses. */
  let awaited = new Map<number, number[]>();
  let met = new Set<number>();
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    const { code } = RULES[rule[row]];
    const run = runs[runs.length - 1];
    const isStarting = run.start !== undefined && timeMs[row] - timeMs[run.start] <= MAX_START_UP_MS;
    const whom = code.startsWith('etcd-peer') ? subject[row] : 0;
    if (code === 'etcd-start') {
      const isFirst = at === 0 && !(timeMs[row] - writers.list[writer[row]].firstMs > BEFORE_VERSION_MS);
      runs[isFirst ? 0 : runs.length] = { start: row };
      [awaited, met] = [new Map<number, number[]>(), new Set<number>()];
    } else if (code === 'etcd-stop') run.stop ??= row;
    else if (code === 'etcd-fatal') run.fatal ??= row;
    else if (code === 'etcd-ready' || code === 'etcd-peer-active') {
      if (code === 'etcd-ready') run.ready ??= row;
      if (isStarting) for (const complaint of awaited.get(whom) ?? []) excused.add(complaint);
      awaited.delete(whom);
      met.add(whom);
    } else if (CLUSTER_TROUBLE.has(code)) {
      if (run.stop !== undefined) excused.add(row);
      else if (isStarting && !met.has(whom)) (awaited.get(whom) ?? awaited.set(whom, []).get(whom))?.push(row);
    }
  });
  return runs;
}
