import type { Case } from '../case/case';
import { groupBy, mapGroups } from '../common/rows';
import { countOf } from '../common/words';
import type { Work } from '../common/work';
import { onNode } from './failures';
import type { Found, IncidentKind } from './kind';

declare module '../model/incident' {
  interface KindNames {
    shutdown: true;
  }
}

/** An orderly stop that the log ends on. One that a start follows is a restart. */
export const SHUTDOWN: IncidentKind<null> = {
  name: 'shutdown',
  find: findShutdowns,
  isOfRun: true,
  isSubjectLocal: true,
  harm: () => ({}),
  title: () => 'Orderly shutdown',
  describe: ({ subject, startMs }, calendar) => [
    `The apiserver${onNode(subject)} was told to stop${calendar.during(startMs, startMs)}, and shut down in order.`,
    'Errors after that are part of the shutdown.',
  ],
  checks: () => ['If nobody meant to stop it, check for a failed liveness probe, a changed manifest or a reboot.'],
  details: () => ({}),
  nameGroup: (count) => (count === 1 ? 'an orderly shutdown' : countOf(count, 'orderly shutdown')),
};

function* findShutdowns({ runs, index }: Case): Work<Found<null>[]> {
  return yield* mapGroups(
    yield* groupBy(runs.of('apiserver'), (run) => run.host),
    (_, onHost): Found<null> | undefined => {
      const { rows, wasNeverReady, label, endMs } = onHost[onHost.length - 1];
      if (rows.signal === undefined || wasNeverReady) return undefined;
      const evidence = { traces: [], messages: [rows.signal] };
      return {
        severity: 'info',
        subject: label || null,
        startMs: index.messages.timeMs[rows.signal],
        endMs,
        evidence,
        facts: null,
      };
    },
  );
}
