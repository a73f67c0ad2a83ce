// A later release sees more in the same log, and what an earlier one could not have seen is not new.
import type { Case } from '../../case/case';
import { sourcesOf } from '../../case/sources';
import type { ComponentName } from '../../components/components';
import type { Incident } from '../../model/incident';
import { writerOf } from '../links';
import { type EarlierRelease, keyOfMessage, type Run } from './troubles';

/** The first build of 0.1 judged no health, and could find only these kinds. */
const KINDS_OF_FIRST_BUILD =
  /^(?:storage-stall|.*webhook.*|apiservice-unavailable|restart|slow-response|request-timeout|unexplained-requests)$/;
const KINDS_SINCE_0_2 = /^(?:etcd-member-failure|lease-lost|component-failure|sidecar-exit)$/;
/** The first build called the last words of any such process `fatal`. */
const KINDS_OF_AN_EXIT = ['startup-failure', 'crash'];
const MIN_WORDS_OF_WORDING = 2;
const SAMPLED_ROWS = 10;

/** Without what differs between two lines of one wording. */
export function wordsOf(message: string): string[] {
  return message.replace(/\w*…$/, '').match(/\b[A-Za-z]{3,}\b/g) ?? [];
}

/** Whether an earlier release made `other` from these very logs. It then names nobody whom this run does not. */
export function isOfSameLogs(theCase: Case, run: Run, other: Run): boolean {
  // An APIService and its Service were once two subjects.
  const named = [...other.troubles.keys()].filter((key) => key.includes(':') && !key.startsWith('apiservice'));
  return coversSameLogs(theCase, other, true) && named.every((key) => run.troubles.has(key));
}

/** No two runs begin and end in the same millisecond. */
function coversSameLogs(theCase: Case, { earlier }: Run, countsRecords: boolean): boolean {
  if (!earlier || earlier.traces !== theCase.counts.traces) return false;
  const { index, firstMs, lastMs, counts } = theCase;
  const sources = sourcesOf(theCase);
  const ours = [...sources, { firstMs, lastMs, records: counts.records }];
  const isOurs = ({ start, end, records }: EarlierRelease['logs'][number]): boolean =>
    ours.some(
      (log) =>
        index.clock.format(log.firstMs) === start &&
        index.clock.format(log.lastMs) === end &&
        (!countsRecords || records === null || log.records === records),
    );
  const readThen = sources.filter(({ format }) => format === 'apiserver' || format === 'audit');
  return earlier.logs.length >= readThen.length && earlier.logs.every(isOurs);
}

/** Whether version 0.1 could not see these, or has their lines as mere messages, for want of a kind or a rule. */
export function wasOutOfSight(theCase: Case, incidents: Incident[], other: Run): boolean {
  const { earlier, health, troubles } = other;
  const [{ kind }] = incidents;
  if (!earlier?.isVersion01) return false;
  const read: (ComponentName | undefined)[] =
    health === undefined || kind === 'message' ? ['apiserver'] : ['apiserver', 'etcd'];
  const isUnread = (incident: Incident): boolean =>
    !incident.evidence.requests?.length && !read.includes(theCase.components.componentOf[writerOf(theCase, incident)]);
  if (KINDS_SINCE_0_2.test(kind) || incidents.every(isUnread)) return true;
  if (health === undefined ? KINDS_OF_FIRST_BUILD.test(kind) : kind !== 'message') return false;
  // It skipped last words that have no klog header.
  if (KINDS_OF_AN_EXIT.includes(kind) && (troubles.has(keyOfMessage('fatal')) || coversSameLogs(theCase, other, false)))
    return true;
  const isListed = (row: number): boolean => {
    if (troubles.has(keyOfMessage(theCase.codeOf(row)))) return true;
    const words = new Set(wordsOf(theCase.exampleOf({ table: 'messages', row }) ?? ''));
    return earlier.unknownWordings.some(
      (wording) => wording.length >= MIN_WORDS_OF_WORDING && wording.every((word) => words.has(word)),
    );
  };
  const groups = incidents.map(({ evidence }) => evidence.messages ?? []).filter((rows) => rows.length > 0);
  return groups.every((rows) => [...rows.slice(0, SAMPLED_ROWS), ...rows.slice(-SAMPLED_ROWS)].some(isListed));
}
