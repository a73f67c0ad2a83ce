// npm run accuracy [-- FOLDER]: scores every FOLDER/*/apiserver.log against the truth.json beside it.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { misses, score, total } from './score.mjs';

const root = join(import.meta.dirname, '..', '..');
const folder = process.argv[2]
  ? resolve(process.env.INIT_CWD ?? '.', process.argv[2])
  : [join(root, '..', 'shared', 'logs', 'recorded'), join(root, 'test', 'logs', 'recorded')].find(existsSync);

const scores = readdirSync(folder)
  .filter((name) => existsSync(join(folder, name, 'truth.json')))
  .map((name) => {
    const output = execFileSync(process.execPath, [
      join(root, 'dist', 'cli.js'),
      'report',
      join(folder, name, 'apiserver.log'),
      '--format',
      'json',
    ]);
    return score(JSON.parse(output).files[0], JSON.parse(readFileSync(join(folder, name, 'truth.json'), 'utf8')));
  });
if (scores.length === 0) throw new Error(`${folder} holds no folder with a truth.json.`);

const totals = total(scores);
console.log(`${scores.length} logs
Stalls found, in logs with traces     ${totals.foundStalls} of ${totals.stalls}
Median overlap (intersection/union)   ${totals.medianOverlap?.toFixed(2) ?? '-'}
Stalls found, in logs without traces  ${totals.untracedFound} of ${totals.untracedStalls}
Stalls invented                       ${totals.inventedStalls}
Failing webhooks named, right cause   ${totals.namedWebhooks} of ${totals.failingWebhooks}
Outages invented                      ${totals.inventedOutages}
Restarts missed or invented           ${totals.wrongRestarts}
Warnings or errors on healthy runs    ${totals.alarmsWhenHealthy}`);
for (const target of misses(totals)) console.log(`Missed: ${target}`);
process.exitCode = misses(totals).length > 0 ? 1 : 0;
