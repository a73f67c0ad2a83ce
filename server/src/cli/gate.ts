// `--fail-on`, `--baseline` and `--ignore`.
import { type Command, InvalidArgumentError } from 'commander';
import type { Diagnosis } from '../diagnosis/diagnose';
import { BaselineError, parseBaseline } from '../diagnosis/gate/baseline';
import { canBeIgnored } from '../diagnosis/gate/ignore';
import { type Condition, CONDITIONS, type Gate, judge, type Judgement } from '../diagnosis/gate/judge';
import { KINDS } from '../incidents/kinds';
import { matcherOf } from '../query/requests/filter';
import { describeReadError, isReadError } from '../sources/bytes';
import { readInput } from '../sources/input';
import { ExitStatus, refuse, warn } from './output';

const MAX_BASELINE_CHARS = 200e6;

export interface GateOptions {
  failOn?: Condition[];
  baseline?: string;
  ignore?: string[];
  /** What `baseline` names, once `loadBaseline` has read it. */
  baselineText?: string;
}

export function addGateOptions(command: Command): Command {
  return command
    .option(
      '--fail-on <conditions>',
      `exit with 1 on any of ${CONDITIONS.join(', ')}, comma-separated`,
      parseConditions,
    )
    .option('--baseline <report>', 'a saved JSON report: mark what is new or clearly worse than in it')
    .option('--ignore <kind[:subject]>', 'keep known trouble out of the gate; can be repeated', addIgnoreRule);
}

function parseConditions(text: string, earlier: Condition[] = []): Condition[] {
  const conditions = text.split(',').map((word) => CONDITIONS.find((condition) => condition === word.trim()));
  if (conditions.includes(undefined)) throw new InvalidArgumentError(`Allowed choices are ${CONDITIONS.join(', ')}.`);
  return [...new Set([...earlier, ...(conditions as Condition[])])];
}

function addIgnoreRule(text: string, earlier: string[] = []): string[] {
  if (canBeIgnored(text.split(':')[0])) return [...earlier, text];
  const kinds = KINDS.map(({ name }) => name).join(', ');
  throw new InvalidArgumentError(`Give the code of a finding, or a kind of incident: ${kinds}.`);
}

/** Before any log is read, so that a wrong baseline costs no wait. Says why and returns false if it is of no use. */
export async function loadBaseline(options: GateOptions, command: Command): Promise<boolean> {
  const { baseline: path, failOn } = options;
  if (path === undefined && failOn?.includes('new')) command.error('error: --fail-on new needs --baseline');
  if (path === undefined) return true;
  try {
    let text = '';
    for await (const chunk of readInput(path)) {
      text += chunk;
      if (text.length > MAX_BASELINE_CHARS) throw new BaselineError('it is larger than 200 MB');
    }
    parseBaseline(text);
    options.baselineText = text;
    return true;
  } catch (error) {
    if (!(error instanceof BaselineError) && !isReadError(error)) throw error;
    refuse(
      path,
      `cannot be the baseline: ${error instanceof BaselineError ? error.message : describeReadError(error)}`,
    );
    return false;
  }
}

/** `rename` gives a name's stand-in, for a redacted diagnosis. */
export function gateOf({ failOn = [], ignore = [], baselineText }: GateOptions, rename = (name: string) => name): Gate {
  return {
    failOn,
    ignore: ignore.map((text) => {
      const [kind, ...rest] = text.split(':');
      const subject = rest.length > 0 ? rename(rest.join(':')) : undefined;
      return { kind, subject, isSubject: matcherOf(subject ?? '*') };
    }),
    baseline: baselineText === undefined ? undefined : parseBaseline(baselineText, rename),
  };
}

/**
 * Sets the exit status, where an input that could not be read outranks the gate. Returns what the report is to show,
 * which for a gate on severity alone is nothing: the incidents state theirs.
 */
export function applyGate(diagnosis: Diagnosis, gate: Gate): Judgement | undefined {
  const { failOn, ignore, baseline } = gate;
  const isShown = baseline !== undefined || ignore.length > 0 || failOn.includes('degraded') || failOn.includes('down');
  if (!isShown && failOn.length === 0) return undefined;
  const judgement = judge(diagnosis, gate);
  if (judgement.met.length > 0) process.exitCode ||= ExitStatus.GateFailed;
  if (judgement.cannotJudge !== undefined) {
    warn('the gate cannot judge', judgement.cannotJudge);
    // A condition that a later input meets still gives its own status.
    process.once('exit', () => (process.exitCode ||= ExitStatus.Unreadable));
  }
  return isShown ? judgement : undefined;
}
