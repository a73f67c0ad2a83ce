import type { RuleMatch } from '../common/rule-match';
import type { LogRecord, Syntax } from '../model/record';
import type { Rule } from '../model/rule';

/** The lines that divide a process into runs: its version, its listening, the end of its start-up, a signal, its last words. */
export type RunMark = 'start' | 'serving' | 'ready' | 'signal' | 'exit';

/** All that is particular to one program of the control plane. */
export interface Component<Code extends string = string> {
  /** As a sentence names it. */
  title: string;
  /** A syntax that only one component writes settles whose a record is. */
  syntaxes: readonly Syntax[];
  /** Where bundles keep its log. */
  paths: {
    /** `NAMESPACE/POD`, with the node as its first group. In another namespace it is an application's, or another cluster's. */
    pod?: RegExp;
    container?: RegExp;
    /** A file's name. */
    file: RegExp;
    /** The name of a folder that holds nothing else. */
    folder?: RegExp;
  };
  /** What tells its records from those of other programs that have its syntax. */
  marks?: {
    /** A prefix or a section's heading that names it. */
    source: RegExp;
    /** The start of a message that no other program prints, or the name of such a trace. */
    message: RegExp;
    trace?: RegExp;
    /** A frame of a panic's stack that only its own code has. */
    frame?: RegExp;
    /** Its source files. Other programs have files of some of these names. */
    caller?: RegExp;
  };
  /** Found in a file's raw text, whatever wraps it, this makes the editor take the file for one of ours. */
  signature?: RegExp;
  /** In the order in which they are tried. */
  rules: readonly Rule<Code>[];
  /** `isOfNeighbour` tells the records of other programs that run in the same process. */
  match(record: LogRecord, isOfNeighbour: (record: LogRecord) => boolean): RuleMatch | undefined;
  /** How it starts and stops. */
  runMarks: Partial<Record<NoInfer<Code>, RunMark>>;
  /** The part of a prefix or a heading that all its runs on one machine share. */
  hostOf(source: string): string;
}

/** Keeps the codes of its rules as a type. */
export function defineComponent<Code extends string>(component: Component<Code>): Component<Code> {
  return component;
}
