import { mapBlocks } from '../../server/src/export/redaction/blocks';
import { Redactor } from '../../server/src/export/redaction/redactor';

/** Of a text that arrives in chunks as a file's does. */
export async function redact(text, redactor = new Redactor()) {
  let result = '';
  const chunks = text.match(/.{1,65536}/gs) ?? [];
  for await (const block of mapBlocks(chunks, (each, column) => redactor.text(each, column))) result += block;
  return result;
}

/** What redaction must leave as it is, of an entry of a JSON report. */
export const essenceOf = ({ health, counts, incidents, webhooks, notices, processes }) => ({
  health,
  counts,
  incidents: incidents
    .map(
      ({ kind, cause, severity, start, end, causedBy }) => `${start} ${end} ${kind} ${cause} ${severity} ${!causedBy}`,
    )
    .sort(),
  webhooks: webhooks.map(({ failures, causes }) => JSON.stringify([failures, causes])).sort(),
  notices: notices.map(({ code }) => code).sort(),
  processes: processes?.map(({ version, start, end, ended }) => [version, start, end, ended]),
});

export const lineCountOf = (text) => text.split(/\r\n?|\n/).length;
