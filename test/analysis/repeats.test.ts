import { expect, test } from 'vitest';
import { MAX_REPEAT_DISTANCE } from '../../server/src/index/requests/repeats';
import { event, jsonLines } from '../support/audit';
import { commandInFolder } from '../support/cli';
import { readRequests } from '../support/requests';

const { file, report } = commandInFolder();
const eventsOf = (length) => Array.from({ length }, (_, at) => event({ id: at + 1, at: at * 10, ms: 4 }));

test('exports that overlap in one file count once', () => {
  const events = eventsOf(8000);
  expect(readRequests(jsonLines([...events.slice(0, 7000), ...events.slice(500)])).counted).toBe(8000);
});

test('repeats that are too far apart for that get a notice', () => {
  const events = eventsOf(MAX_REPEAT_DISTANCE + 100);
  const codesOf = (all) => report([file('audit.log', jsonLines(all))]).files[0].notices.map(({ code }) => code);
  expect(codesOf(events)).not.toContain('events-repeated');
  expect(codesOf([...events, ...events.slice(0, 3000)])).toContain('events-repeated');
});
