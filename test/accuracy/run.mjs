// npm run accuracy [-- FOLDER]: scores the report of every log in FOLDER against what is known to have happened.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { scoreCase, truthOf } from './cases.mjs';
import { misses, score, total } from './score.mjs';
import { casesIn } from './verdicts.mjs';

const root = join(import.meta.dirname, '..', '..');
const logs = [join(root, '..', 'shared', 'logs'), join(root, 'test', 'logs')].find(existsSync);
const folders = process.argv[2]
  ? [resolve(process.env.INIT_CWD ?? '.', process.argv[2])]
  : ['field', 'clusters', 'excerpts', 'recorded', 'failures', 'reports', 'cases']
      .map((set) => join(logs, set))
      .filter(existsSync);

/** Undefined if the log was refused. */
function reportOf(path) {
  const command = [join(root, 'dist', 'cli.js'), 'report', path, '--format', 'json'];
  const { status, stdout } = spawnSync(process.execPath, command, { encoding: 'utf8', maxBuffer: Infinity });
  return status === 0 ? JSON.parse(stdout).files[0] : undefined;
}

function scoreVerdicts(folder, cases) {
  const wrong = cases.flatMap(({ name, path, judge }) => {
    const report = reportOf(path);
    const faults = report ? judge(report) : ['it was refused'];
    return faults.length === 0 ? [] : `${name}: ${faults.join('; ')}`;
  });
  console.log(
    `${`Right verdicts, of ${basename(folder)}`.padEnd(37)} ${cases.length - wrong.length} of ${cases.length}`,
  );
  return wrong;
}

function scoreInjections(folder) {
  const scores = readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, 'truth.json')))
    .map((name) =>
      score(
        reportOf(join(folder, name, 'apiserver.log')),
        JSON.parse(readFileSync(join(folder, name, 'truth.json'), 'utf8')),
      ),
    );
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
  return misses(totals);
}

function scoreControlPlanes(folder, names) {
  const scores = names.map((name) => ({
    name,
    ...scoreCase(reportOf(join(folder, name)), truthOf(join(folder, name))),
  }));
  const due = scores.reduce((sum, one) => sum + one.due, 0);
  const [lost, invented] = ['missed', 'invented'].map((key) =>
    scores.flatMap((one) => one[key].map((what) => `${one.name}: ${key} ${what}`)),
  );
  console.log(`Faults found, with cause and culprit  ${due - lost.length} of ${due}
Faults invented                       ${invented.length}`);
  return [...(lost.length > 0.1 * due ? lost : []), ...invented];
}

const missed = folders.flatMap((folder) => {
  const controlPlanes = readdirSync(folder).filter((name) => existsSync(join(folder, name, 'cp-1')));
  const isDescribed = existsSync(join(folder, 'expected.json'));
  if (controlPlanes.length > 0 && !isDescribed) return scoreControlPlanes(folder, controlPlanes);
  const cases = casesIn(folder);
  return cases.length > 0 ? scoreVerdicts(folder, cases) : scoreInjections(folder);
});
if (!process.argv[2])
  console.log(
    'The rules were written with all of these at hand. `field` is public logs, and the rest our own.\n' +
      'docs/performance.md has the score on public logs that the rules had not seen.',
  );
for (const target of missed) console.log(`Missed: ${target}`);
process.exitCode = missed.length > 0 ? 1 : 0;
