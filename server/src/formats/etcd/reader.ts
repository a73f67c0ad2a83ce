import { bareRecord, type LogRecord } from '../../model/record';
import type { GuestFormat } from '../../model/sink';
import type { Line } from '../../model/source';
import { readIsoStamp } from '../../text/numbers';
import { readJournalPrefix, sourceOfPrefix } from '../../text/prefix';
import { sliceLine } from '../../text/source-map';
import { joinSources } from '../../text/wrappers/wrapper';
import { findEtcdHeader, findNextHeader } from './headers';
import { isEtcdRecord } from './zap';

/** Up to 3.4, an etcd that systemd starts leaves the header to the journal. Its panic has the tag of any wrapper script. */
const JOURNAL_TAG = /^(.{15,300}? )([\w-]{0,40})etcd\[\d+\]: /;
const CONSOLE_START = /^\d{4}-[\d:.TZ+-]{19,35}\t(?=.*"\{\\")/;
const PANIC = /^(?:panic|fatal error): /;
/** No line of a Go stack begins like this. */
const SENTENCE = /^(?!goroutine \d|created by |runtime[: ])[\w./-]+(?:\(\d+\))?[:;]? \S/;
/** journalctl does not print the level, and an error that no rule knows must not pass for routine. */
const COMPLAINT = /\b(?:fail|error|cannot|could not|unable|invalid|denied|no such|already)/i;

/** etcd's records, alone in a file or among the apiserver's, as in k3s's journal and in `minikube logs`. */
export const ETCD_FORMAT: GuestFormat = {
  syntaxOf: (record) => (isEtcdRecord(record) ? 'zap' : undefined),
  timeOf: (text) => findEtcdHeader(text)?.time,
  // A field can hold JSON in quotes, which would pass for a wrapped record.
  unwrappedRecordOf: (line, source) => (CONSOLE_START.test(line.text) ? recordsOf(line, source).at(0) : undefined),
  recordsOf,
};

function recordsOf(line: Line, outerSource: string): LogRecord[] {
  const records: LogRecord[] = [];
  let header = findEtcdHeader(line.text);
  if (!header) return journalRecordsOf(line, outerSource);
  const source = joinSources(outerSource, sourceOfPrefix(line.text.slice(0, header.start)));
  for (let from = 0; header;) {
    const { start, messageStart, level, time, caller, isEtcds } = header;
    const next = findNextHeader(line.text, from + messageStart);
    records.push({
      ...sliceLine(line, from + start, next < 0 ? line.text.length : next - 1),
      messageStart: messageStart - start,
      prefixLength: start,
      level,
      stamp: readIsoStamp(time, 0),
      pid: 0,
      caller,
      source,
      continuation: undefined,
      syntax: isEtcds ? 'zap' : undefined,
    });
    from = next;
    header = next < 0 ? undefined : findEtcdHeader(line.text.slice(next));
  }
  return records;
}

function journalRecordsOf(line: Line, outerSource: string): LogRecord[] {
  const match = line.text.includes('etcd[') ? JOURNAL_TAG.exec(line.text) : null;
  const journal = match && readJournalPrefix(match[0]);
  if (!match || !journal) return [];
  const [prefix, timeAndHost, wrapper] = match;
  const message = sliceLine(line, prefix.length);
  const isPanic = PANIC.test(message.text);
  if (!isPanic && (wrapper !== '' || !SENTENCE.test(message.text))) return [];
  const source = joinSources(outerSource, sourceOfPrefix(`${timeAndHost}etcd`));
  const level = isPanic ? 'F' : COMPLAINT.test(message.text) ? 'W' : 'I';
  return [{ ...bareRecord(message, source, journal.stamp, 'zap'), prefixLength: prefix.length, level }];
}
