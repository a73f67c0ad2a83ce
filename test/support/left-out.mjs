// Vitest's global set-up. A smaller set of logs makes fewer tests and no skipped ones, so the run says what it left out.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export function teardown() {
  if (existsSync(join(import.meta.dirname, '..', '..', '..', 'shared', 'logs'))) return;
  console.log(
    [
      'Left out, as their logs are not part of this repository and ../shared/logs is missing:',
      '- the facts of the five sample logs (test/analysis/samples.test.ts)',
      '- the verdicts on public logs and on recorded clusters (test/accuracy/stories.test.ts)',
      '- every test of recordings on the 14 that are not in test/logs/recorded',
      '- the redaction of the samples and the reports (test/redaction/real-logs.test.ts)',
    ].join('\n'),
  );
}
