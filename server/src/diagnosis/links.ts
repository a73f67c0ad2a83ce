// Which incidents are effects of which. Time alone links nothing that this table does not allow.
import type { Case } from '../case/case';
import { groupBy, partitionPoint } from '../common/rows';
import { eachRow, type Work } from '../common/work';
import { isOfKind } from '../incidents/kind';
import { RESTART } from '../incidents/restart';
import { STORAGE_OUTAGE } from '../incidents/storage-outage/kind';
import type { Incident } from '../model/incident';

/** An effect can be logged a moment before the first line about its cause. */
const LEAD_MS = 1000;
/** What goes on for this much longer than its cause has another. */
const MAX_OVERRUN_MS = 60_000;
const ENDS = ['startup-failure', 'crash'];

interface Link {
  cause: string;
  effects: string[];
  /** For how long after the end of the cause an effect can still begin. */
  afterMs: number;
  /** For how much longer than that it can go on, if less than is usually allowed. */
  overrunMs?: number;
  isOnSameHost?: boolean;
  canCause?(cause: Incident): boolean;
  canFollow?(effect: Incident): boolean;
}

const isBlocking = (cause: Incident): boolean => isOfKind(cause, STORAGE_OUTAGE) && cause.facts.isBlocking;
const isLong = ({ startMs, endMs, severity }: Incident): boolean => endMs - startMs >= 2000 || severity === 'error';
/** A wrong flag or a taken port ends a process whatever else is wrong, and so does a bug. */
const hasNoCauseOfItsOwn = ({ cause, example }: Incident): boolean =>
  cause !== 'config' && cause !== 'port-in-use' && !/runtime error|^fatal error/.test(example ?? '');
const isOfLookup = ({ kind, cause }: Incident): boolean =>
  kind !== 'authentication-failure' || cause === 'lookup-failed';

/** The first that fits an effect wins. */
const LINKS: Link[] = [
  ...ENDS.map((cause) => ({
    cause,
    effects: ['restart'],
    afterMs: Infinity,
    isOnSameHost: true,
    canFollow: (effect: Incident) => isOfKind(effect, RESTART) && effect.facts.fatalError !== null,
  })),
  {
    cause: 'storage-outage',
    effects: ENDS,
    afterMs: 30_000,
    isOnSameHost: true,
    canCause: isBlocking,
    canFollow: hasNoCauseOfItsOwn,
  },
  {
    cause: 'encryption-failure',
    effects: ['startup-failure'],
    afterMs: 30_000,
    isOnSameHost: true,
    canFollow: hasNoCauseOfItsOwn,
  },
  { cause: 'storage-stall', effects: ENDS, afterMs: 5000, canCause: isLong, canFollow: hasNoCauseOfItsOwn },
  // A call to etcd is timed in the apiserver, so it is slow whenever that is short of CPU.
  ...['overload', 'server-pause'].map((cause) => ({
    cause,
    effects: ['storage-stall', 'throttling', 'request-timeout'],
    afterMs: 1000,
    canFollow: (effect: Incident) => effect.cause === null || effect.cause === 'load',
  })),
  // So is a call to a webhook. One that is slow at other times too has a cause of its own.
  ...['overload', 'server-pause'].map((cause) => ({
    cause,
    effects: ['slow-response', 'slow-webhook'],
    afterMs: 1000,
    overrunMs: 0,
  })),
  // A slow disk costs etcd its leader, and not the reverse.
  {
    cause: 'storage-stall',
    effects: ['storage-outage'],
    afterMs: 5000,
    canCause: ({ cause }) => cause === 'disk',
    canFollow: ({ cause }) => cause === 'leader-election',
  },
  {
    cause: 'storage-outage',
    effects: ['storage-stall'],
    afterMs: 1000,
    canCause: (outage) => isBlocking(outage) && outage.cause !== 'no-space' && outage.causedBy === null,
    canFollow: ({ cause }) => cause !== 'disk',
  },
  {
    cause: 'storage-outage',
    effects: ['request-timeout', 'authentication-failure'],
    afterMs: 15_000,
    canCause: (outage) => isBlocking(outage) && outage.cause !== 'no-space',
    canFollow: isOfLookup,
  },
  {
    cause: 'storage-stall',
    effects: ['request-timeout', 'authentication-failure'],
    afterMs: 1000,
    canCause: (stall) => isLong(stall) || stall.evidence.messages !== undefined,
    canFollow: isOfLookup,
  },
  // Requests that wait keep their seats.
  { cause: 'storage-stall', effects: ['throttling'], afterMs: 1000, canCause: isLong },
  {
    cause: 'encryption-failure',
    effects: ['request-timeout'],
    afterMs: 15_000,
    isOnSameHost: true,
    canCause: ({ cause }) => cause === 'kms-unreachable',
  },
];

/** The kinds that tell of the end of a process, and so are no aftermath of it. */
const OF_THE_END = new Set([...ENDS, 'restart', 'shutdown']);

/** Fills in `causedBy`. `incidents` must be oldest first within each kind. */
export function* linkEffects(theCase: Case, incidents: Incident[]): Work<void> {
  const byKind = yield* groupBy(incidents, ({ kind }) => kind);
  yield* excuseAftermath(theCase, incidents);
  const byId = new Map<string, Incident>();
  const isAncestor = (effect: Incident, of: Incident | undefined): boolean =>
    of !== undefined && (of === effect || isAncestor(effect, byId.get(of.causedBy ?? '')));
  for (const link of LINKS) {
    const effects = link.effects.flatMap((kind) => byKind.get(kind) ?? []);
    if (effects.length === 0) continue;
    const causes = (byKind.get(link.cause) ?? []).filter(
      (cause) => cause.severity !== 'info' && link.canCause?.(cause) !== false,
    );
    const hostKeyOf = (incident: Incident): number => (link.isOnSameHost ? hostOf(theCase, incident) : 0);
    const finders = new Map(
      Array.from(yield* groupBy(causes, hostKeyOf), ([host, list]) => [host, latestBefore(list)]),
    );
    if (finders.size === 0) continue;
    yield* eachRow(effects.length, (at) => {
      const effect = effects[at];
      if (effect.causedBy !== null || link.canFollow?.(effect) === false) return;
      const cause = finders.get(hostKeyOf(effect))?.(effect.startMs + LEAD_MS);
      if (!cause || isAncestor(effect, cause)) return;
      const untilMs = cause.endMs + link.afterMs;
      if (!(effect.startMs <= untilMs && effect.endMs <= untilMs + (link.overrunMs ?? MAX_OVERRUN_MS))) return;
      effect.causedBy = cause.id;
      byId.set(cause.id, cause);
    });
  }
}

/** Gives, of those that have started by some time, the one that lasts longest. */
export function latestBefore(causes: Incident[]): (timeMs: number) => Incident | undefined {
  const lasting: Incident[] = [];
  for (const cause of causes) {
    const before = lasting.at(-1);
    lasting.push(before && before.endMs > cause.endMs ? before : cause);
  }
  return (timeMs) => lasting[partitionPoint(causes.length, (at) => causes[at].startMs <= timeMs) - 1];
}

/** By the id of a root cause: its effects and theirs, in the order given. */
export function* effectsByRoot(incidents: readonly Incident[]): Work<Map<string, Incident[]>> {
  const effects = incidents.filter(({ causedBy }) => causedBy !== null);
  const causeOf = new Map(effects.map(({ id, causedBy }) => [id, causedBy]));
  const rootOf = (id: string): string => {
    const cause = causeOf.get(id);
    return cause ? rootOf(cause) : id;
  };
  return yield* groupBy(effects, ({ id }) => rootOf(id));
}

/** What begins after a signal to stop is part of the shutdown. */
function* excuseAftermath(theCase: Case, incidents: Incident[]): Work<void> {
  const { runs } = theCase;
  if (runs.all.every((run) => run.rows.signal === undefined)) return;
  const stopOfRow = new Map<number | undefined, Incident>();
  for (const incident of incidents)
    if (OF_THE_END.has(incident.kind))
      for (const row of incident.evidence.messages ?? []) if (!stopOfRow.has(row)) stopOfRow.set(row, incident);
  yield* eachRow(incidents.length, (at) => {
    const incident = incidents[at];
    const writer = writerOf(theCase, incident);
    if (writer === undefined || OF_THE_END.has(incident.kind) || !runs.isStopping(writer, incident.startMs)) return;
    const run = runs.at(writer, incident.startMs);
    if (!run || incident.endMs > run.endMs + LEAD_MS) return;
    incident.severity = 'info';
    incident.causedBy = stopOfRow.get(run.rows.signal)?.id ?? null;
  });
}

function writerOf({ index }: Case, { evidence: { traces, messages, webhookLines } }: Incident): number | undefined {
  if (webhookLines?.length) return index.webhookLines.writer[webhookLines[0]];
  return messages?.length ? index.messages.writer[messages[0]] : index.traces.writer[traces[0]];
}

function hostOf(theCase: Case, incident: Incident): number {
  return theCase.components.hostOf[writerOf(theCase, incident) ?? -1] ?? -1;
}
