// Reads a saved JSON report, of this version or an earlier one.
import { version as ownVersion } from '../../../../package.json';
import { KINDS } from '../../incidents/kinds';
import { Clock } from '../../index/clock';
import { SEVERITIES, type Severity } from '../../model/finding';
import { wordsOf } from './earlier-release';
import { addCounted, addIncident, type EarlierRelease, keyOf, keyOfMessage, type Run } from './troubles';

const DAY_MS = 86_400_000;
/** Version 0.1 named unexplained requests only in its verdict, and a full verdict counted them under "more". */
const UNEXPLAINED_IN_VERDICT = /\d (?:other )?slow requests?\b|refused write|also shows .* more\./;

const STAND_IN = /\b(?:ns|user|client|name|host|file)-x\d+\b/;

type Fields = Record<string, unknown>;

export class BaselineError extends Error {}

/** One run for each entry of `files`. `rename` gives a subject's stand-in, if the run to be judged is redacted. */
export function parseBaseline(text: string, rename = (subject: string) => subject): Run[] {
  const { schemaVersion, version, files, redacted } = parseObject(text);
  if (typeof schemaVersion === 'number' && schemaVersion > 1)
    throw new BaselineError(`its schemaVersion is ${schemaVersion}, and this version reads 1`);
  const entries = schemaVersion === 1 ? objectsIn(files) : [];
  if (entries.length === 0 || !entries.every(({ incidents }) => Array.isArray(incidents))) throw notAReport();
  if (redacted === true || entries.some(namesStandIn))
    throw new BaselineError('it is redacted, and stand-ins differ from run to run; save one without --redact');
  return entries.map((entry) => ({
    ...runOfEntry(entry, rename),
    ...((entry.episodes === undefined || (version ?? ownVersion) !== ownVersion) && {
      earlier: earlierReleaseOf(entry),
    }),
  }));
}

function earlierReleaseOf(entry: Fields): EarlierRelease {
  const { records, traces } = { ...(entry.counts as Fields) };
  const logs: Fields[] = entry.sources ? objectsIn(entry.sources) : [{ start: entry.start, end: entry.end, records }];
  return {
    isVersion01: entry.episodes === undefined,
    // Version 0.1 passed over some of etcd's records.
    logs: logs.map(({ start, end, records, format }) => ({ start, end, records: format === 'etcd' ? null : records })),
    traces,
    unknownWordings: objectsIn(entry.findings).flatMap(({ code, subject }) =>
      code === 'unknown-message' ? [wordsOf(textIn(subject) ?? '')] : [],
    ),
  };
}

/** A report of redacted copies does not say that it is redacted, and nor does one of version 0.1. */
function namesStandIn({ incidents, sources }: Fields): boolean {
  return [...objectsIn(incidents), ...objectsIn(sources)].some(({ subject, path }) =>
    STAND_IN.test(textIn(subject ?? path) ?? ''),
  );
}

function parseObject(text: string): Fields {
  try {
    return { ...(JSON.parse(text) as object) };
  } catch {
    throw notAReport();
  }
}

function notAReport(): BaselineError {
  return new BaselineError('it is no whole JSON report; save one with `apiserver-log report --format json`');
}

function runOfEntry(entry: Fields, rename: (subject: string) => string): Run {
  const health = textIn(entry.health);
  const run: Run = { periodMs: lengthOf(entry), health, troubles: new Map() };
  for (const fields of objectsIn(entry.incidents)) {
    const [kind, subject] = [textIn(fields.kind), textIn(fields.subject)];
    if (kind === undefined) throw notAReport();
    // It stands under `findings` or `unexplained` too.
    if (KINDS.some(({ name, listedUnder }) => name === kind && listedUnder)) continue;
    const incident = { kind, severity: severityIn(fields), lengthMs: lengthOf(fields), fields };
    if (health === undefined && fields.fatalError) addCounted(run, keyOfMessage('fatal'), 'error', 1);
    addIncident(run, { ...incident, subject: subject === undefined ? null : rename(subject) });
  }
  for (const finding of objectsIn(entry.findings)) {
    const [code, subject] = [textIn(finding.code) ?? '', textIn(finding.subject) ?? ''];
    // Only a finding about a client has checks of its own.
    const kind = code.endsWith('-burst') ? 'failed-requests' : finding.nextChecks ? 'client-habit' : 'message';
    const key = keyOf({ kind, code, subject: rename(subject) });
    addCounted(run, key, severityIn(finding), Number(finding.count) || 1);
  }
  const hasUnexplained = Array.isArray(entry.unexplained)
    ? entry.unexplained.length > 0
    : UNEXPLAINED_IN_VERDICT.test(String(entry.verdict));
  if (hasUnexplained) addCounted(run, 'unexplained-requests', 'warning', 0);
  return run;
}

/** A report's times can lack the year or the date, so the end is taken as the next such moment after the start. */
function lengthOf({ start, end }: Fields): number {
  const clock = new Clock();
  const startMs = clock.parse(textIn(start) ?? '', Date.UTC(2000, 6), Date.UTC(2000, 6));
  const lengthMs = clock.parse(textIn(end) ?? '', startMs, startMs + DAY_MS) - startMs;
  return Math.max(0, lengthMs);
}

function objectsIn(list: unknown): Fields[] {
  return Array.isArray(list) ? list.map((item) => ({ ...(item as object) })) : [];
}

function textIn(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

function severityIn({ severity }: Fields): Severity {
  return SEVERITIES.find((known) => known === severity) ?? 'warning';
}
