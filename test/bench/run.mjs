// npm run bench [-- --quick]: every figure is a ratio to a peer that ran in turn with it. --quick leaves out the
// gigabyte and the editor.
import { statSync } from 'node:fs';
import { requestLog, traceLog, usesSharedLog, wrappedLogs } from './logs.mjs';
import { measureOverview } from './overview.mjs';
import { runBareLoop, runLnav, runReport } from './processes.mjs';
import { measureDocument, measureLongestPauseMs, measureStreamedAppendMs, median } from './server.mjs';

const ROUNDS = 11;
const isQuick = process.argv.includes('--quick');

function print(measure, value, target, unit = '', detail = '') {
  const verdict = value <= target ? 'met' : 'MISSED';
  console.log(
    `${measure.padEnd(52)} ${`${value.toFixed(value < 20 ? 2 : 0)}${unit}`.padStart(9)}  target ${`${target}${unit}`.padEnd(7)} ${verdict.padEnd(7)} ${detail}`,
  );
}

/** The median CPU time of each, over rounds in which all take turns. */
function inTurns(runs, rounds = ROUNDS) {
  const results = Array.from({ length: rounds }, () => runs.map((run) => run()));
  return runs.map(
    (_, at) =>
      results[0][at] && {
        cpuMs: median(results.map((round) => round[at].cpuMs)),
        peakMb: Math.max(...results.map((round) => round[at].peakMb)),
      },
  );
}

const against = (ours, peer) => `${ours.toFixed(0)} ms against ${peer.toFixed(0)} ms`;

console.log(`The trace log is ${usesSharedLog ? 'from make-big-log.py' : 'the example log, repeated'}.`);
for (const [name, logOf] of [
  ['trace log', traceLog],
  ['-v=3 log', requestLog],
]) {
  const path = logOf(100);
  const [report, bare, lnav] = inTurns([() => runReport(path), () => runBareLoop(path), () => runLnav(path)]);
  print(`100 MB ${name}: report / bare loop, CPU`, report.cpuMs / bare.cpuMs, 5, '', against(report.cpuMs, bare.cpuMs));
  if (lnav)
    print(`100 MB ${name}: report / lnav, CPU`, report.cpuMs / lnav.cpuMs, 0.6, '', against(report.cpuMs, lnav.cpuMs));
  else console.log('lnav is not on the PATH, so there is no ratio to it.');
  print(`100 MB ${name}: longest pause of the server`, await measureLongestPauseMs(path), 50, ' ms');
  if (isQuick) continue;
  const gigabyte = logOf(1000);
  const [small, large, peer] = inTurns([() => runReport(path), () => runReport(gigabyte), () => runLnav(gigabyte)], 3);
  if (peer)
    print(`1 GB ${name}: report / lnav, CPU`, large.cpuMs / peer.cpuMs, 0.6, '', against(large.cpuMs, peer.cpuMs));
  print(`1 GB / 100 MB ${name}, CPU`, large.cpuMs / small.cpuMs, 11, '', against(large.cpuMs, small.cpuMs));
  print(`1 GB ${name}: peak memory`, large.peakMb, 250, ' MB');
  print(`1 GB ${name}: longest pause of the server`, await measureLongestPauseMs(gigabyte), 50, ' ms');
  const [toSmallMs, toLargeMs] = [await measureStreamedAppendMs(path), await measureStreamedAppendMs(gigabyte)];
  if (toSmallMs !== undefined)
    print(`Append to 1 GB / 100 MB ${name}, CPU`, toLargeMs / toSmallMs, 2, '', against(toLargeMs, toSmallMs));
}

const paths = [['plain', traceLog(100)], ...wrappedLogs(100)];
const msPerByte = inTurns(
  paths.map(
    ([, path]) =>
      () =>
        runReport(path),
  ),
  3,
).map(({ cpuMs }, at) => cpuMs / statSync(paths[at][1]).size);
for (let at = 1; at < paths.length; at++) {
  const [name, path] = paths[at];
  print(`${name} / plain, CPU per byte`, msPerByte[at] / msPerByte[0], 2);
  print(`${name}: longest pause of the server`, await measureLongestPauseMs(path), 50, ' ms');
}

const { firstMs, hoverMs, appendMs } = await measureDocument(traceLog(40));
print('Open 40 MB log: hover / first analysis', (100 * hoverMs) / firstMs, 1, '%', against(hoverMs, firstMs));
print(
  'Open 40 MB log: append and hover / first analysis',
  (100 * appendMs) / firstMs,
  10,
  '%',
  against(appendMs, firstMs),
);

const overview = isQuick ? undefined : await measureOverview(traceLog(100));
if (overview) {
  print('Overview of 100 MB: first draw', overview.firstDrawMs, 500, ' ms');
  print('Overview of 100 MB: zoom', overview.zoomMs, 100, ' ms');
  print('Overview of 100 MB: largest message', overview.largestMessageBytes / 1000, 1000, ' kB');
} else if (!isQuick) console.log('There is no editor here, so the overview was not measured.');
