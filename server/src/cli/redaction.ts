// `report --redact`, which reads redacted copies in place of the logs, and `--mapping`.
import { writeFile } from 'node:fs/promises';
import { Redactor } from '../export/redaction/redactor';
import { REDACTION_CAVEAT, redactBundle } from '../query/redacted';
import type { Bundle } from '../sources/bundle/bundle';
import { attempt } from './open';
import { warn } from './output';

/** One serves all cases of a report, so that a name keeps its stand-in. */
export class Redaction {
  readonly redactor = new Redactor();

  readonly prepare = (found: Bundle): Promise<Bundle> => redactBundle(found, this.redactor);

  /** For the subjects of a baseline and of `--ignore`. */
  readonly rename = (subject: string): string => this.redactor.text(subject);

  /** False if the mapping was asked for and cannot be written. */
  async finish(mappingPath: string | undefined): Promise<boolean> {
    if (mappingPath && !(await writeMapping(mappingPath, this.redactor))) return false;
    warn('redacted', REDACTION_CAVEAT);
    return true;
  }
}

/** Only into a new file, which only its owner can read. */
export async function writeMapping(path: string, { mapping }: Redactor): Promise<boolean> {
  const text = `${JSON.stringify(mapping, null, 2)}\n`;
  return (await attempt(path, () => writeFile(path, text, { flag: 'wx', mode: 0o600 }).then(() => true))) ?? false;
}
