// What a run suffered from, in a form that another run or a saved report can be held against.
import type { Case } from '../../case/case';
import { withoutCredentials } from '../../common/credentials/mask';
import { kindOf, KINDS } from '../../incidents/kinds';
import { compareSeverity, type Severity } from '../../model/finding';
import type { Finding, Incident, KindName } from '../../model/incident';

/** These are as bad as they are long, however many requests happened to wait. */
const KINDS_OF_A_WAIT = new Set<string>(['storage-stall', 'server-pause'] satisfies KindName[]);
const LOCAL_KINDS = new Set<string>(KINDS.filter((kind) => kind.isSubjectLocal).map(({ name }) => name));
/** The fields of an incident in the JSON report that can say how much failed. The first that it has counts. */
const COUNT_FIELDS = ['failures', 'calls', 'starts', 'requests', 'errors'];
const ADDRESS = /\b\d{1,3}(?:\.\d{1,3}){3}\b(?::\d+)?|\[[\da-f:]+\](?::\d+)?/gi;

/** All incidents of one kind about one subject, or all messages of one code. */
export interface Trouble {
  severity: Severity;
  causes: Set<string>;
  isInstallRace: boolean;
  incidents: number;
  /** Failed calls, requests or lines. */
  count: number;
  longestMs: number;
  waitedMs: number;
}

/** What a report of an earlier release adds to its run. */
export interface EarlierRelease {
  isVersion01: boolean;
  logs: { start: unknown; end: unknown; records: unknown }[];
  traces: unknown;
  /** The words of each message that it had no rule for. */
  unknownWordings: string[][];
}

export interface Run {
  periodMs: number;
  /** Undefined in a report of the first build of 0.1, which did not judge it. */
  health: string | undefined;
  troubles: Map<string, Trouble>;
  earlier?: EarlierRelease;
}

/** An incident as the JSON report has it, which is all that is left of a saved one. */
export interface ReportedIncident {
  kind: string;
  subject: string | null;
  severity: Severity;
  lengthMs: number;
  fields: Record<string, unknown>;
}

/** What two runs can share of an incident. A node's name or an address is another in the next cluster. */
export function keyOf({ kind, code, subject }: { kind: string; code?: string; subject: string | null }): string {
  const name = code === undefined ? kind : `${kind} ${code}`;
  if (subject === null || LOCAL_KINDS.has(kind)) return name;
  // A saved report holds no credential, so none can be part of the key.
  return `${name}:${withoutCredentials(subject)
    .replace(ADDRESS, '*')
    .replace(/^system:node:.*/, 'system:node:*')}`;
}

export function keyOfMessage(code: string): string {
  return keyOf({ kind: 'message', code, subject: null });
}

export function addIncident(run: Run, incident: ReportedIncident): void {
  const { kind, severity, lengthMs, fields } = incident;
  const numberIn = (name: string): number => (typeof fields[name] === 'number' ? fields[name] : 0);
  const waitedMs = KINDS_OF_A_WAIT.has(kind) ? lengthMs || 0 : 0;
  add(run, keyOf(incident), {
    severity,
    causes: new Set([fields.cause, fields.causes].flat().filter(isNamedCause)),
    isInstallRace: fields.installRace === true,
    incidents: 1,
    count: KINDS_OF_A_WAIT.has(kind) ? 0 : (COUNT_FIELDS.map(numberIn).find((count) => count > 0) ?? 0),
    longestMs: waitedMs || numberIn('slowestMs'),
    waitedMs,
  });
}

function isNamedCause(cause: unknown): cause is string {
  return typeof cause === 'string' && cause !== 'other';
}

export function addCounted(run: Run, key: string, severity: Severity, count: number): void {
  add(run, key, { severity, causes: new Set(), isInstallRace: false, incidents: 0, count, longestMs: 0, waitedMs: 0 });
}

function add({ troubles }: Run, key: string, more: Trouble): void {
  const trouble = troubles.get(key);
  if (!trouble) return void troubles.set(key, more);
  if (compareSeverity(more.severity, trouble.severity) < 0) trouble.severity = more.severity;
  for (const cause of more.causes) trouble.causes.add(cause);
  trouble.isInstallRace &&= more.isInstallRace;
  trouble.incidents += more.incidents;
  trouble.count += more.count;
  trouble.longestMs = Math.max(trouble.longestMs, more.longestMs);
  trouble.waitedMs += more.waitedMs;
}

export function runOf({ calendar, firstMs, lastMs }: Case, health: string, incidents: readonly Incident[]): Run {
  const run: Run = { periodMs: lastMs - firstMs, health, troubles: new Map() };
  for (const incident of incidents) {
    const kind = kindOf(incident);
    // A saved report has at most a count for a finding, so only counts can be compared.
    if (kind.listedUnder)
      addCounted(run, keyOf(incident), incident.severity, incident.code ? (incident as Finding).facts.count : 0);
    else {
      const fields = { cause: incident.cause, ...kind.details(incident, calendar) };
      addIncident(run, { ...incident, lengthMs: incident.endMs - incident.startMs, fields });
    }
  }
  return run;
}
