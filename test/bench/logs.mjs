// The benchmark's logs. They are written once, to the system's folder for temporary files.
import { execFileSync } from 'node:child_process';
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { auditRounds, requestRounds, variedRounds } from './generators.mjs';

export const FOLDER = join(tmpdir(), 'apiserver-log-bench');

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

const logOf = (name, rounds) => (megabytes) =>
  cached(`${name}-${megabytes}.log`, (path) => writePieces(path, megabytes, rounds()));
export const variedLog = logOf('varied', variedRounds);
export const auditLog = logOf('audit', auditRounds);
export const requestLog = logOf('requests', requestRounds);

/** It repeats logs of a real cluster, which are not this project's to ship. */
const SHARED_MAKER = join(import.meta.dirname, '..', '..', '..', 'shared', 'tools', 'make-big-log.py');
export const hasSharedMaker = existsSync(SHARED_MAKER);
export const sharedLog = (kind) => (megabytes) =>
  cached(`shared-${kind}-${megabytes}.log`, (path) =>
    execFileSync('python3', [SHARED_MAKER, String(megabytes), path, kind]),
  );

/** A folder with the log in ten gzipped parts, cut at line ends. */
export function rotated(path) {
  return cached(`rotated-${basename(path, '.log')}`, (folder) => {
    const bytes = readFileSync(path);
    mkdirSync(folder, { recursive: true });
    for (let part = 0, start = 0; part < 10; part++) {
      const end = part === 9 ? bytes.length : bytes.indexOf('\n', Math.floor((bytes.length * (part + 1)) / 10)) + 1;
      const name = `audit-2026-01-05T0${part}-00-00.000.log.gz`;
      writeFileSync(join(folder, name), gzipSync(bytes.subarray(start, end), { level: 1 }));
      start = end;
    }
  });
}

/** With a character beyond Latin-1 for every 150 lines, at the end of the next message or in the next user agent. */
export function withEllipses(path) {
  return cached(`ellipses-${basename(path)}`, (copy) => {
    let owed = 0;
    const mark = (line, at) => {
      owed += Number(at % 150 === 0);
      const marked = /^I(?!.*Trace\[)/.test(line) ? `${line} …` : line.replace(',verb:', '…,verb:');
      return owed > 0 && marked !== line && owed-- ? marked : line;
    };
    writeFileSync(copy, readFileSync(path, 'utf8').split('\n').map(mark).join('\n'));
  });
}

const HEADER = 'I0105 00:00:00.000000       1 trace.go:236] ';
/** A word of its own for each number. A rule would take one with digits for a value that varies. */
const wordOf = (number) => number.toString(36).replace(/\d/g, (digit) => 'ABCDEFGHIJ'[digit]);
/** What costs most for each byte. */
const ODD_SHAPES = {
  'blank lines': () => '\n',
  'one-letter lines': () => 'x\n',
  'headers that never end': () => `${HEADER}Trace[1]: "Get" url:/a\n`,
  'the same on one line': () => `${HEADER}Trace[1]: "Get" url:/a `,
  'steps without a header': (at) => `Trace[${at}]: ---"a" 1ms (00:00:00.000)\n`,
  'one-word panics': (at) => `panic: ${wordOf(at)}\n`,
  'one-word errors': (at) => `E${HEADER.slice(1)}${wordOf(at)}\n`,
  'one-word errors in JSON': (at) => `{"ts":${1_767_571_200_000 + at},"msg":"${wordOf(at)}","err":"y"}\n`,
  'empty JSON objects': () => '{}\n',
};

export function oddLogs(megabytes) {
  return Object.entries(ODD_SHAPES).map(([name, unitOf]) => {
    const pieceOf = (round) =>
      (round === 0 ? `${HEADER}Adding GroupVersion a v1 to ResourceManager\n` : '') +
      Array.from({ length: 5000 }, (_, at) => unitOf(round * 5000 + at)).join('');
    return [name, logOf(name.replaceAll(' ', '-'), () => pieceOf)(megabytes)];
  });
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
      const lines = readFileSync(variedLog(megabytes), 'utf8').trimEnd().split('\n');
      writePieces(path, 1e-6, () => lines.map(wrap).join(''));
    };
    return [name, cached(`${name}-${megabytes}.log`, write)];
  });
}
