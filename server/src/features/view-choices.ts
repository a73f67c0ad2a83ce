import { keyOf } from '../case/evidence';
import { allRows } from '../common/rows';
import { countOf, printable } from '../common/words';
import { affectedBy } from '../incidents/affected';
import { incidentTitle } from '../incidents/kinds';
import type { ViewChoice } from '../protocol/messages';
import type { AnalysedLog } from '../sources/analysed-log';
import { denialsByWebhook } from './denials';
import { hasAuditEvents } from './entries';

const MAX_CHOICES = 1000;

/** What the palette offers to narrow a view to. */
export function viewChoices(log: AnalysedLog, kind: 'incident' | 'client' | 'webhook'): ViewChoice[] {
  const { index, diagnosis } = log;
  const { theCase } = diagnosis;
  if (kind === 'incident') {
    return diagnosis.incidents.slice(0, MAX_CHOICES).map((incident) => {
      const title = printable(incidentTitle(incident), 120);
      return {
        label: title,
        description: `${incident.severity}${theCase.calendar.during(incident.startMs, incident.endMs)}`,
        filter: { kind, key: keyOf(index, incident), title },
      };
    });
  }
  if (kind === 'client') {
    if (hasAuditEvents(log)) return auditedClients(log);
    return affectedBy(theCase, { traces: Array.from(allRows(index.traces.length)) })
      .clients.top(MAX_CHOICES)
      .map(({ name, count }) => ({
        label: printable(name),
        description: countOf(count, 'slow request'),
        filter: { kind, client: name },
      }));
  }
  const [slow, failing] = ['slow-webhook', 'webhook-outage'].map(
    (name) => new Set(diagnosis.incidents.flatMap(({ kind, subject }) => (kind === name ? (subject ?? []) : []))),
  );
  const failuresOf = (webhook: string): number => theCase.failures.byWebhook.get(webhook)?.length ?? 0;
  const denials = denialsByWebhook(theCase);
  return [...new Set([...theCase.failures.byWebhook.keys(), ...failing, ...slow, ...denials.keys()])]
    .sort((a, b) => failuresOf(b) - failuresOf(a))
    .slice(0, MAX_CHOICES)
    .map((webhook) => ({
      label: printable(webhook),
      description: [
        failuresOf(webhook) > 0 ? countOf(failuresOf(webhook), 'failed call') : failing.has(webhook) && 'failing',
        denials.has(webhook) && countOf(denials.get(webhook)?.length ?? 0, 'denial'),
        slow.has(webhook) && 'slow',
      ]
        .filter(Boolean)
        .join(', '),
      filter: { kind, webhook },
    }));
}

/** The busiest first. */
function auditedClients({ diagnosis }: AnalysedLog): ViewChoice[] {
  const { sums, shapes } = diagnosis.theCase.requests;
  const counts = new Map<string, number>();
  for (let row = 0; row < sums.length; row++) {
    const { client } = shapes[sums.shape[row]];
    if (client !== '') counts.set(client, (counts.get(client) ?? 0) + sums.count[row]);
  }
  return [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_CHOICES)
    .map(([client, count]) => ({
      label: printable(client),
      description: countOf(count, 'request'),
      filter: { kind: 'client', client },
    }));
}
