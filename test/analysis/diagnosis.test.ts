import fc from 'fast-check';
import { expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { diagnose } from '../../server/src/diagnosis/diagnose';
import { kindOf } from '../../server/src/incidents/kinds';
import { LogFeed } from '../../server/src/sources/feed';
import { analyse, reportOf } from '../support/analyse';
import { busyLog } from '../support/busy-log';
import { logOf, routine, write } from '../support/lines';

const seeded = (numRuns) => ({ seed: 20_260_305, numRuns });

function feedOf(text) {
  const feed = new LogFeed({ forEditor: false });
  feed.push(text);
  return feed;
}

it('has incidents of every kind that are plain data, with the same words after a copy', () => {
  const kinds = new Set();
  fc.assert(
    fc.property(busyLog, (events) => {
      const { incidents, theCase } = finish(feedOf(events.join('')).diagnose());
      const wordsOf = (incident) =>
        ['title', 'describe', 'checks', 'details'].map((words) => kindOf(incident)[words](incident, theCase.calendar));
      const copies = structuredClone(incidents);
      expect(copies).toStrictEqual(incidents);
      expect(copies.map(wordsOf)).toEqual(incidents.map(wordsOf));
      expect(new Set(incidents.map(({ id }) => id)).size).toBe(incidents.length);
      for (const { kind } of incidents) kinds.add(kind);
    }),
    seeded(60),
  );
  expect(kinds.size).toBeGreaterThanOrEqual(8);
});

it('gives, after every append, what a fresh analysis gives, also if a diagnosis was abandoned before', () => {
  const append = fc.record({ chars: fc.noBias(fc.integer({ min: 1, max: 6000 })), abandonedAfter: fc.nat(40) });
  fc.assert(
    fc.property(busyLog, fc.array(append, { minLength: 8, maxLength: 8 }), (events, appends) => {
      const text = events.join('');
      const feed = feedOf('');
      for (const { chars, abandonedAfter } of appends) {
        feed.push(text.slice(feed.length, feed.length + chars));
        const abandoned = feed.diagnose();
        for (let step = 0; step < abandonedAfter; step++) abandoned.next();
        expect(reportOf(finish(feed.diagnose()))).toEqual(
          reportOf(finish(feedOf(text.slice(0, feed.length)).diagnose())),
        );
      }
    }),
    seeded(25),
  );
});

it('keeps a diagnosis whole through a push of no text, which is what half a character decodes to', () => {
  const feed = feedOf(logOf(routine(0), write({ startMs: 1000 })));
  const diagnosis = finish(feed.diagnose());
  feed.push('');
  expect(reportOf(diagnosis).incidents).toMatchObject([{ requests: 1, evidence: [{ line: 2 }] }]);
});

it('finds in a log what it finds in it alone, when another log stands before it in the case', () => {
  const factsOf = ({ incidents }) =>
    incidents.map(({ kind, severity, start, end, title, clients, evidence }) => [
      ...[kind, severity, start, end, title, clients],
      evidence.map(({ line }) => line),
    ]);
  const other = logOf(routine(0), write({ txnMs: 5, agent: 'other/1', url: '/api/v1/nodes/a', audit: 'no-uuid' }));
  fc.assert(
    fc.property(busyLog, (events) => {
      const logs = [other, events.join('')].map((text) => feedOf(text).endForNow());
      const isAboutOne = ({ kind, nodes }) => kind !== 'storage-stall' || nodes.length === 0;
      const alone = analyse(events.join(''));
      fc.pre(alone.incidents.every(isAboutOne) && alone.counts.traces > 0);
      expect(factsOf(reportOf(finish(diagnose(logs))))).toEqual(factsOf(alone));
    }),
    seeded(40),
  );
});
