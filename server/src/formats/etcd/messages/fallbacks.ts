// The rules for what no other rule takes.
import type { Rule } from '../../../model/rule';

/** The message, without zap's fields. */
const WORDING = /^"[^"]{1,120}|^[^\t{]{0,120}/;
const readWording: Rule['read'] = (_, message) => ({
  subject: (WORDING.exec(message)?.[0] ?? '')
    .replace(/^"/, '')
    .trim()
    .replace(/\S*[\d/]\S*/g, '…'),
});

export const FATAL_RULE: Rule<'etcd-fatal'> = {
  code: 'etcd-fatal',
  levels: ['F'],
  severity: 'error',
  title: 'etcd exited on an error',
  explanation: 'This member is down until it is started again. The others serve on if more than half are left.',
  checks: ['Read the error in the line. If it is about the data, replace the member or restore a snapshot.'],
  pattern: WORDING,
  read: readWording,
  samples: ['F "failed to save Raft hard state and entries" error="no space left on device"'],
};

/** A healthy etcd warns of much at every start, so only its errors count. */
export const UNKNOWN_RULE: Rule<'etcd-unknown-message'> = {
  code: 'etcd-unknown-message',
  levels: ['E'],
  severity: 'info',
  title: "Errors in etcd's log that no rule knows",
  explanation: 'They are grouped by their wording and counted. Nothing is known here of how serious they are.',
  checks: ["Read one, and search etcd's issues for its fixed words."],
  pattern: WORDING,
  read: readWording,
  samples: ['E something new went wrong after 12 tries'],
};
