// What operators hunt for in an audit log by hand.
import type { Case } from '../../case/case';
import { groupBy } from '../../common/rows';
import { countOf } from '../../common/words';
import type { Work } from '../../common/work';
import { hasTraffic } from '../../incidents/traffic/needs';
import { nameSender } from '../../incidents/traffic/senders';
import type { ClientFinding } from '../../model/client-finding';
import { compareSeverity } from '../../model/finding';
import type { Incident } from '../../model/incident';
import type { Candidate } from '../candidate';
import { rankOf } from '../rank';
import { findBursts } from './bursts';
import { findHabits } from './habits';
import { tallyShapes } from './tallies';

/** Every cluster has these, so they are listed, but are not worth a sentence of the verdict. */
const ROUTINE = new Set(['repeated-lists']);
const SLACK_MS = 2000;
/** The kinds of incident that account for a burst at the same time. */
const EXPLAINED_BY: Record<string, RegExp> = {
  'unauthorized-burst': /^authentication-failure$/,
  'server-error-burst':
    /outage$|^(?:storage-stall|request-timeout|apiservice-unavailable|encryption-failure|kubelet-unreachable|shutdown)$/,
};

/** Most serious first. */
export function* findClientFindings(theCase: Case, incidents: readonly Incident[]): Work<ClientFinding[]> {
  if (!hasTraffic(theCase)) return [];
  const requests = yield* theCase.joinRequests();
  const tallies = yield* tallyShapes(requests);
  const bursts = yield* findBursts(requests, tallies, theCase.lastMs - theCase.firstMs);
  for (const burst of bursts.filter(({ severity }) => severity !== 'info')) {
    const explains = ({ kind, startMs, endMs }: Incident): boolean =>
      startMs <= burst.lastMs + SLACK_MS && burst.firstMs <= endMs + SLACK_MS && EXPLAINED_BY[burst.code].test(kind);
    if (incidents.some(explains)) Object.assign(burst, { severity: 'info', isExplained: true });
    yield;
  }
  return bursts
    .concat(yield* findHabits([...tallies.values()]))
    .sort(
      (a, b) =>
        compareSeverity(a.severity, b.severity) || +ROUTINE.has(a.code) - +ROUTINE.has(b.code) || b.count - a.count,
    );
}

/** One sentence for each code. */
export function* describeClientFindings({ calendar }: Case, findings: readonly ClientFinding[]): Work<Candidate[]> {
  const notable = findings.filter(({ code, isExplained }) => !ROUTINE.has(code) && !isExplained);
  return Array.from((yield* groupBy(notable, ({ code }) => code)).values(), (group) => {
    const { code, severity, title, firstMs, evidence } = group[0];
    const when = code.endsWith('-burst') ? `, from ${calendar.timeOf(firstMs, 's')}` : '';
    const more = group.length > 1 ? `; the findings have ${countOf(group.length - 1, 'more', 'more')} like it` : '';
    return {
      text: `${title}${when}${more}.`,
      gist: gistOf(group),
      brief: countOf(group.length, `${code} finding`),
      severity,
      harm: severity === 'info' ? 'healthy' : 'degraded',
      rank: rankOf(severity, code),
      evidence,
      incident: undefined,
      effects: [],
    };
  });
}

/** Where several clients met server errors, the one that met most is a victim like the rest. */
function gistOf(group: ClientFinding[]): string {
  const [{ code, title, subject, error }] = group;
  if (code !== 'server-error-burst' || (group.length === 1 && !error)) return title;
  const alike = error ? group.filter((finding) => finding.error === error) : group;
  const whose = alike.length > 1 ? countOf(alike.length, 'client') : nameSender(subject);
  return `Requests of ${whose} ended in server errors${error ? `: ${error}` : ''}`;
}
