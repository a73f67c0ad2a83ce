import { withMemberName } from '../case/etcd/members';
import { MAX_MATCHED_CHARS } from '../common/rule-match';
import { formatDuration, listOf } from '../common/words';
import { rowAt } from '../index/tables';
import type { LogRecord } from '../model/record';
import { spanOf } from '../model/source';
import type { AnalysedCase } from '../sources/analysed-case';
import { adviceOn } from './advice';
import { incidentsAt } from './incidents-at';
import { matchOf } from './locate';
import { quote } from './trace-markdown';

/** What a line is often taken for, where its rule's explanation does not say. */
const LIMITS: Record<string, string> = {
  'etcd-no-leader': 'It does not show that the other members have no leader: this one may be cut off from them.',
  'etcd-leader-elected': 'Alone it does not show that a leader was lost.',
  'etcd-election': 'It does not show that the leader is down: this member may be the one that is cut off.',
  'etcd-leader-transfer': 'It does not show a fault.',
  'etcd-peer-active': 'It does not show that the peer had failed, nor that it has caught up.',
  'etcd-member-behind': 'It does not say why the member fell behind.',
  'etcd-start': 'It does not say why the process before ended, and it is no restart of the apiserver.',
  'etcd-ready': 'It does not show that the other members are up, nor that the apiserver has reconnected.',
  'etcd-stop': 'It does not say who sent the signal, nor that the others lost their quorum.',
  'etcd-defragmenting': 'It does not show that a request waited: the apiserver may use another member.',
  'etcd-defragmentation': 'It does not show that a request waited: the apiserver may use another member.',
  'etcd-alarm-cleared': 'It does not show that any space was freed.',
  'etcd-rejected-connection': 'It does not show that the client was the apiserver.',
};

/** What a line of etcd's means, and what it does not prove. Nothing for one that no rule knows. */
export function describeEtcdRecord(log: AnalysedCase, record: LogRecord): string | undefined {
  const match = matchOf(log, record);
  if (!match) return undefined;
  const { rule, subject, durationMs } = match;
  const offset = spanOf(record).start;
  const row = rowAt(log.index.messages, offset);
  const isExcused = row !== undefined && !log.theCase.messagesOf(rule).includes(row);
  const isHarmless = isExcused || rule.severity === 'harmless';
  const meaning = rule.meanings && Object.hasOwn(rule.meanings, subject) ? rule.meanings[subject] : undefined;
  const title = meaning ? `etcd: ${quote(subject)}` : rule.title;
  const duration = Number.isNaN(durationMs) ? '' : ` · **${formatDuration(durationMs)}**`;
  return [
    isHarmless ? `**Harmless${isExcused ? ' here' : ''}:** ${title}` : `**${title}**${duration}`,
    isExcused
      ? 'It came with a start, an orderly stop or a planned handover, so it does not show a fault.'
      : [meaning ?? rule.explanation, LIMITS[rule.code]].filter(Boolean).join(' '),
    nameMembersIn(log, record),
    ...adviceOn(log, incidentsAt(log, offset, log.diagnosis.found), isHarmless ? [] : rule.checks),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** "`b71f…` is cp-2.", for each ID in the line that the case has a better name for. */
function nameMembersIn({ theCase }: AnalysedCase, { text }: LogRecord): string {
  const ids = new Set(text.slice(0, MAX_MATCHED_CHARS).match(/\b[\da-f]{12,16}\b/g));
  const named = [...ids].flatMap((id) => {
    const name = withMemberName(theCase, id);
    return name === id ? [] : `${quote(id)} is ${quote(name)}`;
  });
  return named.length > 0 ? `Member ${listOf(named)}.` : '';
}
