import { describeMatch, MAX_MATCHED_CHARS, type RuleMatch } from '../../../common/rule-match';
import { type LogRecord, messageOf } from '../../../model/record';
import type { Rule } from '../../../model/rule';
import { AUTHENTICATION_RULES } from './authentication';
import { BACKEND_RULES } from './backends';
import { CACHE_RULES } from './caches';
import { CONTROLLER_RULES } from './controllers';
import { ENCRYPTION_RULES } from './encryption';
import { componentOf, FATAL_RULE, NEIGHBOUR_FATAL_RULE } from './exits';
import { HARMLESS_RULES } from './harmless';
import { MARKER_RULES } from './markers';
import { REQUEST_RULES } from './requests';
import { SERVER_RULES, UNKNOWN_RULE } from './server';
import { STORAGE_RULES } from './storage';
import { callerOf, isOtherComponents } from './hint';

/** In the order in which they are tried: an error that can quote another comes before it, and a cause before its echo. */
export const KLOG_RULES: readonly Rule[] = [
  ...MARKER_RULES,
  NEIGHBOUR_FATAL_RULE,
  FATAL_RULE,
  ...REQUEST_RULES,
  ...HARMLESS_RULES,
  ...SERVER_RULES,
  ...AUTHENTICATION_RULES,
  ...BACKEND_RULES,
  ...ENCRYPTION_RULES,
  ...STORAGE_RULES,
  ...CACHE_RULES,
  ...CONTROLLER_RULES,
  UNKNOWN_RULE,
];

/** Rules differ in which fields they have, which makes reading one as dear as trying its pattern. */
const TRIALS = KLOG_RULES.map((rule) => ({ rule, needle: rule.needle, pattern: rule.pattern }));
const INFORMATION_TRIALS = TRIALS.filter(({ rule }) => rule.infoStart ?? rule.severity === 'harmless');

const UNHANDLED = /^"Unhandled Error" err=(?:"((?:[^"\\]|\\.)*)|<\s*)/;

/** The JSON format has no warnings: they look like information, and can be told only by their text. */
export function isSurelyInformation(record: LogRecord): boolean {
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
  if (record.level === 'F') return describeExit(record, message);
  for (const { rule, needle, pattern } of isSurelyInformation(record) ? INFORMATION_TRIALS : TRIALS) {
    const match = needle === undefined || message.includes(needle) ? pattern.exec(message) : null;
    if (!match || rule.notFrom?.test(callerOf(record))) continue;
    if (rule === FATAL_RULE || rule === NEIGHBOUR_FATAL_RULE) return describeExit(record, message);
    if (rule !== UNKNOWN_RULE) return describeMatch(rule, match, message);
    if (record.level !== 'W' && record.level !== 'E') return undefined;
    // In a process that holds several components, the others' errors say nothing of the apiserver's health.
    return { ...describeMatch(rule, match, message), detail: isOtherComponents(record) ? 'mild' : '' };
  }
  return undefined;
}

/** Last words are the exit, whatever error they quote. */
function describeExit(record: LogRecord, message: string): RuleMatch {
  const firstLine = /.{0,200}/.exec(message) as RegExpExecArray;
  if (!isOtherComponents(record) && !NEIGHBOUR_FATAL_RULE.pattern.test(message))
    return describeMatch(FATAL_RULE, FATAL_RULE.pattern.exec(message) ?? firstLine, message);
  return {
    ...describeMatch(NEIGHBOUR_FATAL_RULE, firstLine, message),
    subject: componentOf(callerOf(record) + message),
  };
}
