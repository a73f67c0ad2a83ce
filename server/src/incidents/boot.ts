import type { Case } from '../case/case';
import type { Run } from '../case/run';
import type { ComponentName } from '../components/components';

/** The tails of two runs of another component can read as one. */
const PODS: ComponentName[] = ['apiserver', 'etcd'];
/** A running etcd compacts every five minutes. */
const MIN_SILENCE_MS = 600_000;
/** The static pods of a node start within this of each other. */
const BOOT_MS = 120_000;

export const AFTER_HOST_OFF = 'after a silence of the whole node, which suggests that it was off';

/** Whether etcd and the apiserver of a node had both been silent for long before this run, and started together. */
export function wasHostOff({ runs, components: { nodeOfLog } }: Case, run: Run): boolean {
  if (!(run.startMs - (run.previous?.endMs ?? NaN) >= MIN_SILENCE_MS)) return false;
  const beside = PODS.flatMap((name) => runs.of(name)).filter(({ log }) => nodeOfLog[log] === nodeOfLog[run.log]);
  return (
    beside.some(
      ({ component, startMs }) => component !== run.component && Math.abs(startMs - run.startMs) <= BOOT_MS,
    ) &&
    beside.every(({ startMs, endMs }) => startMs >= run.startMs - BOOT_MS || !(endMs > run.startMs - MIN_SILENCE_MS))
  );
}
