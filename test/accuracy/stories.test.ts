// Whole logs and bundles, against the expected.json beside them.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hasSharedLogs, SHARED_LOGS } from '../support/analyse';
import { commandInFolder } from '../support/cli';
import { casesIn } from './verdicts.mjs';

const { report, run } = commandInFolder();

describe.skipIf(!hasSharedLogs).each(['field', 'clusters'])('the logs of %s', (set) => {
  it.each(hasSharedLogs ? casesIn(join(SHARED_LOGS, set)) : [{ name: 'all' }])('tells $name', ({ path, judge }) => {
    const [told] = report([path]).files;
    expect(judge(told)).toEqual([]);
    expect(told.headline).not.toMatch(/\b[\da-f]{16}\b.*refuse|and \d+ more|goroutine|NaN|undefined/);
    if (told.episodes.length > 3) expect(run(['report', path, '--format=markdown']).stdout.length).toBeLessThan(4000);
  });
});
