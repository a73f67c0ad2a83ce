// What a hover says of a line's incident: what caused it, and what the report says to check.
import { offsetOfIncident } from '../case/evidence';
import { episodeOf } from '../diagnosis/diagnose';
import { placeAt } from '../index/files';
import { incidentChecks, incidentTitle, kindOf, withNames } from '../incidents/kinds';
import type { Incident } from '../model/incident';
import type { AnalysedCase } from '../sources/analysed-case';
import { rootOf } from './incidents-at';
import { quote } from './trace-markdown';

const MAX_INCIDENTS = 2;

/** Paragraphs of Markdown for a line of these incidents, the most serious first. `ownChecks` serve if there is none. */
export function adviceOn(
  log: AnalysedCase,
  incidents: readonly Incident[],
  ownChecks: readonly string[] = [],
): string[] {
  const { diagnosis, theCase } = log;
  // A finding that did no harm says no more than the line's own rule.
  const told = incidents.filter((incident) => !kindOf(incident).listedUnder);
  const first = told.at(0) ?? incidents.at(0);
  const root = first && rootOf(diagnosis, first);
  const episode = root && episodeOf(diagnosis, root);
  // A repeat may lack the evidence for the cause that its episode has.
  const lead = episode && episode.root.cause !== root.cause ? episode.root : root;
  const checks = lead ? incidentChecks(withNames(lead, theCase), theCase.calendar) : ownChecks;
  return [
    ...told.slice(0, MAX_INCIDENTS).map((incident) => `Incident: ${quote(incidentTitle(incident))}`),
    ...(root && root !== first ? [`**Caused by:** ${quote(incidentTitle(root))} (${linkTo(log, root)})`] : []),
    ...(checks.length > 0 ? [`**What to check:** ${checks.join(' ')}`] : []),
  ];
}

/** A hover follows a link only to a file. */
function linkTo(log: AnalysedCase, incident: Incident): string {
  const start = offsetOfIncident(log.index, incident);
  const { file, line } = placeAt(log.index.files, start, log.text.positionAt(start).line);
  const words = `line ${line + 1}${log.index.files.length > 1 ? ` of ${quote(log.nameOfFile(file))}` : ''}`;
  const { uri, range } = log.locationOf({ start, end: start });
  const target = `${uri.replaceAll(/[<>\s]/g, encodeURIComponent)}#L${range.start.line + 1},${range.start.character + 1}`;
  return uri.startsWith('file:') ? `[${words}](<${target}>)` : words;
}
