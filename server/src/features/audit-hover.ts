import { formatDuration } from '../common/words';
import { latencyOf, type LoggedRequest, Trait } from '../model/request';
import type { AnalysedLog } from '../sources/analysed-log';
import type { Entry } from './entries';
import { actionOf, listWebhooks, senderOfRequest, sharesOfRequest, statusOfRequest } from './request-words';
import { breakdown, quote } from './trace-markdown';

/** The apiserver adds its latency annotations only past this. */
const ANNOTATED_FROM_MS = 500;

const MEANINGS: Record<number, string> = {
  401: 'Its credentials were not accepted, so the log cannot say who it was.',
  403: 'It was refused, by authorization or by admission.',
  404: 'Controllers ask for what does not exist all the time, so alone this is no fault.',
  409: 'The object had changed meanwhile, or existed already. Clients retry.',
  410: 'The resource version was too old, so the client must list again.',
  504: 'The apiserver gave up waiting. A write may have been stored all the same.',
};

/** Who did what, the result, and where the time went. */
export function describeEvent(log: AnalysedLog, { loggedMs }: Entry, event: LoggedRequest): string {
  const arrived = log.index.clock.format(loggedMs - event.elapsedMs)?.replace('T', ' ');
  const origin = [event.address && `From ${quote(event.address)}`, arrived && `arrived ${arrived}`].filter(Boolean);
  return [
    `**${quote(actionOf(event))}** by ${quote(senderOfRequest(event), 260)}  \n${origin.join(' · ')}`.trimEnd(),
    describeResult(event),
    event.message && `It was told: ${quote(event.message, 300)}`,
    describeTime(event),
    ...remarksOn(event),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeResult(event: LoggedRequest): string {
  const { stage, traits, code, elapsedMs } = event;
  if (stage === 'arrived')
    return 'This event only says that it arrived. Its result is in a later one with the same ID.';
  const took = Number.isNaN(latencyOf(event)) ? '' : ` after **${formatDuration(elapsedMs)}**`;
  if (traits & Trait.ClosedEarly)
    return `**No response was written**${took}. The status in the event is a stand-in, and not what the client got.`;
  const result = `**${statusOfRequest(event) || 'No status is logged'}**${took}.`;
  if (traits & Trait.Panicked) return `${result} Its handler panicked, or was aborted after a timeout.`;
  if (traits & Trait.Throttled) return `${result} The apiserver had no room for it, and turned it away unserved.`;
  return `${result} ${MEANINGS[code] ?? ''}`.trimEnd();
}

function describeTime(event: LoggedRequest): string {
  const { stage, traits, elapsedMs, code } = event;
  if (stage === 'arrived') return '';
  if (traits & Trait.LongRunning) {
    if (code >= 400) return '';
    const what =
      traits & Trait.WatchList ? 'a WatchList, a watch that first sends every object' : 'a watch or a stream';
    if (stage === 'opened') return `It is ${what}, which opened here.`;
    return `It is ${what}${Number.isNaN(elapsedMs) ? '' : `, which stayed open for ${formatDuration(elapsedMs)}. That is no latency`}.`;
  }
  if (Number.isNaN(elapsedMs)) return 'This form of audit log does not say how long a request took.';
  const shares = sharesOfRequest(event);
  if (shares.length > 0) {
    const restMs = shares.find(({ category }) => category === 'unattributed')?.durationMs ?? 0;
    const remark =
      restMs > elapsedMs / 2
        ? 'No annotation covers most of its time, which rules nothing out. Its trace may say more.'
        : shares[0].durationMs > elapsedMs
          ? 'Calls that ran side by side are added up, so they exceed the total.'
          : '';
    return `${breakdown(shares, Math.max(elapsedMs, shares[0].durationMs), '&ensp;')}\n\n${remark}`.trimEnd();
  }
  return elapsedMs > ANNOTATED_FROM_MS
    ? 'The event has no latency annotations, so it does not say where the time went.'
    : `The apiserver records where the time went only past ${ANNOTATED_FROM_MS} ms.`;
}

function remarksOn({ traits, failedOpen, mutators, removedIn, phases }: LoggedRequest): (string | false)[] {
  return [
    (phases?.etcdMs ?? 0) >= ANNOTATED_FROM_MS &&
      "The time in etcd is the apiserver's wait for it. It does not tell the network from the disk.",
    failedOpen !== '' && `It went ahead without ${quote(listWebhooks(failedOpen), 400)}, whose call failed.`,
    mutators !== '' && `Mutating webhooks called: ${quote(listWebhooks(mutators), 400)}.`,
    (traits & Trait.DryRun) !== 0 && 'It was a dry run, so nothing was stored.',
    (traits & Trait.Deprecated) !== 0 &&
      `Its API is deprecated${removedIn && `, and is removed in ${quote(removedIn, 20)}`}.`,
    (traits & Trait.StaleToken) !== 0 && 'Its token is past its intended life: the client does not read it anew.',
  ];
}
