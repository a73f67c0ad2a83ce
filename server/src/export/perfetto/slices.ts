// Requests, incidents and etcd's events as slices.
import type { Case } from '../../case/case';
import { withMemberName } from '../../case/etcd/members';
import { readDetail } from '../../formats/etcd/messages/detail';
import { firstEvidence } from '../../case/evidence';
import { phasesOf } from '../../formats/klog/traces/phases';
import { describeIncident, incidentTitle, withNames } from '../../incidents/kinds';
import type { Incident } from '../../model/incident';
import { type Phase, type Trace, TRUNCATION_MS } from '../../model/trace';
import { cite, type Citation, formatLine } from '../facts';
import type { RequestRow } from '../request-rows';
import type { Slice } from './lanes';

const INVENTED = 'The log gives how long this took in all, but not when. Its place in the request is made up.';

/** A block with its phases, with times that count from its start. */
export function sliceOfTrace(trace: Trace): Slice {
  const children = phasesOf(trace).map(sliceOfPhase);
  return {
    name: trace.name ?? `Trace[${trace.id}]`,
    category: 'trace',
    startMs: 0,
    endMs: trace.totalMs ?? 0,
    children,
  };
}

function sliceOfPhase({ item, meaning, startMs, endMs, isUpperBound, children }: Phase): Slice {
  const webhook = item.fields.get('webhook');
  return {
    name: webhook && !meaning.label.includes(webhook) ? `${meaning.label} ${webhook}` : meaning.label,
    category: 'phase',
    startMs,
    endMs,
    args: { step: item.name, category: meaning.category, endIsUpperBound: isUpperBound || undefined },
    children: children.map(sliceOfPhase),
  };
}

export function shifted(slice: Slice, byMs: number): Slice {
  const children = slice.children?.map((child) => shifted(child, byMs));
  return { ...slice, startMs: slice.startMs + byMs, endMs: slice.endMs + byMs, children };
}

/** Before 1.26 a store call or a webhook is a block of its own. It goes under the innermost phase that holds it. */
export function addPart(phases: Slice[], part: Slice): void {
  const holder = phases.find(
    ({ category, startMs, endMs }) =>
      category === 'phase' && startMs <= part.startMs + TRUNCATION_MS && endMs >= part.endMs - TRUNCATION_MS,
  );
  if (holder) addPart((holder.children ??= []), part);
  else phases.push(part);
}

/** `traced` are the phases of its trace, if it has one. */
export function sliceOfRequest(request: RequestRow, startMs: number, traced: Slice[] | undefined): Slice {
  const { verb, resource, subresource, totalMs, phases, evidence } = request;
  const { auditId, start, user, client, namespace, objectName, code, priorityLevel } = request;
  const facts = { auditId, start, user, client, namespace, objectName, code, priorityLevel };
  // A trace starts only after the queue.
  const sums = traced ? phases.filter(({ category }) => category === 'filter') : phases;
  const roomMs = traced ? Math.min(...traced.map((phase) => phase.startMs)) - startMs + TRUNCATION_MS : Infinity;
  const placed: Slice[] = [];
  for (const { phase, category, ms } of sums) {
    const fromMs = placed.at(-1)?.endMs ?? startMs;
    if (fromMs + ms - startMs > roomMs) break;
    const args = { category, placement: INVENTED };
    placed.push({ name: `${phase} (sum)`, category: 'phase', startMs: fromMs, endMs: fromMs + ms, args });
  }
  return {
    name: `${verb ?? 'request'} ${[resource, subresource].filter(Boolean).join('/')}`.trim(),
    category: 'request',
    startMs,
    endMs: startMs + (totalMs ?? 0),
    args: {
      ...Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== null)),
      evidence: evidence.map(placeText).join(', '),
    },
    children: [...placed, ...(traced ?? [])],
  };
}

export function sliceOfIncident(theCase: Case, found: Incident): Slice {
  const incident = withNames(found, theCase);
  const { id, kind, severity, subject, cause, causedBy, startMs, endMs } = incident;
  const summary = describeIncident(incident, theCase.calendar).join(' ');
  const evidence = placeText(cite(theCase, firstEvidence(incident)));
  const args = { id, kind, severity, subject, cause, causedBy, summary, evidence };
  return { name: incidentTitle(incident), category: 'incident', startMs, endMs, args };
}

/** etcd logs a thing when it has ended. */
export function sliceOfEtcdEvent(theCase: Case, row: number): Slice {
  const { timeMs, durationMs } = theCase.index.messages;
  const [code, subject, detail] = [
    theCase.codeOf(row),
    withMemberName(theCase, theCase.subjectOf(row)),
    theCase.detailOf(row),
  ];
  return {
    name: code === 'etcd-slow' ? subject : `${code.replace(/^etcd-/, '').replaceAll('-', ' ')} ${subject}`.trim(),
    category: 'etcd',
    startMs: timeMs[row] - (durationMs[row] || 0),
    endMs: timeMs[row],
    args: {
      code,
      detail: readDetail(detail).cause || undefined,
      evidence: placeText(cite(theCase, { table: 'messages', row })),
    },
  };
}

export function placeText(citation: Citation): string {
  return `${citation.file}:${formatLine(citation)}`;
}
