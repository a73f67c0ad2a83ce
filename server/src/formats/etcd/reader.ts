import type { LogRecord } from '../../model/record';
import type { GuestFormat } from '../../model/sink';
import type { Line } from '../../model/source';
import { readIsoStamp } from '../../text/numbers';
import { sourceOfPrefix } from '../../text/prefix';
import { sliceLine } from '../../text/source-map';
import { joinSources } from '../../text/wrappers/wrapper';
import { findEtcdHeader, findNextHeader } from './headers';
import { isEtcdRecord } from './zap';

/** etcd's records, alone in a file or among the apiserver's, as in k3s's journal and in `minikube logs`. */
export const ETCD_FORMAT: GuestFormat = {
  syntaxOf: (record) => (isEtcdRecord(record) ? 'zap' : undefined),
  timeOf: (text) => findEtcdHeader(text)?.time,
  recordsOf,
};

function recordsOf(line: Line, outerSource: string): LogRecord[] {
  const records: LogRecord[] = [];
  let header = findEtcdHeader(line.text);
  const source = joinSources(outerSource, header ? sourceOfPrefix(line.text.slice(0, header.start)) : '');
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
