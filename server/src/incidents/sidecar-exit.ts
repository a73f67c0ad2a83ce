import type { Case } from '../case/case';
import { clipWords } from '../common/word-count';
import { countOf } from '../common/words';
import { eachMatch, type Work } from '../common/work';
import { ruleIdOf } from '../components/components';
import type { Incident } from '../model/incident';
import { type Found, type IncidentKind, windowOf } from './kind';

declare module '../model/incident' {
  interface KindNames {
    'sidecar-exit': true;
  }
}

type Exit = Incident<{ error: string }>;

export const SIDECAR_EXIT: IncidentKind<Exit['facts']> = {
  name: 'sidecar-exit',
  reference: {
    explanation:
      "Another container of the apiserver's pod ended on an error. That is not the apiserver's end, and does no harm to its health.",
    check: "Read that container's lines just before it.",
  },
  find: findLastExit,
  isOfRun: true,
  harm: () => ({}),
  title,
  describe: (exit) => [`${title(exit)}.`],
  nameGroup: (count) => countOf(count, 'exit of a sidecar', 'exits of sidecars'),
  checks: () => ["Read that container's lines just before it."],
  details: ({ facts }) => ({ error: facts.error }),
};

function title({ subject, facts }: Exit): string {
  return `The sidecar ${subject}, which is not the apiserver, ended on an error: ${clipWords(facts.error, 16)}`;
}

function* findLastExit(theCase: Case): Work<Found<Exit['facts']>[]> {
  const { messages, writers } = theCase.index;
  const sourceOf = (row: number): string => writers.list[messages.writer[row]].source;
  let last: number | undefined;
  yield* eachMatch(messages.rule.subarray(0, messages.length), ruleIdOf('fatal'), (row) => {
    if (theCase.components.isForeign[messages.writer[row]] && sourceOf(row).includes('kube-apiserver')) last = row;
  });
  if (last === undefined) return [];
  const subject = /^\[(\S+) of pod |([\w-]+)\W*$/.exec(sourceOf(last))?.slice(1).find(Boolean) ?? null;
  return [{ ...windowOf(theCase, [last]), severity: 'info', subject, facts: { error: theCase.subjectOf(last) } }];
}
