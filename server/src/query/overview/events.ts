// A log's events, by the lane that shows them.
import type { Case } from '../../case/case';
import { withMemberName } from '../../case/etcd/members';
import { causeOfRow, outcomeOfRow, SEVERITY_OF_OUTCOME } from '../../case/webhook-failures';
import { formatDuration, printable } from '../../common/words';
import { eachRow, type Work } from '../../common/work';
import type { Diagnosis } from '../../diagnosis/diagnose';
import { isMessage } from '../../incidents/message';
import { RULES } from '../../components/components';
import type { EventSeries } from './source';

const OUTCOME_WORDS = { closed: 'failed closed', open: 'failed open', 'caller-left': 'lost its caller' };
/** A slow call has a line of its own as well, and the other two follow every start. */
const UNMARKED = new Set(['etcd-slow-call', 'etcd-peer-active', 'etcd-ready', 'etcd-member', 'etcd-member-left']);

export function* eventsOf({ theCase, findings }: Diagnosis): Work<EventSeries[]> {
  const { index, failures } = theCase;
  const { webhookLines, messages, writers } = index;
  const webhooks = Array.from(failures.byWebhook, ([name, rows]): EventSeries => ({
    lane: 'webhook',
    name,
    rows,
    timeMs: webhookLines.timeMs,
    severityOf: (row) => SEVERITY_OF_OUTCOME[outcomeOfRow(index, row)],
    describe: (row) => ({
      label: `${printable(name, 60)} ${OUTCOME_WORDS[outcomeOfRow(index, row)]}: ${causeOfRow(index, row).words}`,
      place: webhookLines.offset[row],
    }),
  }));
  const errors = findings
    .filter(isMessage)
    .filter(({ facts: { rows } }) => writers.list[messages.writer[rows[0]]]?.component !== 'etcd')
    .map(({ severity, facts: { title, rows } }): EventSeries => ({
      lane: 'errors',
      name: '',
      rows,
      timeMs: messages.timeMs,
      severityOf: () => severity,
      describe: (row) => ({
        label: [title, theCase.subjectOf(row)].filter(Boolean).join(': '),
        place: messages.offset[row],
      }),
    }));
  return [...webhooks, ...errors, ...(yield* etcdEvents(theCase))];
}

function* etcdEvents(theCase: Case): Work<EventSeries[]> {
  const { index, components } = theCase;
  if (components.writersOf('etcd').length === 0) return [];
  const { writer, rule, timeMs, durationMs, offset } = index.messages;
  const byNode = new Map<string, number[]>();
  const rowsOfWriter = index.writers.list.map(({ component, log }, id) => {
    if (component !== 'etcd') return undefined;
    const node =
      index.files.find((file) => file.log === log)?.node ?? (components.labelOf[id] || components.nodeOfLog[log]);
    if (!byNode.has(node ?? '')) byNode.set(node ?? '', []);
    return byNode.get(node ?? '');
  });
  for (const { code, severity } of theCase.rules) {
    const rows = severity === 'harmless' || UNMARKED.has(code) ? [] : theCase.messagesOf(code);
    yield* eachRow(rows.length, (at) => rowsOfWriter[writer[rows[at]]]?.push(rows[at]));
  }
  return Array.from(byNode, ([name, rows]) => ({
    lane: 'etcd',
    name,
    rows,
    timeMs,
    severityOf(row) {
      const { severity } = RULES[rule[row]];
      return severity === 'error' || severity === 'warning' ? severity : 'info';
    },
    describe(row) {
      const took = durationMs[row] > 0 && formatDuration(durationMs[row]);
      return {
        label: [RULES[rule[row]].title, withMemberName(theCase, theCase.subjectOf(row)), took]
          .filter(Boolean)
          .join(': '),
        place: offset[row],
      };
    },
  }));
}
