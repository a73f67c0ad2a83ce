import type { Case } from '../case/case';
import { groupBy, mapGroups, sumOf } from '../common/rows';
import { countOf, formatDuration, times } from '../common/words';
import type { Work } from '../common/work';
import type { ChosenPeriod, Incident } from '../model/incident';
import { type RequestShape, Trait } from '../model/request';
import type { Found, IncidentKind } from './kind';
import { hasTraffic, Need, needOf } from './traffic/needs';
import { isLoopback, nameSender, rankBy, senderOf } from './traffic/senders';
import { addUp, type ShapeTally, tallyShapes } from './traffic/tallies';

declare module '../model/incident' {
  interface KindNames {
    'client-habit': true;
  }
}

/** Lists of one collection: at least so many, over at least so long, and at most so far apart on average. */
const POLLING = { lists: 10, overMs: 30_000, everyMs: 120_000 };

interface Habit {
  code: string;
  check: string;
  applies(shape: RequestShape): boolean;
  /** What tells one finding of a sender from another. */
  topicOf(shape: RequestShape): string;
  /** What follows the sender's name. Undefined if the requests do not add up to a habit. */
  describe(all: ShapeTally, parts: ShapeTally[]): string | undefined;
}

const HABITS: Habit[] = [
  {
    code: 'deprecated-api',
    check: 'Move that client, or the manifests that it applies, to the current version of the API before you upgrade.',
    applies: ({ traits }) => (traits & Trait.Deprecated) !== 0,
    topicOf: apiOf,
    describe: ({ shape }) =>
      `still uses the deprecated ${apiOf(shape)}${shape.removedIn && `, which is removed in ${shape.removedIn}`}`,
  },
  {
    code: 'stale-token',
    check: "Update that client's Kubernetes library, so that it reads its token again: the old one will expire.",
    applies: ({ traits }) => (traits & Trait.StaleToken) !== 0,
    topicOf: () => '',
    describe: () => 'uses a stale service account token',
  },
  {
    code: 'legacy-token',
    check: 'Give that client a projected token, or one from `kubectl create token`, and delete the Secret.',
    applies: ({ traits }) => (traits & Trait.LegacyToken) !== 0,
    topicOf: () => '',
    describe: () => 'uses a legacy token from a Secret',
  },
  {
    code: 'repeated-lists',
    check: 'Have that client use an informer, which lists once and then watches.',
    applies: (shape) => shape.verb === 'watch' || (isNewList(shape) && shape.code < 400),
    topicOf: ({ group, resource }) => `${group} ${resource}`,
    describe: (_, parts) => {
      const lists = parts.filter(({ shape }) => shape.verb === 'list' && !(shape.traits & Trait.WatchList));
      if (lists.length < parts.length) return undefined;
      // One walk through every namespace repeats nothing.
      const [{ name: namespace }] = rankBy(
        lists,
        ({ shape }) => shape.namespace,
        ({ count }) => count,
      );
      const { shape, count, firstMs, lastMs } = addUp(lists.filter((list) => list.shape.namespace === namespace));
      const everyMs = (lastMs - firstMs) / (count - 1);
      if (count < POLLING.lists || !(lastMs - firstMs >= POLLING.overMs) || everyMs > POLLING.everyMs) return undefined;
      return `listed ${shape.resource} ${times(sumOf(lists, (list) => list.count))}, about every ${formatDuration(everyMs)}, and the log shows no watch`;
    },
  },
];

interface Requests {
  /** A sentence without its full stop, which names the sender. */
  title: string;
  count: number;
  check: string;
}

export const CLIENT_HABIT: IncidentKind<Requests> = {
  name: 'client-habit',
  reference: {
    explanation:
      "What a client keeps doing that does no harm today, and that someone has to change. The apiserver's own requests and the controller manager's are left out.",
    check: 'Look up its `code` on this page.',
    codes: {
      'deprecated-api':
        'A client calls a deprecated API version. Move it to the current one before the release that is named removes it.',
      'stale-token':
        'A client goes on using a service account token that it should have read again. Update its Kubernetes library.',
      'legacy-token': 'A client uses a token from a Secret. Give it a projected token.',
      'repeated-lists':
        'A client lists one collection ten times or more, at least every two minutes, and has no watch on it in the log. Have it use an informer.',
    },
  },
  find: findHabits,
  listedUnder: 'findings',
  harm: () => ({}),
  groupRepeats: (roots) => groupBy(roots, ({ code }) => code),
  title: ({ facts }) => facts.title,
  describe: ({ facts }) => [`${facts.title}.`],
  describeGroup: (group) => `${group[0].facts.title}; the findings have ${countOf(group.length - 1, 'other')} like it.`,
  nameGroup: (count) => `${countOf(count, 'client')} with an outdated API or token`,
  checks: ({ facts }) => [facts.check],
  details: ({ code, facts }) => ({ code, requests: facts.count }),
};

function* findHabits(theCase: Case, _: readonly Incident[], period: ChosenPeriod): Work<Found<Requests>[]> {
  if (!hasTraffic(theCase)) return [];
  const tallies = [...(yield* tallyShapes(theCase.requests)).values()];
  // The controller manager reads every API that is served, and nobody can change how.
  const changeable = tallies.filter(({ shape }) => !isLoopback(shape) && shape.client !== 'kube-controller-manager');
  let findings: Found<Requests>[] = [];
  for (const habit of HABITS) {
    const groups = yield* groupBy(
      changeable.filter(({ shape }) => habit.applies(shape)),
      ({ shape }) => `${senderOf(shape)}\n${habit.topicOf(shape)}`,
    );
    const found = yield* mapGroups(groups, (_, parts): Found<Requests> | undefined => {
      const all = addUp(parts);
      const words = habit.describe(all, parts);
      const { shape, count, firstMs, lastMs, evidence } = all;
      if (words === undefined || !period.includes(firstMs, lastMs + 999 - firstMs)) return undefined;
      const subject = senderOf(shape);
      return {
        code: habit.code,
        severity: 'info',
        subject,
        startMs: firstMs,
        endMs: lastMs,
        evidence: { traces: [], [evidence.table]: [evidence.row] },
        // Every cluster has a client that polls.
        isBackground: habit.code === 'repeated-lists',
        facts: { title: `${nameSender(subject)} ${words}`, count, check: habit.check },
      };
    });
    findings = findings.concat(found);
  }
  return findings;
}

function isNewList(shape: RequestShape): boolean {
  return shape.verb === 'list' && needOf(shape) === Need.Bulk && !(shape.traits & Trait.Continued);
}

function apiOf({ group, version, resource }: RequestShape): string {
  return `${group && `${group}/`}${version} ${resource}`;
}
