// The lines of etcd that read like trouble, but that any start, stop or planned handover prints.
import { filterRows, groupBy, partitionPoint } from '../common/rows';
import { eachRow, oncePer, type Work } from '../common/work';
import { type RuleCode, ruleIdOf, RULES } from '../components/components';
import { readDetail } from '../formats/etcd/messages/detail';
import type { LogIndex } from '../index/log-index';
import type { Components } from './components';
import type { Run } from './run';
import type { Runs } from './runs';

/** The members of a new cluster come up within this of each other. */
const MAX_START_UP_MS = 300_000;
/** A handover takes milliseconds, but 3.4's raft prints whole seconds. */
const HANDOVER_MS = 1500;
/** The longest election timeout in use, which is k3s's. */
const MISSED_BEFORE_MS = 10_000;
const DROPPED_MS = 100;
const TEAR_DOWN_MS = 2000;
const CLUSTER_TROUBLE: RuleCode[] = ['etcd-peer-lost', 'etcd-no-leader', 'etcd-leader-lost', 'etcd-unhealthy'];

/** Before each start, k3s and RKE2 run etcd alone on a copy of its data, to read their own settings from it. */
export const findTemporaryRuns = oncePer(function* (
  runs: Runs,
  { messages, words }: LogIndex,
): Work<Set<Run | undefined>> {
  const { rule, writer, timeMs, detail, length } = messages;
  // It names its directory again as it closes, which is all that a log cut after its start has.
  const telling = [ruleIdOf('etcd-start'), ruleIdOf('etcd-member')];
  const temporary = new Set<Run | undefined>();
  yield* eachRow(runs.of('etcd').length > 0 ? length : 0, (row) => {
    if (telling.includes(rule[row]) && readDetail(words.nameOf(detail[row])).dataDir?.endsWith('/etcd-tmp'))
      temporary.add(runs.at(writer[row], timeMs[row]));
  });
  return temporary;
});

/** Returns those of `messages`, which are oldest first. */
export function* findEtcdNoise(
  index: LogIndex,
  components: Components,
  runs: Runs,
  messages: ArrayLike<number>,
): Work<Set<number>> {
  const { rule, writer, timeMs } = index.messages;
  const noise = new Set<number>();
  if (runs.of('etcd').length === 0) return noise;
  const rows = yield* filterRows(messages, (row) => components.componentOf[writer[row]] === 'etcd');
  const temporary = yield* findTemporaryRuns(runs, index);
  for (const [run, own] of yield* groupBy(rows, (row) => runs.at(writer[row], timeMs[row])))
    if (run) yield* addNoiseOfRun(index, run, temporary.has(run), own, noise);
  const handovers = yield* filterRows(rows, (row) => RULES[rule[row]].code === 'etcd-leader-transfer');
  const closings = yield* filterRows(rows, (row) => RULES[rule[row]].code === 'etcd-peer-lost');
  const nextOf = (list: Uint32Array, fromMs: number): number =>
    list[partitionPoint(list.length, (at) => timeMs[list[at]] < fromMs)];
  // Only the old and the new leader log a handover. The others see the old one close its connections just after the
  // election, where one that dies is missed before it.
  const isHandover = (lostMs: number): boolean => {
    const closing = nextOf(closings, lostMs - MISSED_BEFORE_MS);
    const afterMs = timeMs[closing] - lostMs;
    return (
      timeMs[nextOf(handovers, lostMs - HANDOVER_MS)] <= lostMs + HANDOVER_MS ||
      (afterMs > 0 &&
        afterMs <= HANDOVER_MS / 3 &&
        index.words.nameOf(index.messages.detail[closing]).startsWith('dropped'))
    );
  };
  const [apiserverEndMs, etcdEndMs] = [components.writersOf('apiserver'), components.writersOf('etcd')].map((writers) =>
    Math.max(...writers.map(({ lastMs }) => lastMs)),
  );
  // When a whole control plane is killed, its members see each other go in the moment in which its apiservers fall silent.
  const tearDownMs = Math.abs(apiserverEndMs - etcdEndMs) <= TEAR_DOWN_MS ? etcdEndMs - TEAR_DOWN_MS : Infinity;
  let handedOverMs = NaN;
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    const { code } = RULES[rule[row]];
    const isPlanned = code === 'etcd-leader-lost' && isHandover(timeMs[row]);
    if (isPlanned) handedOverMs = timeMs[row];
    // raft drops what is proposed during a handover, and that call then waits out its deadline.
    const wasDropped =
      code === 'etcd-slow-call' && Math.abs(timeMs[row] - index.messages.durationMs[row] - handedOverMs) <= DROPPED_MS;
    if (isPlanned || wasDropped || (code === 'etcd-peer-lost' && timeMs[row] >= tearDownMs)) noise.add(row);
  });
  return noise;
}

function* addNoiseOfRun(
  { messages }: LogIndex,
  run: Run,
  isTemporary: boolean,
  rows: number[],
  noise: Set<number>,
): Work<void> {
  const { rule, timeMs, subject } = messages;
  /** By peer, or under 0 for the leader: complaints of a starting process, until it meets what it misses. */
  const awaited = new Map<number, number[]>();
  const met = new Set<number>();
  yield* eachRow(rows.length, (at) => {
    const row = rows[at];
    const { code } = RULES[rule[row]];
    const isStarting = timeMs[row] - timeMs[run.rows.start ?? -1] <= MAX_START_UP_MS;
    const whom = code.startsWith('etcd-peer') ? subject[row] : 0;
    if (isTemporary) {
      // It reads the member's own data, so what ends it is real.
      if (code !== 'etcd-fatal') noise.add(row);
    } else if (code === 'etcd-ready' || code === 'etcd-peer-active') {
      if (isStarting) for (const complaint of awaited.get(whom) ?? []) noise.add(complaint);
      awaited.delete(whom);
      met.add(whom);
    } else if (CLUSTER_TROUBLE.includes(code)) {
      if (timeMs[row] >= timeMs[run.rows.signal ?? -1]) noise.add(row);
      else if (isStarting && !met.has(whom)) (awaited.get(whom) ?? awaited.set(whom, []).get(whom))?.push(row);
    }
  });
}
