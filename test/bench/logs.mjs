// The benchmark's logs. They are written once, to the system's folder for temporary files.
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
import { join } from 'node:path';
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

/** A folder with the audit log in ten gzipped parts. */
export function rotatedAuditLog(megabytes) {
  return cached(`rotated-${megabytes}`, (folder) => {
    const next = auditRounds();
    mkdirSync(folder, { recursive: true });
    for (let part = 0, second = 0; part < 10; part++) {
      const texts = [];
      for (let bytes = 0; bytes < megabytes * 1e5; bytes += texts.at(-1).length) texts.push(next(second++));
      writeFileSync(join(folder, `audit-2026-01-05T0${part}-00-00.000.log.gz`), gzipSync(texts.join(''), { level: 1 }));
    }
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
