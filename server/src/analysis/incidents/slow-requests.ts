// Requests that were slow for a reason that their own trace names: a webhook, or sending the response.
import type { Incident } from '../../model/incident';
import { CATEGORIES } from '../../model/trace';
import type { Context } from '../context';
import { groupBy, selectRows } from '../rows';
import { countOf, formatDuration, listOf } from '../words';
import type { Work } from '../work';
import { affectedBy, namesOf, withRequests } from './affected';

const SLOW_MS = 500;
const VERY_SLOW_RESPONSE_MS = 5000;

interface Extremes {
  startMs: number;
  endMs: number;
  shortestMs: number;
  longestMs: number;
}

export function* findSlowWebhooks(context: Context): Work<Incident[]> {
  const { webhookCalls: calls, traces, subjects } = context.index;
  const slow = yield* selectRows(
    calls.length,
    (row) =>
      calls.isAnswered[row] === 1 &&
      calls.durationMs[row] >= SLOW_MS &&
      calls.webhook[row] !== 0 &&
      !context.writers.isForeign[traces.stream[calls.trace[row]]],
  );
  const incidents: Incident[] = [];
  for (const [subject, rows] of yield* groupBy(slow, (row) => subjects.nameOf(calls.webhook[row]))) {
    const extremes = extremesOf(rows, calls.startMs, calls.durationMs);
    const { startMs, endMs, longestMs } = extremes;
    incidents.push({
      kind: 'slow-webhook',
      severity: 'warning',
      weight: 500 + longestMs / (longestMs + 1000),
      startMs,
      endMs,
      subject,
      traceRows: withRequests(
        context,
        rows.map((row) => calls.trace[row]),
      ),
      records: {},
      title: () => `Slow webhook ${subject}: ${countOf(rows.length, 'call')}, up to ${formatDuration(longestMs)}`,
      account: () => [
        `Webhook ${subject} took ${describeRange(extremes)} to answer ${countOf(rows.length, 'call')}${context.during(startMs, endMs)}.`,
        'Faster calls are not logged, so its usual latency is unknown.',
      ],
      checks: () => [
        "Check the webhook's CPU limit and replicas, and whatever it calls in turn.",
        'Narrow its rules and selectors, so that fewer requests wait for it.',
      ],
      details: () => ({ calls: rows.length, slowestMs: longestMs }),
    });
    yield;
  }
  return incidents;
}

export function* findSlowResponses(context: Context): Work<Incident[]> {
  const { index } = context;
  const { traces } = index;
  const response = CATEGORIES.indexOf('response');
  if (!traces.dominant.subarray(0, traces.length).includes(response)) return [];
  const slow = yield* selectRows(
    traces.length,
    (row) =>
      traces.dominant[row] === response &&
      context.requestOf[row] === row &&
      traces.totalMs[row] >= SLOW_MS &&
      context.isOwnTrace(row),
  );
  const incidents: Incident[] = [];
  for (const [client, rows] of yield* groupBy(slow, (row) => index.nameOf(row, 'client'))) {
    const extremes = extremesOf(rows, traces.timeMs, traces.totalMs);
    const { startMs, endMs, longestMs } = extremes;
    const name = client || 'an unnamed client';
    incidents.push({
      kind: 'slow-response',
      severity: longestMs >= VERY_SLOW_RESPONSE_MS ? 'warning' : 'info',
      weight: 350 + longestMs / (longestMs + 1000),
      startMs,
      endMs,
      subject: client || null,
      traceRows: rows,
      records: {},
      title: () => `Slow responses to ${name}: ${countOf(rows.length, 'request')}, up to ${formatDuration(longestMs)}`,
      account: () => [
        `${countOf(rows.length, 'request')} from ${name} for ${listOf(namesOf(affectedBy(context, rows).resources), 3) || 'objects'} took ` +
          `${describeRange(extremes)}${context.during(startMs, endMs)}, mostly to send the response.`,
        'That means a large response or a client that reads slowly.',
      ],
      checks: () => [
        'Have the client list in pages, with selectors, or watch instead.',
        'Check the network to that client.',
      ],
      details: () => ({ requests: rows.length, slowestMs: longestMs }),
    });
    yield;
  }
  return incidents;
}

function extremesOf(rows: number[], startsMs: ArrayLike<number>, durationsMs: ArrayLike<number>): Extremes {
  const extremes = { startMs: Infinity, endMs: -Infinity, shortestMs: Infinity, longestMs: 0 };
  for (const row of rows) {
    extremes.startMs = Math.min(extremes.startMs, startsMs[row]);
    extremes.endMs = Math.max(extremes.endMs, startsMs[row] + durationsMs[row]);
    extremes.shortestMs = Math.min(extremes.shortestMs, durationsMs[row]);
    extremes.longestMs = Math.max(extremes.longestMs, durationsMs[row]);
  }
  return extremes;
}

function describeRange({ shortestMs, longestMs }: Extremes): string {
  return [...new Set([formatDuration(shortestMs), formatDuration(longestMs)])].join(' to ');
}
