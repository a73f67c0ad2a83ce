// The rule for what no other rule takes.
import type { Rule } from '../../../model/rule';
import { WORDING, wordingOf } from './fields';

export const UNKNOWN_RULE: Rule<'etcd-unknown-message'> = {
  code: 'etcd-unknown-message',
  levels: ['W', 'E'],
  severity: 'info',
  title: "Warnings or errors in etcd's log that no rule knows",
  explanation: 'They are grouped by their wording and counted. Nothing is known here of how serious they are.',
  checks: ["Read one, and search etcd's issues for its fixed words."],
  pattern: WORDING,
  read: (_, message) => ({ subject: wordingOf(message).replace(/\S*[\d/]\S*/g, '…') }),
  samples: ['E something new went wrong after 12 tries', 'W "something new" error="it is odd"'],
};
