import { describeMatch, MAX_MATCHED_CHARS, type RuleMatch } from '../common/rule-match';
import { callerOf, isSurelyInformation } from '../formats/klog/messages/message';
import type { LogRecord } from '../model/record';
import type { Rule } from '../model/rule';

/** Makes the function that finds the first of `rules` to take a record. */
export function matcherOf(rules: readonly Rule[]): (record: LogRecord, message: string) => RuleMatch | undefined {
  // Rules differ in which fields they have, which makes reading one as dear as trying its pattern.
  const trials = rules.map((rule) => ({ rule, needle: rule.needle, pattern: rule.pattern }));
  const informationTrials = trials.filter(({ rule }) => rule.infoStart ?? rule.severity === 'harmless');
  return (record, wholeMessage) => {
    const message = wholeMessage.slice(0, MAX_MATCHED_CHARS);
    for (const { rule, needle, pattern } of isSurelyInformation(record) ? informationTrials : trials) {
      const match = needle === undefined || message.includes(needle) ? pattern.exec(message) : null;
      if (!match || rule.notFrom?.test(callerOf(record))) continue;
      if (!rule.levels || rule.levels.some((level) => level === record.level))
        return describeMatch(rule, match, message);
    }
    return undefined;
  };
}
