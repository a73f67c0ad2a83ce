// The benchmark's logs. They are written once, to the system's folder for temporary files.
import { execFileSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const ROOT = join(import.meta.dirname, '..', '..');
const GENERATOR = join(ROOT, '..', 'shared', 'tools', 'make-big-log.py');
export const FOLDER = join(tmpdir(), 'apiserver-log-bench');
export const usesSharedLog = existsSync(GENERATOR);

function cached(name, write) {
  const path = join(FOLDER, name);
  if (!existsSync(path)) {
    mkdirSync(FOLDER, { recursive: true });
    write(`${path}.part`);
    renameSync(`${path}.part`, path);
  }
  return path;
}

function writePieces(path, megabytes, pieceOf) {
  const descriptor = openSync(path, 'w');
  for (let bytes = 0, round = 0; bytes < megabytes * 1e6; round++) bytes += writeSync(descriptor, pieceOf(round));
  closeSync(descriptor);
}

/** A recording from 10 o'clock on 25 December, moved on by so many hours, without the line that would be a restart. */
function recordingAt(text, hours) {
  const time = new Date(Date.UTC(2026, 0, 1, hours));
  const [, day, month, year, clock] = time.toUTCString().split(' ');
  const hour = clock.slice(0, 2);
  return text
    .replace(/^.*\] Version: .*\n/m, '')
    .replace(/^([IWE])1225 10/gm, `$1${time.toISOString().slice(5, 7)}${day} ${hour}`)
    .replaceAll('(25-Dec-2026 10', `(${day}-${month}-${year} ${hour}`)
    .replaceAll('ms (10:', `ms (${hour}:`);
}

/** Dense with traces: about 1,200 a megabyte. */
export function traceLog(megabytes) {
  if (usesSharedLog)
    return cached(`traces-${megabytes}.log`, (path) => execFileSync('python3', [GENERATOR, String(megabytes), path]));
  const text = readFileSync(join(ROOT, 'docs', 'example', 'kube-apiserver.log'), 'utf8');
  return cached(`example-${megabytes}.log`, (path) =>
    writePieces(path, megabytes, (round) => recordingAt(text, round)),
  );
}

/** As at -v=3: fifty requests a second, and a trace every 100 seconds. */
export function requestLog(megabytes) {
  const second = (round) => {
    const iso = new Date(Date.UTC(2026, 0, 1, 0, 0, round)).toISOString();
    const header = (at, caller) =>
      `I${iso.slice(5, 7)}${iso.slice(8, 10)} ${iso.slice(11, 19)}.${String(at * 19_997).padStart(6, '0')}       1 ${caller}] `;
    const auditId = (at) => `${(round * 50 + at).toString(16).padStart(8, '0')}-1b2c-4d3e-8f40-5a6b7c8d9e0f`;
    const url = (at) => `/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/node-${(round * 7 + at) % 500}`;
    const agent = 'kubelet/v1.29.4 (linux/amd64) kubernetes/55019c8';
    const lines = Array.from(
      { length: 50 },
      (_, at) =>
        `${header(at, 'httplog.go:132')}"HTTP" verb="PUT" URI="${url(at)}?timeout=10s" latency="4.${at}1ms" userAgent="${agent}" audit-ID="${auditId(at)}" ` +
        `srcIP="10.0.3.${at}:45912" apf_pl="node-high" apf_fs="system-node-high" apf_iseats=1 apf_fseats=0 apf_additionalLatency="0s" apf_execution_time="746.638µs" resp=200\n`,
    );
    if (round % 100 > 0) return lines.join('');
    const [, day, month, year, clock] = new Date(iso).toUTCString().split(' ');
    return `${lines.join('')}${header(49, 'trace.go:236')}Trace[${round}]: "Get" accept:*/*,audit-id:${auditId(0)},client:10.0.3.1,protocol:HTTP/2.0,resource:leases,scope:resource,url:${url(0)},user-agent:${agent},verb:GET (${day}-${month}-${year} ${clock}.001) (total time: 900ms):
Trace[${round}]: ---"About to write a response" 899ms (${clock}.900)
Trace[${round}]: [900.5ms] [900.5ms] END\n`;
  };
  return cached(`requests-${megabytes}.log`, (path) => writePieces(path, megabytes, second));
}

const STAMP = '2026-07-03T00:00:00.000000000Z';
const WRAPPERS = {
  flattened: (line) => `${line.replace(/\s+/g, ' ')} `,
  CRI: (line) => `${STAMP} stderr F ${line}\n`,
  JSON: (line) => `${JSON.stringify({ log: `${line}\n`, stream: 'stderr', time: STAMP })}\n`,
};

export function wrappedLogs(megabytes) {
  return Object.entries(WRAPPERS).map(([name, wrap]) => {
    const write = (path) => {
      const lines = readFileSync(traceLog(megabytes), 'utf8').trimEnd().split('\n');
      writePieces(path, 1e-6, () => lines.map(wrap).join(''));
    };
    return [name, cached(`${name}-${usesSharedLog ? 'traces' : 'example'}-${megabytes}.log`, write)];
  });
}
