import type { Case } from '../case/case';
import type { Requests } from '../case/requests/requests';
import { groupBy, selectRows, sumOf } from '../common/rows';
import { countOf, formatCount, formatDuration, listOf, printable } from '../common/words';
import type { Work } from '../common/work';
import type { ChosenPeriod, Incident } from '../model/incident';
import type { RequestShape } from '../model/request';
import type { Dependency, Found, IncidentKind } from './kind';
import { hasTraffic } from './traffic/needs';
import { rowsBetween, sumsBetween } from './traffic/periods';
import { isLoopback, nameSender, rankBy, senderOf } from './traffic/senders';
import { type ShapeTally, tallyShapes } from './traffic/tallies';

declare module '../model/incident' {
  interface KindNames {
    'failed-requests': true;
  }
}

const WINDOW_MS = 60_000;
const TIMES_USUAL = 5;
/** Of the sender's requests at the time. With this many failing, it does not matter that they always do. */
const HIGH_SHARE = 0.2;

/** At every start the controllers are refused for some seconds, until their roles are there. */
const MIN_LOCKOUT_MS = 30_000;
const COMPONENTS = new Set(['kubelet', 'kube-controller-manager', 'kube-scheduler', 'kube-proxy']);
const MAX_ERROR_CHARS = 160;
const MAX_PASTED = 50;

const OUTCOMES = new Map([
  [
    401,
    {
      code: 'unauthorized-burst',
      least: 10,
      words: 'were not authenticated',
      check: "Renew that client's token or certificate. The apiserver's log says why it was refused.",
    },
  ],
  [
    403,
    {
      code: 'forbidden-burst',
      least: 10,
      words: 'were forbidden',
      check:
        'See what it may do with `kubectl auth can-i --list --as USER`. A quota or an admission policy answers 403 too.',
    },
  ],
  [
    409,
    {
      code: 'conflict-burst',
      least: 10,
      words: 'met a conflict',
      check: 'Look for two controllers, or two replicas of one, that write the same objects.',
    },
  ],
  [
    500,
    {
      code: 'server-error-burst',
      least: 5,
      words: 'ended in a server error',
      check: 'Read their messages with `apiserver-log requests --code 500,503,504`.',
    },
  ],
]);

const SERVER_FAULTS = ['no-storage', 'full-storage', 'slow-storage', 'no-apiserver', 'server-errors'] as const;
const DEPENDENCIES: Record<string, Dependency[]> = {
  'unauthorized-burst': [{ on: ['rejected-credentials'], afterMs: 2000 }],
  'server-error-burst': [{ on: SERVER_FAULTS, afterMs: 2000 }],
};

interface Burst {
  /** A sentence without its full stop, which names the sender. */
  title: string;
  count: number;
  check: string;
  /** What most of its server errors say, or empty. */
  error: string;
}

export const FAILED_REQUESTS: IncidentKind<Burst> = {
  name: 'failed-requests',
  reference: {
    explanation:
      "The minute in which one client's requests were refused or failed most. They must be a fifth of its requests, or five times its usual rate, or most of a short paste.",
    check: 'List them with `apiserver-log requests --code 401,403,409,5xx`.',
    codes: {
      'unauthorized-burst':
        "A client got HTTP 401 ten times in a minute. That is a warning if it had been let in before, is one of Kubernetes' own, or nobody was let in for 30 s. Renew its token or certificate.",
      'forbidden-burst':
        'A client got HTTP 403 ten times in a minute. That is a warning if nobody was let in for 30 s. See what it may do with `kubectl auth can-i --list --as USER`.',
      'conflict-burst':
        'A client got HTTP 409 ten times in a minute. Look for two controllers that write the same objects.',
      'server-error-burst':
        'A client other than a probe got HTTP 5xx five times in a minute. What most of the errors say is quoted.',
    },
  },
  find: findBursts,
  listedUnder: 'findings',
  follows: ({ code = '' }) => DEPENDENCIES[code] ?? [],
  // A refusal is the apiserver's right answer to a client that lacks a role, so only a warning counts.
  harm: ({ severity, facts }) => (severity === 'info' ? {} : { failures: facts.count }),
  groupRepeats: (roots) => groupBy(roots, ({ code }) => code),
  title: ({ facts }) => facts.title,
  describe: ({ facts, startMs }, calendar) => [`${facts.title}, from ${calendar.timeOf(startMs, 's')}.`],
  describeGroup: (group, { calendar }) =>
    `${group[0].facts.title}, from ${calendar.timeOf(group[0].startMs, 's')}; ${countOf(group.length - 1, 'other client')} met the same.`,
  nameGroup: (count) => countOf(count, 'burst of failed requests', 'bursts of failed requests'),
  headline,
  checks: ({ facts }) => [facts.check],
  details: ({ code, facts }) => ({ code, requests: facts.count }),
};

/** Where several clients met server errors, the one that met most is a victim like the rest. */
function headline({ code, subject, facts: { title, error } }: Incident<Burst>, group: Incident<Burst>[]): string {
  if (code !== 'server-error-burst' || (group.length === 1 && !error)) return title;
  const alike = error ? group.filter(({ facts }) => facts.error === error) : group;
  const whose = alike.length > 1 ? countOf(alike.length, 'client') : nameSender(subject ?? '');
  return `Requests of ${whose} ended in server errors${error && `: ${error}`}`;
}

/** A probe's 500 is its answer, and no failure. */
function statusOf({ code, resource }: RequestShape): number {
  return code < 500 ? code : resource.startsWith('/') ? 0 : 500;
}

function* findBursts(theCase: Case, _: readonly Incident[], period: ChosenPeriod): Work<Found<Burst>[]> {
  if (!hasTraffic(theCase)) return [];
  const { requests } = theCase;
  const tallies = yield* tallyShapes(requests);
  const logMs = theCase.lastMs - theCase.firstMs;
  const { sums, shapes } = requests;
  const keys = shapes.map((shape) =>
    OUTCOMES.has(statusOf(shape)) && !isLoopback(shape) ? `${statusOf(shape)} ${senderOf(shape)}` : '',
  );
  const failed = yield* selectRows(
    sums.length,
    (row) => keys[sums.shape[row]] !== '' && !Number.isNaN(sums.second[row]),
  );
  const countIn = (some: number[]): number => sumOf(some, (row) => sums.count[row]);
  const everyRequest = sumOf([...tallies.values()], (tally) => tally.count);
  const findings: Found<Burst>[] = [];
  for (const [key, all] of yield* groupBy(failed, (row) => keys[sums.shape[row]])) {
    yield;
    // Someone who pastes a few failed requests is asking about those.
    const isPasted = everyRequest <= MAX_PASTED && 2 * countIn(all) > everyRequest;
    const burst = isPasted ? all : densestOf(requests, all);
    const [shape, count, total] = [shapes[sums.shape[burst[0]]], countIn(burst), countIn(all)];
    const outcome = OUTCOMES.get(statusOf(shape));
    if (!outcome || (count < outcome.least && !isPasted)) continue;
    const [subject, firstMs, lastMs] = [senderOf(shape), sums.second[burst[0]], sums.second[burst[burst.length - 1]]];
    const meanwhile = sumsBetween(requests, firstMs, lastMs);
    const own = meanwhile.filter((row) => senderOf(shapes[sums.shape[row]]) === subject);
    const restMs = logMs - WINDOW_MS;
    const isUnusual = restMs >= WINDOW_MS && count >= (TIMES_USUAL * (total - count) * WINDOW_MS) / restMs;
    if (!isUnusual && count < HIGH_SHARE * countIn(own)) continue;

    const examples = rowsBetween(requests, firstMs, lastMs + 1000).filter((row) => keys[requests.shape[row]] === key);
    const example = examples.at(0);
    const evidence = example === undefined ? tallies.get(sums.shape[burst[0]])?.evidence : requests.evidenceOf(example);
    if (!evidence || !period.includes(firstMs, lastMs + 999 - firstMs)) continue;
    const mostOf = (nameOf: (of: RequestShape) => string): string[] =>
      rankBy(
        burst,
        (row) => nameOf(shapes[sums.shape[row]]),
        (row) => sums.count[row],
      ).map(({ name }) => name);
    const [ask] = mostOf(({ verb, resource }) => `${verb} ${resource}`);
    const isLockout =
      shape.code !== 409 &&
      lastMs - firstMs >= MIN_LOCKOUT_MS &&
      !meanwhile.some((row) => wasLetIn(shapes[sums.shape[row]]) && !isLoopback(shapes[sums.shape[row]]));
    const isKnown = shape.code === 401 && (COMPONENTS.has(shape.client) || didWork(tallies, shape.client, firstMs));
    const error = shape.code >= 500 ? commonErrorOf(requests, examples) : '';
    findings.push({
      code: outcome.code,
      severity: shape.code >= 500 || isKnown || isLockout || (isPasted && shape.code !== 409) ? 'warning' : 'info',
      subject,
      startMs: firstMs,
      endMs: lastMs,
      evidence: { traces: [], [evidence.table]: [evidence.row] },
      facts: {
        title:
          `${countOf(count, 'request')} of ${nameSender(subject)} ${outcome.words} (HTTP ${listOf(mostOf(({ code }) => String(code)))}) ` +
          `within ${formatDuration(lastMs + 1000 - firstMs)}${total > count ? `, and ${formatCount(total)} in all` : ''}, mostly to ${ask}${error && `: ${error}`}`,
        error,
        count,
        check: /^[\w:@.-]+$/.test(shape.user) ? outcome.check.replace('USER', shape.user) : outcome.check,
      },
    });
  }
  return findings;
}

/** Those of some rows of `sums` that lie in the window with the most requests. */
function densestOf({ sums }: Requests, all: number[]): number[] {
  let [from, count, best] = [0, 0, { from: 0, to: 0, count: 0 }];
  for (const [to, row] of all.entries()) {
    count += sums.count[row];
    while (sums.second[row] - sums.second[all[from]] >= WINDOW_MS) count -= sums.count[all[from++]];
    if (count > best.count) best = { from, to, count };
  }
  return all.slice(best.from, best.to + 1);
}

/** Scanners are refused all day. It is trouble when a program that had been let in is. */
function didWork(tallies: Map<number, ShapeTally>, client: string, beforeMs: number): boolean {
  return [...tallies.values()].some(
    ({ shape, firstMs }) => shape.client === client && wasLetIn(shape) && firstMs <= beforeMs,
  );
}

function wasLetIn({ code, resource }: RequestShape): boolean {
  return code < 400 && !resource.startsWith('/');
}

/** What at least half of them say, less the URL, which differs from one to the next. */
function commonErrorOf(requests: Requests, failed: number[]): string {
  const most = rankBy(failed, (row) => requests.nameOf(row, 'message').replace(/(?:Get|Post) "[^"]*": /, '')).at(0);
  return most && 2 * most.count >= failed.length ? printable(most.name, MAX_ERROR_CHARS) : '';
}
