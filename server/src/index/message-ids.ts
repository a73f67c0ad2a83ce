import { CAUSES } from '../formats/causes';
import { matchRule, plainMessageOf } from '../formats/klog/messages/match';
import { readWebhookLine, WEBHOOK_LINE_KINDS } from '../formats/klog/messages/webhook-lines';
import type { LogRecord } from '../model/record';
import { sortOf } from './examples';
import { Memo } from './memo';
import type { Names } from './names';
import { ruleIdOf } from './rules';

/** What the `webhookLines` or the `messages` table keeps of a record's words, as numbers. */
export interface MessageIds {
  failure: { webhook: number; service: number; kind: number; cause: number } | undefined;
  match: { rule: number; subject: number; detail: number; durationMs: number } | undefined;
  /** It is in a form that came with 1.31. */
  hasRecentWording: boolean;
  /** A rule took it whose messages other components do not print. */
  isTelling: boolean;
  /** Its key among the examples. */
  sort: string;
}

/** Trying the rules is the dearest part of indexing a record, so the result is remembered for a message that repeats. */
export class MessageReader {
  private readonly memo = new Memo<MessageIds>();

  constructor(private readonly names: { words: Names; subjects: Names; services: Names }) {}

  idsOf(record: LogRecord): MessageIds {
    const { level, text, messageStart, caller } = record;
    if (level === undefined || record.continuation) return this.read(record);
    // A rule can depend on the caller, but not on the time or the pid before it.
    const tag = messageStart > 0 ? level : `${level} ${caller ?? ''}`;
    const words = messageStart > 0 ? text.slice(text.lastIndexOf(' ', messageStart - '] '.length) + 1) : text;
    return this.memo.find(tag, words) ?? this.memo.keep(tag, words, this.read(record));
  }

  private read(record: LogRecord): MessageIds {
    const { subjects, words, services } = this.names;
    const message = plainMessageOf(record);
    const line = readWebhookLine(message);
    const match = line ? undefined : matchRule(record, message);
    return {
      failure: line && {
        webhook: subjects.idOf(line.webhook),
        service: services.idOf(line.service),
        kind: WEBHOOK_LINE_KINDS.indexOf(line.kind),
        cause: CAUSES.indexOf(line.cause),
      },
      match:
        match && match.rule.severity !== 'harmless'
          ? {
              rule: ruleIdOf(match.rule.code),
              subject: subjects.idOf(match.subject),
              detail: words.idOf(match.detail),
              durationMs: match.durationMs,
            }
          : undefined,
      // A failed start can be a line or two in all, and is worth reading though any Go program could have printed it.
      isTelling: match !== undefined && (!match.rule.isCommon || /^(?:command|hook)$/.test(match.detail)),
      sort: line
        ? sortOf('webhook', line.webhook, line.cause.code)
        : sortOf(match?.rule.code ?? '', match?.subject ?? '', match?.detail ?? ''),
      hasRecentWording: record.level !== 'I' && record.text.includes('UnhandledError'),
    };
  }
}
