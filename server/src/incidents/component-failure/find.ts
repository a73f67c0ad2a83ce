import type { Case } from '../../case/case';
import type { Run } from '../../case/run';
import { componentIn } from '../../case/supervised';
import { groupBy, partitionPoint, splitAtGaps } from '../../common/rows';
import type { Work } from '../../common/work';
import { COMPONENT_NAMES } from '../../components/components';
import { lastWordsIn, neighbourOf } from '../../formats/klog/messages/exits';
import { isRunning, newestContainerOf } from '../containers';
import { MAX_INSTALL_MS } from '../failures';
import { type Found, windowOf } from '../kind';
import { causeOfEnd, isOwnExit, lastWordsOf, OF_LOST_LEASE, programOfExit } from '../last-words';
import { type Platform, platformOf } from '../platform';

/** The kubelet waits for up to five minutes before it starts a container again. */
export const MAX_RETRY_MS = 600_000;
/** systemd gives a service 90 s to start. A run that has lasted longer got going. */
export const MAX_START_MS = 120_000;
/** systemd's times are in whole seconds. */
const EXIT_MS = 1500;
export const NEEDS_APISERVER = / Get "http|wait for apiserver/;

export interface Failures {
  exits: number;
  error: string;
  label: string;
  wasNeverReady: boolean;
  /** The apiserver runs in the same process, or is started by it. */
  holdsApiserver: boolean;
  /** The logs show no run that got going after it. */
  isFinal: boolean;
  /** Nor an apiserver that ran on. */
  isDown: boolean;
  platform: Platform;
}

interface Exit {
  run: Run;
  row: number;
  /** Whose exit it is: a component, a supervisor or a neighbour. */
  name: string;
  error: string;
}

/** Of the runs of one process in one log that got going: the first start, and the last that did not end on an error. */
interface GoodRuns {
  firstMs: number;
  lastMs: number;
}

/** The same for exits that differ only in times, addresses and counts. */
export function sortOfExit(name: string | null, error: string): string {
  return `${name} ${error.replace(/\d+/g, '').slice(0, 80)}`;
}

export function* findFailures(theCase: Case): Work<Found<Failures>[]> {
  const { timeMs } = theCase.index.messages;
  const runs = COMPONENT_NAMES.flatMap((name) => (name === 'etcd' ? [] : theCase.runs.of(name)));
  const exits = runs.flatMap((run) => exitOf(theCase, run) ?? []);
  if (exits.length === 0) return [];
  exits.sort((a, b) => timeMs[a.row] - timeMs[b.row] || a.row - b.row);
  const byRow = new Map(exits.map((exit) => [exit.row, exit]));
  const lastOf = new Map(exits.map((exit) => [`${exit.run.log} ${exit.name}`, exit]));
  const good = findGoodRuns(runs);
  const found: Found<Failures>[] = [];
  for (const same of (yield* groupBy(exits, ({ run, name, error }) => run.log + sortOfExit(name, error))).values())
    for (const rows of yield* splitAtGaps(
      same.map(({ row }) => row),
      timeMs,
      MAX_RETRY_MS,
    )) {
      const streak = rows.flatMap((row) => byRow.get(row) ?? []);
      const last = streak[streak.length - 1];
      const ofProcess = good.get(`${last.run.log} ${processOf(last)}`) ?? { firstMs: Infinity, lastMs: -Infinity };
      found.push(describeStreak(theCase, streak, ofProcess, lastOf.get(`${last.run.log} ${last.name}`) === last));
      yield;
    }
  return found;
}

/** Undefined where another kind tells of it: the apiserver's own exit, and a lost lease. */
function exitOf(theCase: Case, run: Run): Exit | undefined {
  const row = run.rows.exit;
  if (row === undefined || run.supervised) return undefined;
  const [code, error] = [theCase.codeOf(row), lastWordsOf(theCase, row)];
  if ((run.component === 'apiserver' && isOwnExit(theCase, row)) || OF_LOST_LEASE.test(error)) return undefined;
  if (code === 'component-fatal') return { run, row, error, name: theCase.subjectOf(row) };
  if (code === 'component-exit') return { run, row, error, name: run.component };
  const named = /^(kube[\w-]+|scheduler|[\w-]*manager) (?:exited|panic)/.exec(error)?.[1];
  const name = (named ? neighbourOf(named) : programOfExit(theCase, row)) ?? 'supervisor';
  const before = error.startsWith('it exited') ? errorBefore(theCase, run, row) : undefined;
  return { run, row, name, error: before === undefined ? error : `its last error was ${before}` };
}

/** A neighbour in a shared process logs an ordinary error, and then calls os.Exit. */
function errorBefore(theCase: Case, run: Run, exit: number): string | undefined {
  const { timeMs, writer } = theCase.index.messages;
  const errors = theCase.messagesOf('unknown-message');
  const row = errors[partitionPoint(errors.length, (at) => timeMs[errors[at]] <= timeMs[exit]) - 1];
  if (!(timeMs[exit] - timeMs[row] <= EXIT_MS) || theCase.runs.at(writer[row], timeMs[row]) !== run) return undefined;
  return lastWordsIn(theCase.exampleOf({ table: 'messages', row }) ?? theCase.subjectOf(row));
}

/** The component whose process ended. A supervisor counts as the apiserver, which it holds or starts. */
function processOf({ run, name }: Exit): string {
  return run.component === 'apiserver' ? run.component : (componentIn(name) ?? 'apiserver');
}

function findGoodRuns(runs: Run[]): Map<string, GoodRuns> {
  const good = new Map<string, GoodRuns>();
  for (const { component, log, rows, startMs, endMs, ended, wasNeverReady } of runs) {
    const isUp = rows.ready !== undefined || (rows.serving !== undefined && component !== 'apiserver');
    if (wasNeverReady || !(isUp || endMs - startMs > MAX_START_MS)) continue;
    const key = `${log} ${component === 'supervisor' ? 'apiserver' : component}`;
    const { firstMs, lastMs } = good.get(key) ?? { firstMs: Infinity, lastMs: -Infinity };
    good.set(key, {
      firstMs: Math.min(firstMs, startMs),
      lastMs: ended === 'error' ? lastMs : Math.max(lastMs, startMs),
    });
  }
  return good;
}

function describeStreak(theCase: Case, streak: Exit[], good: GoodRuns, isLast: boolean): Found<Failures> {
  const last = streak[streak.length - 1];
  const { run, row, name, error } = last;
  const window = windowOf(
    theCase,
    streak.map((exit) => exit.row),
  );
  const cause = causeOfEnd(theCase, run);
  const holdsApiserver = processOf(last) === 'apiserver';
  const wasNeverReady =
    run.wasNeverReady ||
    error.startsWith('it did not become ready') ||
    (run.component === 'supervisor' && run.rows.start !== undefined && run.rows.ready === undefined);
  // A log that ends long before the others is only an earlier container's. A wrong flag's error can have no true time.
  const isStale = cause !== 'config' && theCase.lastMs - window.endMs > MAX_RETRY_MS;
  const isStuck = holdsApiserver || wasNeverReady || streak.length > 1;
  const isFinal = isLast && isStuck && !isStale && !hasRecovered(theCase, name, good, window.endMs);
  const isEarly = wasNeverReady || (NEEDS_APISERVER.test(error) && window.endMs - run.startMs <= MAX_INSTALL_MS);
  const isFirst = !(good.firstMs < streak[0].run.startMs || window.endMs - window.startMs > MAX_INSTALL_MS);
  const isServedOn = ({ ended, log, endMs }: Run): boolean =>
    ended === null && log !== run.log && endMs >= window.endMs;
  return {
    ...window,
    severity: !holdsApiserver && isEarly && isFirst && !isFinal ? 'info' : 'error',
    cause,
    subject: name,
    example: theCase.exampleOf({ table: 'messages', row }),
    facts: {
      exits: streak.length,
      error,
      label: run.label,
      wasNeverReady,
      holdsApiserver,
      isFinal,
      isDown: isFinal && holdsApiserver && !theCase.runs.of('apiserver').some(isServedOn),
      platform: platformOf(theCase, run.log),
    },
  };
}

function hasRecovered(theCase: Case, name: string, good: GoodRuns, endMs: number): boolean {
  const container = newestContainerOf(theCase, name);
  return good.lastMs >= endMs - EXIT_MS || (container !== undefined && isRunning(theCase, container));
}
