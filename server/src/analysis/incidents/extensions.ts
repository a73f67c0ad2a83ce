// Outages of what extends the API: a CRD's conversion webhook, and the server behind an APIService.
import type { Incident } from '../../model/incident';
import type { Context } from '../context';
import { groupBy, partitionPoint } from '../rows';
import { CAUSES } from '../webhooks/causes';
import { capitalize, countOf, shellWord } from '../words';
import type { Work } from '../work';
import { windowOf } from './affected';

/** "error resolving" names only the Service. It is filed under the APIService that failed this near to it. */
const SAME_ATTEMPT_MS = 2000;

export function* findConversionOutages(context: Context): Work<Incident[]> {
  const incidents: Incident[] = [];
  for (const [kind, rows] of yield* groupBy(context.messagesOf('conversion-webhook-failure'), (row) =>
    context.subjectOf(row),
  )) {
    const details = [...new Set(rows.map((row) => context.detailOf(row)))].map((detail) => detail.split(' '));
    const causes = [...new Set(details.flatMap(([code]) => CAUSES.filter((cause) => cause.code === code)))];
    if (causes.every((cause) => cause.code === 'caller-left')) continue;
    // The error names the kind. Only some lines also give the plural that the CRD is named by.
    const plural = details.find(([, name]) => name)?.[1];
    const subject = plural ? plural + kind.slice(kind.indexOf('.')) : kind;
    const window = windowOf(context, rows);
    incidents.push({
      ...window,
      kind: 'conversion-webhook-outage',
      severity: 'error',
      weight: 600,
      subject,
      title: () => `Conversion webhook of ${subject} failed: ${countOf(rows.length, 'error')}`,
      account: () => [
        `Calls to the conversion webhook of ${subject} failed${context.during(window.startMs, window.endMs)} ` +
          `(${causes.map((cause) => cause.words).join(', then ')}), and reads or watches of that resource with it (${countOf(rows.length, 'line')}).`,
      ],
      checks: () => [
        ...causes.map((cause) => cause.check),
        'Its address and caBundle are in the CRD, under spec.conversion.webhook.',
      ],
      details: () => ({ errors: rows.length, causes: causes.map((cause) => cause.code) }),
    });
  }
  return incidents;
}

export function* findUnavailableApiServices(context: Context): Work<Incident[]> {
  const { timeMs } = context.index.messages;
  const all = context.messagesOf('apiservice-failure');
  const named = all.filter((row) => context.subjectOf(row) !== '');
  const nameOf = (row: number): string => {
    const after = partitionPoint(named.length, (at) => timeMs[named[at]] < timeMs[row]);
    const near = [row, named[after], named[after - 1]].find(
      (other) =>
        other !== undefined &&
        context.subjectOf(other) !== '' &&
        !(Math.abs(timeMs[other] - timeMs[row]) > SAME_ATTEMPT_MS),
    );
    return near === undefined ? context.detailOf(row) : context.subjectOf(near);
  };

  const incidents: Incident[] = [];
  for (const [subject, rows] of yield* groupBy(all, nameOf)) {
    const window = windowOf(context, rows);
    const service = rows.map((row) => context.detailOf(row)).find(Boolean);
    const name = subject === service ? `the aggregated API behind Service ${service}` : `APIService ${subject}`;
    incidents.push({
      ...window,
      kind: 'apiservice-unavailable',
      severity: 'warning',
      weight: 550,
      subject,
      title: () => `${capitalize(name)} unavailable: ${countOf(rows.length, 'error')}`,
      account: () => [
        `Calls to ${name} failed${context.during(window.startMs, window.endMs)} (${countOf(rows.length, 'line')}` +
          `${service && subject !== service ? `; its Service ${service} could not be resolved` : ''}).`,
        'While it is unavailable, discovery is incomplete, which holds up namespace deletion and some kubectl commands.',
      ],
      checks: () => [
        `Run \`kubectl describe apiservice ${shellWord(subject, 'NAME')}\`, then check the pods behind the Service that it names.`,
      ],
      details: () => ({ errors: rows.length, service: service ?? null }),
    });
  }
  return incidents;
}
