import { type ComponentName, ruleIdOf } from '../components/components';
import { matchRecord, type Proof, proofOf } from '../components/recognize';
import { CAUSES } from '../formats/causes';
import { plainMessageOf } from '../formats/klog/messages/message';
import { readWebhookLine, WEBHOOK_LINE_KINDS } from '../formats/klog/messages/webhook-lines';
import type { LogRecord } from '../model/record';
import { sortOf } from './examples';
import { Memo } from './memo';
import type { Names } from './names';

/** What the `webhookLines` or the `messages` table keeps of a record's words, as numbers. */
export interface MessageIds {
  failure: { webhook: number; service: number; kind: number; cause: number } | undefined;
  match: { rule: number; subject: number; detail: number; durationMs: number } | undefined;
  /** It is in a form that came with 1.31. */
  hasRecentWording: boolean;
  /** How far it shows whose log this is. */
  proof: Proof | undefined;
  /** Its key among the examples. */
  sort: string;
}

/** Trying the rules is the dearest part of indexing a record, so the result is remembered for a message that repeats. */
export class MessageReader {
  private readonly memo = new Memo<MessageIds>();

  constructor(private readonly names: { words: Names; subjects: Names; services: Names }) {}

  idsOf(record: LogRecord, component: ComponentName, isShared = false): MessageIds {
    const { level, text, messageStart, caller } = record;
    if (component !== 'apiserver' || level === undefined || record.continuation)
      return this.read(record, component, isShared);
    // A rule can depend on the caller, but not on the time or the pid before it.
    const tag = isShared ? `${level} shared ${caller ?? ''}` : messageStart > 0 ? level : `${level} ${caller ?? ''}`;
    const words = messageStart > 0 ? text.slice(text.lastIndexOf(' ', messageStart - '] '.length) + 1) : text;
    return this.memo.find(tag, words) ?? this.memo.keep(tag, words, this.read(record, component, isShared));
  }

  private read(record: LogRecord, component: ComponentName, isShared: boolean): MessageIds {
    const { subjects, words, services } = this.names;
    const line = component === 'apiserver' ? readWebhookLine(plainMessageOf(record)) : undefined;
    const match = line ? undefined : matchRecord(record, component, isShared);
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
              rule: ruleIdOf(match.rule),
              subject: subjects.idOf(match.subject),
              detail: words.idOf(match.detail),
              durationMs: match.durationMs,
            }
          : undefined,
      proof: line ? 'sure' : match && proofOf(record, match),
      sort: line
        ? sortOf('webhook', line.webhook, line.cause.code)
        : sortOf(match?.rule.code ?? '', match?.subject ?? '', match?.detail ?? ''),
      hasRecentWording: record.level !== 'I' && record.text.includes('UnhandledError'),
    };
  }
}
