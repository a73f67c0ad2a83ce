import { version } from '../../../package.json';
import { evidenceCount, evidenceOf, firstEvidence } from '../case/evidence';
import { sourcesOf } from '../case/sources';
import { jsonWithoutCredentials } from '../common/credentials/mask';
import type { Diagnosis } from '../diagnosis/diagnose';
import { describeHarm, describeState, episodeChecks, headlineOf } from '../diagnosis/episode-words';
import { type Episode, incidentsOf } from '../diagnosis/episodes';
import { affectedBy } from '../incidents/affected';
import { describeIncident, incidentChecks, incidentTitle, kindOf, withNames } from '../incidents/kinds';
import type { Incident } from '../model/incident';
import { compareRuns } from './comparison';
import { memberFacts } from './etcd-members';
import { cite, oldestFirst, type ReportedLog, versionsOf, webhooksOf } from './facts';
import { changeFacts, gateFacts, incidentMarks } from './gate';

const SCHEMA_VERSION = 1;
const MAX_EVIDENCE = 20;
const MAX_AFFECTED = 20;

/** In pieces, one incident a line, since a large log's report need not fit in one string. */
export function* jsonReport(logs: ReportedLog[], isRedacted = false): Generator<string> {
  const outlier = logs.length > 1 ? `${toJson(outlierFacts(logs)).slice(1, -1)},` : '';
  yield `{"schemaVersion":${SCHEMA_VERSION},"version":"${version}",${isRedacted ? '"redacted":true,' : ''}${outlier}"files":[`;
  for (const [at, log] of logs.entries()) {
    const members = Object.entries(fileFacts(log)).map(([key, value]) => `\n  "${key}":${toJson(value)},`);
    yield `${at > 0 ? ',' : ''}{${members.join('')}\n  "incidents":[`;
    const { incidents, isInTimeOrder } = log.diagnosis;
    const marksOf = log.judgement && incidentMarks(log.judgement);
    for (const [position, incident] of (isInTimeOrder ? oldestFirst(incidents) : incidents).entries()) {
      yield `${position > 0 ? ',' : ''}\n    ${toJson({ ...incidentFacts(log.diagnosis, incident), ...marksOf?.(incident) })}`;
    }
    yield ']\n}';
  }
  yield ']}\n';
}

/** JSON.stringify lets C1 controls and direction marks through, and JSON is printed on terminals too. */
export function toJson(value: unknown): string {
  return jsonWithoutCredentials(value).replace(
    /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function outlierFacts(logs: ReportedLog[]): object {
  const { outlier, differences } = compareRuns(logs);
  const outlierChanges = differences?.changes.map((change) => changeFacts(differences.log.diagnosis.theCase, change));
  return { outlier, outlierChanges: outlierChanges ?? [], onlySlowInOutlier: differences?.onlySlow ?? null };
}

function fileFacts({ path, diagnosis, judgement }: ReportedLog): Record<string, unknown> {
  const { index, counts, firstMs, lastMs } = diagnosis.theCase;
  return {
    path,
    health: diagnosis.health,
    headline: diagnosis.headline,
    ...(judgement && { gate: gateFacts(diagnosis.theCase, judgement) }),
    versions: versionsOf(diagnosis),
    start: index.clock.format(firstMs),
    end: index.clock.format(lastMs),
    counts,
    sources: sourcesOf(diagnosis.theCase).map(({ path, format, node, records, firstMs, lastMs }) => ({
      path,
      format,
      node,
      records,
      start: index.clock.format(firstMs),
      end: index.clock.format(lastMs),
    })),
    processes: diagnosis.theCase.runs.of('apiserver').map(({ label, log, version, startMs, endMs, ended }) => ({
      node: label || diagnosis.theCase.components.nodeOfLog[log],
      version,
      start: index.clock.format(startMs),
      end: index.clock.format(endMs),
      ended,
    })),
    etcdMembers: memberFacts(diagnosis.theCase),
    verdict: diagnosis.verdict.map((sentence) => sentence.text),
    notices: diagnosis.notices.map(({ code, message }) => ({ code, message })),
    unexplained: diagnosis.incidents.flatMap((incident) =>
      incident.kind === 'unexplained-requests' ? describeIncident(incident, diagnosis.theCase.calendar) : [],
    ),
    webhooks: webhooksOf(diagnosis),
    findings: diagnosis.findings.map((finding) => ({
      code: finding.code,
      severity: finding.severity,
      title: finding.facts.title,
      subject: finding.subject,
      count: finding.facts.count,
      first: index.clock.format(finding.startMs),
      last: index.clock.format(finding.endMs),
      ...cite(diagnosis.theCase, firstEvidence(finding)),
      ...(finding.kind !== 'message' && { nextChecks: incidentChecks(finding, diagnosis.theCase.calendar) }),
    })),
    episodes: diagnosis.episodes.map((episode) => episodeFacts(diagnosis, episode)),
  };
}

export function episodeFacts({ theCase }: Diagnosis, episode: Episode): Record<string, unknown> {
  const { id, health, state, startMs, endMs, times, calmMs, root, impact } = episode;
  const { outageMs, failures, longestWaitMs, waitingMs, lostLeases, endedProcesses, errors } = impact;
  const durations = Object.entries({ outageMs, longestWaitMs, waitingMs }).map(
    ([key, ms]) => [key, Math.round(ms)] as const,
  );
  return {
    id,
    headline: headlineOf(episode, theCase),
    health,
    state,
    start: theCase.index.clock.format(startMs),
    end: theCase.index.clock.format(endMs),
    times,
    calmMs: state === 'ongoing' ? 0 : Math.round(calmMs),
    rootCause: root.id,
    incidents: incidentsOf(episode).map((incident) => incident.id),
    harm: { ...Object.fromEntries(durations), failures, lostLeases, endedProcesses, errors },
    summary: [describeHarm(episode), describeState(episode, theCase)].filter(Boolean).join('. '),
    nextChecks: episodeChecks(episode, theCase),
  };
}

export function incidentFacts({ theCase }: Diagnosis, found: Incident): Record<string, unknown> {
  const incident = withNames(found, theCase);
  const { index, calendar } = theCase;
  const { clients, resources } = affectedBy(theCase, incident.victims ?? incident.evidence);
  return {
    id: incident.id,
    kind: incident.kind,
    severity: incident.severity,
    start: index.clock.format(incident.startMs),
    end: index.clock.format(incident.endMs),
    subject: incident.subject,
    cause: incident.cause,
    causedBy: incident.causedBy,
    example: incident.example,
    title: incidentTitle(incident),
    summary: describeIncident(incident, calendar).join(' '),
    ...kindOf(incident).details(incident, calendar),
    clients: clients.top(MAX_AFFECTED),
    resources: resources.top(MAX_AFFECTED),
    evidenceCount: evidenceCount(incident),
    evidence: evidenceOf(index, incident.evidence, MAX_EVIDENCE).map((evidence) => cite(theCase, evidence)),
    nextChecks: incidentChecks(incident, calendar),
  };
}
