import type { Case } from '../case/case';
import { filterRows, groupBy, partitionPoint } from '../common/rows';
import { capitalize, countOf, listOf, shellWord } from '../common/words';
import type { Work } from '../common/work';
import type { Incident } from '../model/incident';
import { because, failuresOf, mainCauseOf } from './failures';
import { duringAll, type Found, type IncidentKind, windowOf } from './kind';

declare module '../model/incident' {
  interface KindNames {
    'apiservice-unavailable': true;
  }
}

/** "error resolving" names only the Service. It is filed under the APIService that failed this near to it. */
const SAME_ATTEMPT_MS = 2000;

/** An aggregated API is checked twice a minute, so this long a quiet shows that it is back. */
const RECOVERED_MS = 60_000;
const STARTING_MS = 120_000;
const CAUSES_OF_START = [null, 'service-missing', 'no-endpoints', 'refused'];

interface Errors {
  lines: number;
  /** `namespace/name`, if it could not be resolved. */
  service: string | null;
  /** The HTTP status that it answered with, or empty. */
  status: string;
  /** It failed only just after its Service was created or the apiserver started, and then no more. */
  wasStarting: boolean;
}

export const APISERVICE_UNAVAILABLE: IncidentKind<Errors> = {
  name: 'apiservice-unavailable',
  reference: {
    explanation:
      'Calls to the server behind one APIService failed. Discovery is incomplete meanwhile, which holds up namespace deletion. Failures just after its Service was created or the apiserver started do no harm, if they stop.',
    check:
      'Run `kubectl describe apiservice NAME`, and check the pods behind its Service. If it was uninstalled, delete the APIService.',
  },
  find: findUnavailable,
  isScattered: true,
  causes: () => ['server-errors'],
  // Most of these lines are the apiserver's own checks, and no client's calls.
  harm: ({ facts }) => (facts.wasStarting ? {} : { errors: facts.lines }),
  groupRepeats: (roots) => groupBy(roots, ({ subject, facts }) => facts.service ?? subject),
  title: (incident) => `${capitalize(nameApi(incident))} unavailable: ${countOf(incident.facts.lines, 'error')}`,
  describe: (incident, calendar) => [
    `Calls to ${nameApi(incident)} failed${calendar.during(incident.startMs, incident.endMs)}${describeCause(incident)}.`,
    'While it is unavailable, discovery is incomplete, which holds up namespace deletion and some kubectl commands.',
  ],
  headline: (incident, group) =>
    `Calls to ${nameApi(incident)}${group.length > 1 ? ' and others of its Service' : ''} failed${describeCause(incident)}`,
  checks: ({ subject, cause, facts }) =>
    [
      `Run \`kubectl describe apiservice ${shellWord(subject ?? '', 'NAME')}\`, then check the pods behind the Service that it names.`,
      /^40[13]$/.test(facts.status) &&
        "It does not accept the apiserver's identity. Check --proxy-client-cert-file, the --requestheader flags, and that it may read the ConfigMap extension-apiserver-authentication.",
      cause?.startsWith('certificate') === true && "Check its certificate against the APIService's caBundle.",
      (cause === 'timeout' || cause === 'unreachable' || cause === 'tunnel') &&
        'Check the path from the control plane to its pods: CNI, NetworkPolicy, firewall and any tunnel.',
      cause === 'service-missing' && 'If it was uninstalled, delete the APIService.',
    ].filter((check) => check !== false),
  details: ({ facts }) => ({ errors: facts.lines, service: facts.service, status: Number(facts.status) || null }),
  nameGroup: (count) => countOf(count, 'unavailable APIService'),
  describeGroup: (group, { calendar }) =>
    `Calls to ${group.length} APIServices failed${duringAll(group, calendar)}: ` +
    `${listOf(
      group.slice(0, 3).map((one) => `${one.subject}${describeCause(one).replace(/^: (.*)/, ' ($1)')}`),
      3,
      group.length,
    )}.`,
};

function describeCause({ cause, subject, facts: { status, service } }: Incident<Errors>): string {
  if (cause === 'http-status') return `: it answered with HTTP ${status}`;
  return service && service !== subject
    ? because(cause).replace('its Service', `its Service ${service}`)
    : because(cause);
}

function nameApi({ subject, facts }: Incident<Errors>): string {
  return subject === facts.service ? `the aggregated API behind Service ${subject}` : `APIService ${subject}`;
}

function* findUnavailable(theCase: Case): Work<Found<Errors>[]> {
  const { timeMs } = theCase.index.messages;
  const all = yield* failuresOf(theCase, ['apiservice-failure']);
  const serviceOf = (row: number): string => theCase.detailOf(row).split(' ')[2] ?? '';
  const named = yield* filterRows(all, (row) => theCase.subjectOf(row) !== '');
  const nameNear = (row: number): string | undefined => {
    const after = partitionPoint(named.length, (at) => timeMs[named[at]] < timeMs[row]);
    const distanceTo = (other: number): number => Math.abs(timeMs[other] - timeMs[row]);
    const near = [named[after], named[after - 1]]
      .filter((other) => other !== undefined && !(distanceTo(other) > SAME_ATTEMPT_MS))
      .sort((a, b) => distanceTo(a) - distanceTo(b));
    return near.length === 0 ? undefined : theCase.subjectOf(near[0]);
  };
  // A Service stays behind the same APIService, so its lines that stand alone go with the most of those that do not.
  const nameOfService = new Map<string, string>();
  const unnamed = yield* filterRows(all, (row) => theCase.subjectOf(row) === '');
  for (const [service, rows] of yield* groupBy(unnamed, serviceOf)) {
    const votes = [...(yield* groupBy(rows, nameNear))].sort((a, b) => b[1].length - a[1].length);
    nameOfService.set(service, votes.find(([name]) => name !== undefined)?.[0] ?? service);
  }
  const byName = yield* groupBy(all, (row) => theCase.subjectOf(row) || (nameOfService.get(serviceOf(row)) ?? ''));
  const found: Found<Errors>[] = [];
  for (const [subject, rows] of byName) {
    const window = windowOf(theCase, rows);
    const { cause, row } = yield* mainCauseOf(theCase, rows);
    const unresolved = rows.find((one) => serviceOf(one) !== '');
    const service = unresolved === undefined ? null : serviceOf(unresolved);
    const facts = {
      lines: rows.length,
      service,
      status: theCase.detailOf(row).split(' ')[1] ?? '',
      wasStarting: CAUSES_OF_START.includes(cause) && wasStarting(theCase, rows, service),
    };
    found.push({
      ...window,
      severity: 'warning',
      cause,
      subject,
      example: theCase.exampleOf({ table: 'messages', row }),
      facts,
    });
  }
  return found;
}

function wasStarting(theCase: Case, rows: number[], service: string | null): boolean {
  const { timeMs, writer } = theCase.index.messages;
  const [firstMs, lastMs] = [timeMs[rows[0]], timeMs[rows[rows.length - 1]]];
  if (!(theCase.lastMs - lastMs >= RECOVERED_MS)) return false;
  const isOfInstall = (row: number): boolean =>
    (service === null || theCase.subjectOf(row) === service) &&
    timeMs[row] >= lastMs - STARTING_MS &&
    timeMs[row] <= firstMs + (service === null ? SAME_ATTEMPT_MS : STARTING_MS);
  return (
    rows.every((row) => theCase.runs.isStarting(writer[row], timeMs[row], RECOVERED_MS / 2)) ||
    theCase.messagesOf('service-allocated').some(isOfInstall)
  );
}
