// Outages of what extends the API: a CRD's conversion webhook, and the server behind an APIService.
import type { Incident } from '../../model/incident';
import { type Chapter, describeEach, type Finder } from '../chapters/chapter';
import type { Context } from '../context';
import { SAME_ATTEMPT_MS } from '../index/reach';
import { append, groupBy, partitionPoint } from '../rows';
import { CAUSES } from '../webhooks/causes';
import { capitalize, countOf, shellWord } from '../words';
import type { Work } from '../work';
import { windowOf } from './affected';

/** The lines about one subject, oldest first, and each of their details once. */
interface Errors {
  rows: number[];
  details: Set<string>;
}

/** Keeps `Errors` by subject, and makes an incident of each. */
abstract class ErrorsBySubject implements Finder<Incident> {
  private readonly bySubject = new Map<string, Errors>();

  constructor(protected readonly context: Context) {}

  *read(chapter: Chapter): Work<void> {
    for (const [subject, rows] of yield* this.group(chapter)) {
      const errors = chapter.journal.entry(this.bySubject, subject, () => ({ rows: [], details: new Set<string>() }));
      append(errors.rows, rows);
      for (const row of rows) errors.details.add(this.context.detailOf(row));
    }
  }

  found(): Work<Incident[]> {
    return describeEach(this.bySubject, (subject, errors) => this.describe(subject, errors));
  }

  protected abstract group(chapter: Chapter): Work<Map<string, number[]>>;
  protected abstract describe(subject: string, errors: Errors): Incident | undefined;
}

export class ConversionOutages extends ErrorsBySubject {
  protected group(chapter: Chapter): Work<Map<string, number[]>> {
    return groupBy(chapter.messagesOf('conversion-webhook-failure'), (row) => this.context.subjectOf(row));
  }

  protected describe(kind: string, { rows, details: joined }: Errors): Incident | undefined {
    const { context } = this;
    const details = Array.from(joined, (detail) => detail.split(' '));
    const causes = [...new Set(details.flatMap(([code]) => CAUSES.filter((cause) => cause.code === code)))];
    if (causes.every((cause) => cause.code === 'caller-left')) return undefined;
    // The error names the kind. Only some lines also give the plural that the CRD is named by.
    const plural = details.find(([, name]) => name)?.[1];
    const subject = plural ? plural + kind.slice(kind.indexOf('.')) : kind;
    const window = windowOf(context, rows);
    return {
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
    };
  }
}

export class UnavailableApiServices extends ErrorsBySubject {
  protected group(chapter: Chapter): Work<Map<string, number[]>> {
    const { context } = this;
    const { timeMs } = context.index.messages;
    const all = chapter.messagesOf('apiservice-failure');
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
    return groupBy(all, nameOf);
  }

  protected describe(subject: string, { rows, details }: Errors): Incident {
    const { context } = this;
    const window = windowOf(context, rows);
    const service = [...details].find(Boolean);
    const name = subject === service ? `the aggregated API behind Service ${service}` : `APIService ${subject}`;
    return {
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
    };
  }
}
