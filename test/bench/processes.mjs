// CPU time and peak memory of whole processes, with all their threads.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import which from 'which';
import { FOLDER } from './logs.mjs';

const CLI = join(import.meta.dirname, '..', '..', 'dist', 'cli.js');
const LNAV_QUERY = String.raw`;SELECT log_line, CAST(regexp_match('total time: (\d+)ms',log_body) AS INT) ms FROM glog_log WHERE src_file='trace.go' ORDER BY ms DESC LIMIT 10`;

const DUCKDB_QUERY = (path) =>
  `SELECT "user".username, sum(epoch_ms(stageTimestamp::TIMESTAMP) - epoch_ms(requestReceivedTimestamp::TIMESTAMP)) ms FROM read_ndjson('${path}') GROUP BY 1 ORDER BY 2 DESC LIMIT 10`;

function runNode(script, ...args) {
  const startMs = performance.now();
  const run = spawnSync(process.execPath, ['--require', join(import.meta.dirname, 'usage.cjs'), script, ...args], {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    // With this set, Node spends 0.1 s on certificates before it runs any script.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
  });
  if (run.status !== 0)
    throw new Error(`${script} ${args.join(' ')} ended with ${run.status ?? run.signal}: ${run.stderr}`);
  const usage = JSON.parse(run.output[3]);
  return {
    cpuMs: (usage.userCPUTime + usage.systemCPUTime) / 1000,
    peakMb: usage.maxRSS / 1000,
    wallMs: performance.now() - startMs,
  };
}

export const runReport = (path, flags = [], cli = CLI) => runNode(cli, 'report', ...flags, path);
export const runLnav = (path) => runPeer('lnav', '-n', '-c', LNAV_QUERY, path);
export const runDuckDb = (path) => runPeer('duckdb', '-c', DUCKDB_QUERY(path));

/** Undefined where the program is not on the PATH. */
function runPeer(name, ...args) {
  const program = which.sync(name, { nothrow: true });
  if (!program) return undefined;
  // The second line of `times` is the user and system time of the shell's children, which bash gives to the millisecond.
  const output = execFileSync('bash', ['-c', '"$@" >/dev/null && times', 'bash', program, ...args], {
    encoding: 'utf8',
    env: { ...process.env, HOME: FOLDER, LC_ALL: 'C.UTF-8' },
  });
  const times = [...output.split('\n')[1].matchAll(/(\d+)m([\d.]+)s/g)];
  return { cpuMs: times.reduce((sum, [, minutes, seconds]) => sum + (minutes * 60 + Number(seconds)) * 1000, 0) };
}
