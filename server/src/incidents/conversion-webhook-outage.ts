import type { Case } from '../case/case';
import { groupBy, mapGroups } from '../common/rows';
import { countOf } from '../common/words';
import type { Work } from '../common/work';
import { causeByCode } from '../formats/causes';
import { because } from './failures';
import { type Found, type IncidentKind, windowOf } from './kind';

declare module '../model/incident' {
  interface KindNames {
    'conversion-webhook-outage': true;
  }
}

interface Errors {
  lines: number;
  /** Codes, in the order in which each first appears. */
  causes: string[];
}

export const CONVERSION_WEBHOOK_OUTAGE: IncidentKind<Errors> = {
  name: 'conversion-webhook-outage',
  reference: {
    explanation:
      "Calls to one CRD's conversion webhook failed, and reads and watches of that resource with them. The subject is `Kind.group` where no line gives the plural.",
    check: 'Check the Service and the caBundle in the CRD, under spec.conversion.webhook.',
  },
  find: findOutages,
  isScattered: true,
  causes: () => ['unreadable-resource', 'server-errors'],
  harm: ({ facts }) => ({ failures: facts.lines, errors: facts.lines }),
  // One server usually converts all the resources of an API group.
  groupRepeats: (roots) => groupBy(roots, ({ subject }) => subject?.replace(/^[^.]*/, '')),
  title: ({ subject, facts }) => `Conversion webhook of ${subject} failed: ${countOf(facts.lines, 'error')}`,
  describe: ({ subject, startMs, endMs, facts }, calendar) => [
    `Calls to the conversion webhook of ${subject} failed${calendar.during(startMs, endMs)} ` +
      `(${facts.causes.map((code) => causeByCode(code).words).join(', then ')}), and reads or watches of that resource with it (${countOf(facts.lines, 'line')}).`,
  ],
  headline: ({ subject, cause }, group) =>
    `Calls to the conversion webhook of ${subject}${group.length > 1 ? ' and others of its group' : ''} failed${because(cause)}`,
  checks: ({ facts }) => [
    ...facts.causes.map((code) => causeByCode(code).check),
    'Its address and caBundle are in the CRD, under spec.conversion.webhook.',
  ],
  details: ({ facts }) => ({ errors: facts.lines, causes: facts.causes }),
  nameGroup: (count) => countOf(count, 'failing conversion webhook'),
};

function* findOutages(theCase: Case): Work<Found<Errors>[]> {
  const byKind = yield* groupBy(theCase.messagesOf('conversion-webhook-failure'), (row) => theCase.subjectOf(row));
  return yield* mapGroups(byKind, (kind, rows): Found<Errors> | undefined => {
    const details = Array.from(new Set(rows.map((row) => theCase.detailOf(row))), (detail) => detail.split(' '));
    const causes = [...new Set(details.map(([code]) => causeByCode(code).code))];
    const cause = causes.find((code) => code !== 'caller-left');
    if (cause === undefined) return undefined;
    // The error names the kind. Only some lines also give the plural that the CRD is named by.
    const plural = details.find(([, name]) => name)?.[1];
    const subject = plural ? plural + kind.slice(kind.indexOf('.')) : kind;
    return { ...windowOf(theCase, rows), severity: 'error', cause, subject, facts: { lines: rows.length, causes } };
  });
}
