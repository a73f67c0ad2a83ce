import type { Case } from '../case/case';
import { groupBy } from '../common/rows';
import { countOf, printable } from '../common/words';
import { eachRow, type Work } from '../common/work';
import type { Diagnosis } from '../diagnosis/diagnose';
import { fileIdAt, type IndexedFile } from '../index/files';
import type { Evidence } from '../model/finding';
import type { Incident } from '../model/incident';
import type { FileId } from '../model/place';
import type { CaseSummary, SummaryIncident, SummaryLink } from '../protocol/case-summary';
import { isCaseUri } from '../protocol/case-uris';
import type { AnalysedCase } from '../sources/analysed-case';
import { incidentLink, SENTENCE_CHARS } from './overview/incident-list';

const MAX_CAUSES = 200;
const MAX_EFFECTS = 50;
const NAME_CHARS = 300;

export function* summaryOf(log: AnalysedCase): Work<CaseSummary> {
  const { health, headline, notices } = log.diagnosis;
  const groups = yield* groupByCause(log.diagnosis);
  const incidents: SummaryIncident[] = [];
  for (const [cause, group] of groups.slice(0, MAX_CAUSES))
    incidents.push(
      yield* summarise(
        log,
        cause,
        group.filter((incident) => incident !== cause),
      ),
    );
  return {
    health,
    headline: printable(headline, SENTENCE_CHARS),
    incidents,
    moreIncidents: groups.length - incidents.length,
    nodes: isCaseUri(log.uri) ? yield* nodesOf(log) : [],
    notices: notices.map(({ message, at }) => ({ text: printable(message, SENTENCE_CHARS), place: at?.offset })),
  };
}

/** A cause ranks as the most serious of itself and its effects. */
function* groupByCause({ incidents }: Diagnosis): Work<[Incident, Incident[]][]> {
  const byId = new Map<string | null, Incident>();
  yield* eachRow(incidents.length, (at) => byId.set(incidents[at].id, incidents[at]));
  const rootOf = (incident: Incident): Incident => {
    const cause = byId.get(incident.causedBy);
    return cause ? rootOf(cause) : incident;
  };
  return [...(yield* groupBy(incidents, rootOf))];
}

function* summarise(log: AnalysedCase, incident: Incident, all: Incident[]): Work<SummaryIncident> {
  const effects: SummaryIncident[] = [];
  for (const effect of all.slice(0, MAX_EFFECTS)) effects.push(yield* summarise(log, effect, []));
  return {
    ...incidentLink(log.diagnosis.theCase, incident),
    effects,
    moreEffects: all.length - effects.length,
    evidence: log.index.files.length > 1 ? yield* evidenceByFile(log, incident) : [],
  };
}

function* evidenceByFile(log: AnalysedCase, { evidence }: Incident): Work<SummaryLink[]> {
  const { index } = log;
  const firsts = new Map<FileId, { offset: number; line: number }>();
  for (const [table, rows] of Object.entries(evidence) as [Evidence['table'], readonly number[]][]) {
    const { offset, line } = index[table];
    yield* eachRow(rows.length, (at) => {
      const place = { offset: offset[rows[at]], line: line[rows[at]] };
      const file = fileIdAt(index.files, place.offset);
      if (place.offset < (firsts.get(file)?.offset ?? Infinity)) firsts.set(file, place);
    });
  }
  return [...firsts]
    .sort(([a], [b]) => a - b)
    .map(([file, { offset, line }]) => ({
      label: printable(log.nameOfFile(file), NAME_CHARS),
      description: `line ${line - index.files[file].line + 1}`,
      place: offset,
    }));
}

function* nodesOf(log: AnalysedCase): Work<CaseSummary['nodes']> {
  const { files } = log.index;
  const byNode = yield* groupBy([...files.keys()], (file) => files[file].node ?? '');
  return [...byNode]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, ids]) => ({
      name: printable(name, NAME_CHARS),
      files: ids.map((file) => ({
        label: printable(log.nameOfFile(file, ids), NAME_CHARS),
        description: describeFile(log.diagnosis.theCase, files[file]),
        path: printable(files[file].path, SENTENCE_CHARS),
        place: files[file].fromOffset,
      })),
    }));
}

function describeFile({ calendar }: Case, { formats, records, firstMs, lastMs }: IndexedFile): string {
  const period = firstMs <= lastMs && `${calendar.timeOf(firstMs, 's')} to ${calendar.timeOf(lastMs, 's')}`;
  return [Object.keys(formats).join(', '), countOf(records, 'record'), period].filter(Boolean).join(' · ');
}
