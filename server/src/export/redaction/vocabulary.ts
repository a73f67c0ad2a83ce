// The words that logs are made of. A namespace can be called `storage` or `timeout`; replacing that word everywhere would
// change what the log says, so such a name is replaced only where a name stands.
import { RULES } from '../../components/components';
import { LOG_WORDS } from './log-words';

const wordsOfRules = RULES.flatMap(
  ({ pattern }) => pattern.source.replace(/\\[a-zA-Z]|\(\?<\w+>/g, ' ').match(/[a-z]\w*(?:-\w+)*/gi) ?? [],
);
const WORDS = new Set([...LOG_WORDS.split(/\s+/), ...wordsOfRules].map((word) => word.toLowerCase()));

/** A number, a duration, a part of a time or of a klog header, a version, or a single letter. */
const VALUE =
  /^(?:[\d.TZ_-]+|(?:[\d.]+(?:[num]?s|m|h|[kKMG]i?B?))+|[IWEF]\d{4}|(?:v|go)\d[\d.]*(?:(?:alpha|beta)\d+)?|.)$/;
/** An AWS account's number is a name. */
const ACCOUNT = /^\d{12}$/;

export function isLogWord(word: string): boolean {
  return WORDS.has(word.toLowerCase()) || (VALUE.test(word) && !ACCOUNT.test(word));
}

/** `crd-informer-synced` and `ShutdownInitiated` are, and `worker-1` is not. */
export function isMadeOfLogWords(text: string): boolean {
  if (isLogWord(text)) return true;
  const parts = text.split(/[^\p{L}\d]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/u);
  return parts.every((part) => part === '' || WORDS.has(part.toLowerCase()) || /^v\d\w*$/.test(part));
}
