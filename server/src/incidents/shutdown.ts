import type { Case } from '../case/case';
import { groupBy, mapGroups } from '../common/rows';
import { countOf } from '../common/words';
import type { Work } from '../common/work';
import { onNode, WHO_STOPPED_IT } from './failures';
import type { Found, IncidentKind } from './kind';

declare module '../model/incident' {
  interface KindNames {
    shutdown: true;
  }
}

/** A member whose cluster goes on for longer than this without it is away, and the logs do not end on its stop. */
const MAX_REST_MS = 60_000;

interface Shutdown {
  component: 'apiserver' | 'etcd';
}

export const SHUTDOWN: IncidentKind<Shutdown> = {
  name: 'shutdown',
  reference: {
    explanation:
      'The logs end on an orderly stop of the apiserver or of etcd. Errors after the signal are part of it, and do no harm.',
    check: 'If nobody meant to stop it, look for a failed liveness probe, a changed manifest or a reboot.',
  },
  find: findShutdowns,
  isOfRun: true,
  isSubjectLocal: true,
  harm: () => ({}),
  title: () => 'Orderly shutdown',
  describe: ({ subject, startMs, facts }, calendar) => [
    `${facts.component === 'etcd' ? 'etcd' : 'The apiserver'}${onNode(subject)} was told to stop${calendar.during(startMs, startMs)}, and shut down in order.`,
    'Errors after that are part of the shutdown.',
  ],
  checks: () => [`If nobody meant to stop it, ${WHO_STOPPED_IT}`],
  details: ({ facts }) => ({ component: facts.component }),
  nameGroup: (count) => (count === 1 ? 'an orderly shutdown' : countOf(count, 'orderly shutdown')),
};

/** etcd's stop is told only where no apiserver's is, as they stop together. */
function* findShutdowns(theCase: Case): Work<Found<Shutdown>[]> {
  const found = yield* findStops(theCase, 'apiserver');
  if (found.length > 0) return found;
  return (yield* findStops(theCase, 'etcd')).filter(({ startMs }) => !(theCase.lastMs - startMs > MAX_REST_MS));
}

function* findStops({ runs, index }: Case, component: Shutdown['component']): Work<Found<Shutdown>[]> {
  return yield* mapGroups(
    yield* groupBy(runs.of(component), (run) => run.host),
    (_, onHost): Found<Shutdown> | undefined => {
      const { rows, wasNeverReady, label, endMs } = onHost[onHost.length - 1];
      if (rows.signal === undefined || wasNeverReady) return undefined;
      const evidence = { traces: [], messages: [rows.signal] };
      return {
        severity: 'info',
        subject: label || null,
        startMs: index.messages.timeMs[rows.signal],
        endMs,
        evidence,
        facts: { component },
      };
    },
  );
}
