// Cheap tests that spare most records the rules.
import { matchesAt } from '../common/strings';
import type { Level, LogRecord } from '../model/record';
import { RULES } from '../components/components';
import { isSurelyInformation } from '../formats/klog/messages/message';
import { isRoutine, VERBOSE_START } from '../formats/klog/messages/routine';

const REQUEST_LOG = '"HTTP" ';
const INFO_START = new RegExp(RULES.flatMap((rule) => rule.infoStart?.source ?? []).join('|'), 'y');
const REMARKABLE_INFO = new RegExp(`${INFO_START.source}|${VERBOSE_START}`, 'y');
const REQUEST_LOG_START = new RegExp(REQUEST_LOG, 'y');
const SERVED_REQUEST_END = /(?<= resp=(?!429|504)\d\d\d\r?)/y;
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

export function mayMatchRule(record: LogRecord): boolean {
  const { text, messageStart } = record;
  if (text.startsWith(REQUEST_LOG, messageStart))
    return text.includes('resp=429', messageStart) || text.includes('resp=504', messageStart);
  if (!isSurelyInformation(record) && (record.level !== 'I' || !isRoutine(record))) return true;
  return matchesAt(INFO_START, text, messageStart);
}
