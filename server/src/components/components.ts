import type { Rule } from '../model/rule';
import { APISERVER } from './apiserver';
import type { Component, RunMark } from './component';
import { CONTROLLER_MANAGER } from './controller-manager';
import { ETCD } from './etcd';
import { SCHEDULER } from './scheduler';
import { SUPERVISOR } from './supervisor';

const BY_NAME = {
  apiserver: APISERVER,
  etcd: ETCD,
  'controller-manager': CONTROLLER_MANAGER,
  scheduler: SCHEDULER,
  supervisor: SUPERVISOR,
};

export type ComponentName = keyof typeof BY_NAME;
export type RuleCode = (typeof BY_NAME)[ComponentName]['rules'][number]['code'];
/** What a report calls a log: the name of its component, or `audit` for the apiserver's audit events. */
export type LogFormat = ComponentName | 'audit';

export const COMPONENTS: Record<ComponentName, Component<RuleCode>> = BY_NAME;
export const COMPONENT_NAMES = Object.keys(BY_NAME) as ComponentName[];

/** The known messages of every component. A row of `messages` has its rule as a position in this list. */
export const RULES: readonly Rule<RuleCode>[] = [...new Set(Object.values(COMPONENTS).flatMap(({ rules }) => rules))];

const MARKS: Component<RuleCode>['runMarks'] = Object.fromEntries(
  Object.values(COMPONENTS).flatMap(({ runMarks }) => Object.entries(runMarks)),
);
/** By rule: where in a run its lines stand, if they mark one. */
export const RUN_MARKS: readonly (RunMark | undefined)[] = RULES.map(({ code }) => MARKS[code]);

const RULE_IDS = new Map<string, number>(RULES.map(({ code }, id) => [code, id]));

export function ruleIdOf(rule: Rule | RuleCode): number {
  return RULE_IDS.get(typeof rule === 'string' ? rule : rule.code) ?? -1;
}
