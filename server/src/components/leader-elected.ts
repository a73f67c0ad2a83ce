import { describeMatch, MAX_MATCHED_CHARS } from '../common/rule-match';
import { LEADER_ELECTION_RULES } from '../formats/klog/messages/leader-election';
import { plainMessageOf } from '../formats/klog/messages/message';
import type { Component } from './component';
import { matcherOf } from './match';

const matchRule = matcherOf(LEADER_ELECTION_RULES);
const [EXIT_RULE] = LEADER_ELECTION_RULES.filter(({ code }) => code === 'component-exit');

/** What the components share that are clients of the apiserver, and of which one instance leads. */
export const LEADER_ELECTED: Omit<Component<(typeof LEADER_ELECTION_RULES)[number]['code']>, 'title' | 'paths'> = {
  syntaxes: ['klog'],
  rules: LEADER_ELECTION_RULES,
  match: (record) => {
    const message = plainMessageOf(record).slice(0, MAX_MATCHED_CHARS);
    const found = matchRule(record, message);
    if (record.level !== 'F' || found?.rule.code === 'component-stop') return found;
    // Last words are the exit, whatever error they quote.
    return describeMatch(EXIT_RULE, /.{0,200}/.exec(message) as RegExpExecArray, message);
  },
  runMarks: {
    'component-start': 'start',
    'component-serving': 'serving',
    'lease-sought': 'ready',
    'component-stop': 'signal',
    'component-exit': 'exit',
  },
  // The sections of `minikube logs` are one node's containers, which differ only in their IDs.
  hostOf: (source) => source.replace(/ \[\w+\]/, ''),
};
