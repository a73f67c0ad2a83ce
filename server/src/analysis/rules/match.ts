import { readGoDurationMs } from '../../model/duration';
import { type Level, type LogRecord, messageOf } from '../../model/record';
import { type Span, spanOf } from '../../model/source';
import { isRoutine, VERBOSE_START } from '../routine';
import { HARMLESS_RULES } from './harmless';
import { MARKER_RULES } from './markers';
import { REQUEST_RULES } from './requests';
import type { Rule } from './rule';
import { SERVER_RULES, UNKNOWN_RULE } from './server';
import { STORAGE_RULES } from './storage';

/** In the order in which they are tried. A panic or a fatal error can quote a storage error, and outranks it. */
export const RULES: readonly Rule[] = [
  ...MARKER_RULES,
  ...REQUEST_RULES,
  ...HARMLESS_RULES,
  ...SERVER_RULES.filter((rule) => rule.severity === 'error'),
  ...STORAGE_RULES,
  ...SERVER_RULES.filter((rule) => rule.severity !== 'error'),
  UNKNOWN_RULE,
];

export function ruleIdOf(code: string): number {
  const id = RULES.findIndex((rule) => rule.code === code);
  if (id < 0) throw new Error(`No rule has the code ${code}.`);
  return id;
}

export interface RuleMatch {
  rule: Rule;
  ruleId: number;
  /** The words that the pattern matched. */
  words: string;
  subject: string;
  detail: string;
  durationMs: number;
}

/** What decides is near the start. Stack dumps and quoted bodies go on for much longer. */
const MAX_MATCHED_CHARS = 2000;
const INFO_START = new RegExp(RULES.flatMap((rule) => rule.infoStart?.source ?? []).join('|'), 'y');
/** Room for the longest name that a webhook can have. */
const MAX_UNDERLINED_CHARS = 320;
const REQUEST_LOG = '"HTTP" ';
const UNHANDLED = /^"Unhandled Error" err=(?:"((?:[^"\\]|\\.)*)|<\s*)/;

const REMARKABLE_INFO = new RegExp(`${INFO_START.source}|${VERBOSE_START}`, 'y');
const REQUEST_LOG_START = new RegExp(REQUEST_LOG, 'y');
const SERVED_REQUEST_END = /(?<= resp=(?!429)\d\d\d\r?)/y;
const COMMON_WARNING = /Skipping API [^ \n]+ because it has no resources/y;

/** One test that settles most records: no rule wants the message, and it does not tell that the log is a verbose one. */
export function isUnremarkable(
  level: Level | undefined,
  text: string,
  start: number,
  end: number,
  isVerbose: boolean,
): boolean {
  if (level !== 'I') return level === 'W' && matchesAt(COMMON_WARNING, text, start);
  if (isVerbose && matchesAt(SERVED_REQUEST_END, text, end) && matchesAt(REQUEST_LOG_START, text, start)) return true;
  return !matchesAt(REMARKABLE_INFO, text, start);
}

function matchesAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

/** A cheap test, before the rules are tried one by one. */
export function mayMatchRule(record: LogRecord): boolean {
  const { text, messageStart } = record;
  if (text.startsWith(REQUEST_LOG, messageStart)) return text.includes('resp=429', messageStart);
  if (!isSurelyInformation(record) && (record.level !== 'I' || !isRoutine(record))) return true;
  return matchesAt(INFO_START, text, messageStart);
}

/** The JSON format has no warnings: they look like information, and can be told only by their text. */
function isSurelyInformation(record: LogRecord): boolean {
  return record.level === 'I' && record.messageStart > 0;
}

/** The message, less the `"Unhandled Error"` that 1.31 and later put around it. */
export function plainMessageOf(record: LogRecord): string {
  const message = messageOf(record).slice(0, 2 * MAX_MATCHED_CHARS);
  const unhandled = message.startsWith('"Unhandled') ? UNHANDLED.exec(message) : null;
  if (!unhandled) return message;
  if (unhandled[1] === undefined) return message.slice(unhandled[0].length);
  return unhandled[1].replace(/\\(.)/g, (_, escaped: string) => ({ n: '\n', t: '\t' })[escaped] ?? escaped);
}

export function matchRule(record: LogRecord, wholeMessage: string): RuleMatch | undefined {
  const message = wholeMessage.slice(0, MAX_MATCHED_CHARS);
  const isInformation = isSurelyInformation(record);
  for (let ruleId = 0; ruleId < RULES.length; ruleId++) {
    const rule = RULES[ruleId];
    if (isInformation && !rule.infoStart && rule.severity !== 'harmless') continue;
    if (rule.needle && !message.includes(rule.needle)) continue;
    const match = rule.pattern.exec(message);
    if (!match || rule.notFrom?.test(record.caller ?? record.text.slice(0, record.messageStart))) continue;
    if (rule !== UNKNOWN_RULE) return describe(ruleId, match, message);
    if (record.level === 'F') return describe(ruleIdOf('fatal'), match, message);
    return record.level === 'W' || record.level === 'E' ? describe(ruleId, match, message) : undefined;
  }
  return undefined;
}

function describe(ruleId: number, match: RegExpExecArray, message: string): RuleMatch {
  const rule = RULES[ruleId];
  const groups: Record<string, string | undefined> = match.groups ?? {};
  const read = rule.read?.(groups, message);
  return {
    rule,
    ruleId,
    words: match[0],
    subject: read?.subject ?? groups.subject ?? groups.subject2 ?? groups.subject3 ?? '',
    detail: read?.detail ?? groups.detail ?? '',
    durationMs: groups.duration === undefined ? NaN : readGoDurationMs(groups.duration),
  };
}

/** Where `words` of the plain message stand in the file, though quotes may be escaped there. */
export function spanOfWords(record: LogRecord, words: string): Span {
  const pieces = words
    .split('\n', 1)[0]
    .slice(0, MAX_UNDERLINED_CHARS)
    .split(/["\\]+/)
    .filter((piece) => piece.trim() !== '');
  for (const line of [record, ...(record.continuation ?? [])]) {
    let start = pieces.length === 0 ? -1 : line.text.indexOf(pieces[0], line === record ? record.messageStart : 0);
    if (start < 0) continue;
    let end = start;
    for (const piece of pieces) end = Math.max(end, line.text.indexOf(piece, end) + piece.length);
    if (words.endsWith('"')) end += /^\\*"/.exec(line.text.slice(end, end + 4))?.[0].length ?? 0;
    if (words.startsWith('"') && line.text[start - 1] === '"') start--;
    return spanOf(line, start + (line.text[start] === ' ' ? 1 : 0), line.text.slice(0, end).trimEnd().length);
  }
  return spanOf(record, record.messageStart, Math.min(record.text.length, record.messageStart + 80));
}
