// npm run bench [-- PART...] [--quick] [--against OTHER/dist/cli.js]: every figure is a ratio to a peer that ran in turn with it.
// The parts are the keys of PARTS below. --quick leaves out the gigabytes. --against also races another build of the command.
import { statSync } from 'node:fs';
import { parseArgs } from 'node:util';
import {
  auditLog,
  hasSharedMaker,
  oddLogs,
  requestLog,
  rotated,
  sharedLog,
  variedLog,
  withEllipses,
  wrappedLogs,
} from './logs.mjs';
import { measureOverview } from './overview.mjs';
import { runDuckDb, runLnav, runReport } from './processes.mjs';
import { measureDocument, measureLongestPauseMs, measureStreamedAppendMs, median } from './server.mjs';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' }, against: { type: 'string' } },
  allowPositionals: true,
});
const { quick, against } = values;

/** The targets are set for the first. The recorded log has more faults to the megabyte. */
const TRACE_LOGS = [
  ...(hasSharedMaker ? [{ name: 'Field log', logOf: sharedLog('varied'), hasTargets: true }] : []),
  { name: 'Recorded log', logOf: variedLog, hasTargets: false },
];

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

function printAgainst(name, ours, other) {
  if (!against) return;
  printRatio(`${name} / the other build, CPU`, ours.cpuMs, other.cpuMs, 1);
  printRatio(`${name} / the other build, memory`, ours.peakMb, other.peakMb, 1, 'MB');
}

/** Prints the text report against a peer, and returns its figures. */
function race(name, path, rounds, runPeer, peerName, target) {
  const [ours, peer, other] = inTurns(
    rounds,
    () => runReport(path),
    () => runPeer(path),
    () => against && runReport(path, [], against),
  );
  printRatio(`${name}: report / ${peerName}, CPU`, ours.cpuMs, peer.cpuMs, target);
  printAgainst(`${name}: report`, ours, other);
  return ours;
}

function measureSmall() {
  for (const { name, logOf } of TRACE_LOGS) race(`${name}, 100 kB`, logOf(0.1), 15, runLnav, 'lnav');
}

function measureMedium() {
  for (const { name, logOf, hasTargets } of TRACE_LOGS) {
    const path = logOf(100);
    const [text, json, wide, redacted, lnav, other] = inTurns(
      hasTargets ? 5 : 3,
      () => runReport(path),
      () => runReport(path, ['--format=json']),
      () => runReport(withEllipses(path)),
      () => runReport(path, ['--redact']),
      () => runLnav(path),
      () => against && runReport(path, [], against),
    );
    const goal = (target) => (hasTargets ? target : undefined);
    printRatio(`${name}, 100 MB: report / lnav, CPU`, text.cpuMs, lnav.cpuMs, goal(1.1));
    printRatio(`${name}, 100 MB: JSON report / lnav, CPU`, json.cpuMs, lnav.cpuMs, goal(1.4));
    printRatio(`${name}, 100 MB: with "…" on every 150th line / plain, CPU`, wide.cpuMs, text.cpuMs, goal(1.2));
    printRatio(`${name}, 100 MB: --redact / plain, CPU`, redacted.cpuMs, text.cpuMs, goal(5));
    printAgainst(`${name}, 100 MB: report`, text, other);
  }
  race('-v=3 log, 100 MB', requestLog(100), 3, runLnav, 'lnav');
}

function measureLarge() {
  for (const { name, logOf, hasTargets } of quick ? [] : TRACE_LOGS) {
    const { peakMb } = race(
      `${name}, 1 GB`,
      logOf(1000),
      hasTargets ? 3 : 1,
      runLnav,
      'lnav',
      hasTargets ? 0.8 : undefined,
    );
    print(`${name}, 1 GB: peak memory`, peakMb, hasTargets ? 250 : undefined, ' MB');
  }
}

function measureAudit() {
  const megabytes = quick ? 100 : 1000;
  const [name, path] = [`Audit log, ${megabytes} MB`, (hasSharedMaker ? sharedLog('audit') : auditLog)(megabytes)];
  print(`${name}: peak memory`, race(name, path, 3, runDuckDb, 'DuckDB', 3).peakMb, 250, ' MB');
  const folder = rotated(path);
  const [{ wallMs, cpuMs }] = inTurns(3, () => runReport(folder));
  printRatio('The same in ten gzipped files: wall time / CPU', wallMs, cpuMs, 0.65);
}

/** Less the start of the command, which a small log would otherwise mostly measure. */
function measurePerByte(logs, target, rounds) {
  const paths = [variedLog(0.1), variedLog(100), ...logs.map(([, path]) => path)];
  const [start, ...results] = inTurns(rounds, ...paths.map((path) => () => runReport(path)));
  const [plain, ...others] = results.map(({ cpuMs }, at) => (cpuMs - start.cpuMs) / statSync(paths[at + 1]).size);
  logs.forEach(([name], at) => print(`${name} / recorded log, CPU per byte`, others[at] / plain, target));
}

function measureShapes() {
  measurePerByte(wrappedLogs(100), 2, 3);
  measurePerByte(oddLogs(10), 10, 3);
}

async function measureServer() {
  for (const { name, logOf } of TRACE_LOGS)
    for (const megabytes of quick ? [100] : [100, 1000])
      print(
        `${name}, ${megabytes} MB: longest wait for the server`,
        await measureLongestPauseMs(logOf(megabytes)),
        50,
        ' ms',
      );
  const { firstMs, hoverMs, appendMs } = await measureDocument(variedLog(40));
  printRatio('Open 40 MB log: hover / first analysis', hoverMs, firstMs, 0.01);
  printRatio('Open 40 MB log: append and hover / first analysis', appendMs, firstMs, 0.15);
  const appendedMs = await measureStreamedAppendMs(variedLog(100));
  if (appendedMs !== undefined)
    print('Append to a streamed 100 MB, CPU up to its diagnostics', appendedMs, undefined, ' ms');
}

async function measurePanel() {
  const overview = await measureOverview(variedLog(100));
  if (overview) {
    const { firstDrawMs, emptyMs } = overview;
    const detail = `${firstDrawMs.toFixed(0)} ms against ${emptyMs.toFixed(0)} ms`;
    print("Overview of 100 MB: first draw, beyond an empty webview's", firstDrawMs - emptyMs, 500, ' ms', detail);
    print('Overview of 100 MB: zoom', overview.zoomMs, 100, ' ms');
    print('Overview of 100 MB: largest message', overview.largestMessageBytes / 1000, 1000, ' kB');
  } else console.log('There is no editor here, so the overview was not measured.');
}

const PARTS = {
  small: measureSmall,
  medium: measureMedium,
  large: measureLarge,
  audit: measureAudit,
  server: measureServer,
  shapes: measureShapes,
  overview: measurePanel,
};
if (!positionals.every((part) => part in PARTS)) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[part]();
