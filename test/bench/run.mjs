// npm run bench [-- --quick] [-- --against OTHER/dist/cli.js]: every figure is a ratio to a peer that ran in turn with it.
// --quick leaves out the gigabytes and the editor. --against also races another build of the command.
import { statSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { auditLog, oddLogs, requestLog, rotatedAuditLog, variedLog, wrappedLogs } from './logs.mjs';
import { measureOverview } from './overview.mjs';
import { runBareLoop, runDuckDb, runLnav, runReport } from './processes.mjs';
import { measureDocument, measureLongestPauseMs, measureStreamedAppendMs, median } from './server.mjs';

const { quick, against } = parseArgs({ options: { quick: { type: 'boolean' }, against: { type: 'string' } } }).values;

function print(measure, value, target, unit = '', detail = '') {
  const goal =
    target === undefined ? '' : `target ${`${target}${unit}`.padEnd(7)} ${value <= target ? 'met' : 'MISSED'}`;
  console.log(
    `${measure.padEnd(60)} ${`${value < 0.01 ? value.toPrecision(1) : value.toFixed(value < 20 ? 2 : 0)}${unit}`.padStart(9)}  ${goal.padEnd(22)} ${detail}`,
  );
}

function printRatio(measure, ours, peer, target, unit = 'ms') {
  if (peer === undefined) console.log(`${measure}: that program is not on the PATH.`);
  else print(measure, ours / peer, target, '', `${ours.toFixed(0)} ${unit} against ${peer.toFixed(0)} ${unit}`);
}

/** The medians of each, over rounds in which all take turns. */
function inTurns(rounds, ...runs) {
  const results = Array.from({ length: rounds }, () => runs.map((run) => run()));
  return results[0].map((first, at) =>
    Object.fromEntries(Object.keys(first ?? {}).map((key) => [key, median(results.map((round) => round[at][key]))])),
  );
}

async function measureLog(megabytes, rounds) {
  const [size, path] = [megabytes < 1000 ? `${megabytes} MB` : '1 GB', variedLog(megabytes)];
  const isSmall = megabytes < 1000;
  const [text, json, lnav, bare, other] = inTurns(
    rounds,
    () => runReport(path),
    () => isSmall && runReport(path, 'json'),
    () => runLnav(path),
    () => isSmall && runBareLoop(path),
    () => against && runReport(path, 'text', against),
  );
  printRatio(`Varied log, ${size}: report / lnav, CPU`, text.cpuMs, lnav.cpuMs, isSmall ? 0.7 : 0.45);
  if (isSmall) {
    printRatio(`Varied log, ${size}: JSON report / lnav, CPU`, json.cpuMs, lnav.cpuMs, 1);
    printRatio(`Varied log, ${size}: report / bare loop, CPU`, text.cpuMs, bare.cpuMs, 5);
  } else print(`Varied log, ${size}: peak memory`, text.peakMb, 250, ' MB');
  if (against) {
    printRatio(`Varied log, ${size}: report / the other build, CPU`, text.cpuMs, other.cpuMs, 1.1);
    printRatio(`Varied log, ${size}: report / the other build, memory`, text.peakMb, other.peakMb, 1.1, 'MB');
  }
  print(`Varied log, ${size}: longest pause of the server`, await measureLongestPauseMs(path), 50, ' ms');
}

function measureAuditLog(megabytes, rounds) {
  const [path, folder] = [auditLog(megabytes), rotatedAuditLog(megabytes)];
  const [report, duckDb, rotated] = inTurns(
    rounds,
    () => runReport(path),
    () => runDuckDb(path),
    () => runReport(folder),
  );
  printRatio(`Audit log, ${megabytes} MB: report / DuckDB, CPU`, report.cpuMs, duckDb.cpuMs, 2.5);
  print(`Audit log, ${megabytes} MB: peak memory`, report.peakMb, 250, ' MB');
  printRatio('The same in ten gzipped files: wall time / CPU', rotated.wallMs, rotated.cpuMs, 0.65);
}

/** Less the start of the command, which a small log would otherwise mostly measure. */
function measurePerByte(logs, target, rounds) {
  const paths = [variedLog(0.1), variedLog(100), ...logs.map(([, path]) => path)];
  const [start, ...results] = inTurns(rounds, ...paths.map((path) => () => runReport(path)));
  const [plain, ...others] = results.map(({ cpuMs }, at) => (cpuMs - start.cpuMs) / statSync(paths[at + 1]).size);
  logs.forEach(([name], at) => print(`${name} / varied log, CPU per byte`, others[at] / plain, target));
}

await measureLog(100, 5);
const [requests, lnav] = inTurns(
  3,
  () => runReport(requestLog(100)),
  () => runLnav(requestLog(100)),
);
printRatio('-v=3 log, 100 MB: report / lnav, CPU', requests.cpuMs, lnav.cpuMs, 0.6);
measurePerByte(wrappedLogs(100), 2, 3);
measurePerByte(oddLogs(10), 10, 3);

const { firstMs, hoverMs, appendMs } = await measureDocument(variedLog(40));
printRatio('Open 40 MB log: hover / first analysis', hoverMs, firstMs, 0.01);
printRatio('Open 40 MB log: append and hover / first analysis', appendMs, firstMs, 0.15);

measureAuditLog(quick ? 100 : 1000, 3);
if (!quick) {
  await measureLog(1000, 3);
  const appendedMs = await measureStreamedAppendMs(variedLog(100));
  if (appendedMs !== undefined)
    print('Append to a streamed 100 MB, CPU up to its diagnostics', appendedMs, undefined, ' ms');
  const overview = await measureOverview(variedLog(100));
  if (overview) {
    const { firstDrawMs, emptyMs } = overview;
    const detail = `${firstDrawMs.toFixed(0)} ms against ${emptyMs.toFixed(0)} ms`;
    print("Overview of 100 MB: first draw, beyond an empty webview's", firstDrawMs - emptyMs, 500, ' ms', detail);
    print('Overview of 100 MB: zoom', overview.zoomMs, 100, ' ms');
    print('Overview of 100 MB: largest message', overview.largestMessageBytes / 1000, 1000, ' kB');
  } else console.log('There is no editor here, so the overview was not measured.');
}
