// The forms of etcd's log that are plain text. Its JSON is read like any other, and told by `zap.ts`.
import type { Level } from '../../model/record';
import { isApiserverCaller, isEtcdCaller } from './zap';

export interface EtcdHeader {
  /** Where it starts on the line. What stands before is a collector's prefix. */
  start: number;
  messageStart: number;
  level: Level;
  /** As ISO 8601, with a zone where the log has one. */
  time: string;
  /** capnslog's package, or zap's `folder/file.go:line`. */
  caller: string;
  /** False for the apiserver's record, where a program that embeds it leads klog into zap, as vcluster does. */
  isEtcds: boolean;
}

const CAPNSLOG_PACKAGES =
  'etcdmain|etcdserver|embed|raft|rafthttp|wal|snap|mvcc|lease|auth|compactor|alarm|store|v2store|discovery|pkg';
/** A terminal or a paste turns tabs into spaces. */
const GAP = String.raw`(?:\t| {1,8})`;
const TIME_OF_DAY = String.raw`\d\d:\d\d:\d\d`;

/** The default up to 3.4. Rook and other programs use the library too, so the package must be one of etcd's. */
const CAPNSLOG = new RegExp(
  String.raw`(?<time>\d{4}-\d\d-\d\d ${TIME_OF_DAY}\.\d{6}) (?<level>[CEWNIDT]) \| (?<caller>(?:${CAPNSLOG_PACKAGES})(?:/[\w/]{1,40})?): `,
);
/** Beside capnslog, 3.4 leaves raft and gRPC their own loggers. */
const RAFT = new RegExp(String.raw`(?<caller>raft) ?(?<time>\d{4}/\d\d/\d\d ${TIME_OF_DAY}) (?<level>[A-Z]{4,5}): `);
const GRPC = new RegExp(
  String.raw`(?<level>WARNING|INFO|ERROR): (?<time>\d{4}/\d\d/\d\d ${TIME_OF_DAY}) (?=(?<caller>grpc|transport): )`,
);
/** From 3.5 gRPC's has Go's standard header. */
const GRPC_CORE = new RegExp(
  String.raw`(?<time>\d{4}/\d\d/\d\d ${TIME_OF_DAY}) (?<level>WARNING|INFO|ERROR): (?=\[(?<caller>core|transport)\] .{0,40}(?:Server|transport))`,
);
const ZAP_LEVELS = 'debug|info|warn|error|d?panic|fatal';
/** `--log-format=console`. The logger's name, if it has one, stands before the caller. */
const CONSOLE = new RegExp(
  String.raw`(?<time>\d{4}-\d\d-\d\d[T ]${TIME_OF_DAY}(?:\.\d{3,9})?(?:Z|[+-]\d\d:?\d\d)?)${GAP}(?<level>${ZAP_LEVELS}|${ZAP_LEVELS.toUpperCase()})${GAP}` +
    String.raw`(?:(?<logger>[\w.-]{1,40})${GAP})?(?<caller>[\w@.+-]{1,60}/\w{1,60}\.go:\d{1,6})${GAP}`,
);

/** What 3.4 prints before it has a logger. */
const FIRST_LINE = /(?=\[WARNING\] Deprecated '--logger=capnslog')/;

/** Go's flag package prints this for any program, so the flag must be one of etcd's. It is all that the process prints. */
const UNKNOWN_FLAG =
  /(?=(?<level>f)lag provided but not defined: -+(?:experimental-|enable-v2|proxy|(?:peer-)?ca-file|log-output|log-package|listen-(?:client|peer)|initial-|auto-compaction|quota-backend))/;

/** No prefix is longer, and a header that stands further in is only quoted. */
const MAX_HEADER_END = 600;
/** Far quicker to fail than the headers are, and most lines that get here are none of etcd's. */
const HINT = / \| |\.go:\d+\s|\d{4}\/\d\d|capnslog|not defined: -/;
const LEVELS: Record<string, Level> = { W: 'W', E: 'E', C: 'F', F: 'F', P: 'F' };
const TEXT_HEADERS = [CAPNSLOG, RAFT, GRPC, GRPC_CORE];

export function findEtcdHeader(line: string): EtcdHeader | undefined {
  const text = line.slice(0, MAX_HEADER_END);
  if (!HINT.test(text)) return undefined;
  const [match] = [CONSOLE, ...TEXT_HEADERS, FIRST_LINE, UNKNOWN_FLAG]
    .flatMap((header) => [header.exec(text)].filter((found) => found !== null))
    .sort((a, b) => a.index - b.index);
  if (!match) return undefined;
  const { time = '', level = 'I', caller = 'etcdmain', logger } = match.groups ?? {};
  const isEtcds = !caller.includes('.go:') || logger === 'raft' || isEtcdCaller(caller);
  if (!isEtcds && !isApiserverCaller(caller)) return undefined;
  return {
    start: match.index,
    messageStart: match.index + match[0].length,
    level: LEVELS[level[0].toUpperCase()] ?? 'I',
    time: time.replaceAll('/', '-'),
    caller,
    isEtcds,
  };
}

const NEXT_HEADER = new RegExp(
  `(?<= )(?:${[CONSOLE, ...TEXT_HEADERS].map(({ source }) => source.replace(/\(\?<\w+>/g, '(?:')).join('|')})`,
  'g',
);

/** Where the next record starts on a line whose breaks were lost, or -1. */
export function findNextHeader(line: string, from: number): number {
  NEXT_HEADER.lastIndex = from;
  return NEXT_HEADER.exec(line)?.index ?? -1;
}
