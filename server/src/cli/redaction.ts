// `report --redact`, which reads redacted copies in place of the logs, and `--mapping`.
import { writeFile } from 'node:fs/promises';
import type { ReportedLog } from '../export/facts';
import { Redactor } from '../export/redaction/redactor';
import { REDACTION_CAVEAT, redactBundles } from '../query/redacted';
import type { Bundle } from '../sources/bundle/bundle';
import { attempt } from './open';
import { warn } from './output';

/** One serves all cases of a report, so that a name keeps its stand-in. */
export class Redaction {
  readonly redactor = new Redactor();

  readonly prepare = async (found: Bundle): Promise<Bundle> =>
    (await redactBundles([found], { redactor: this.redactor })).bundles[0];

  /** False if the mapping was asked for and cannot be written. */
  async finish(mappingPath: string | undefined): Promise<boolean> {
    if (mappingPath && !(await writeMapping(mappingPath, this.redactor))) return false;
    warn('redacted', REDACTION_CAVEAT);
    return true;
  }

  /** For the subjects of a baseline and of `--ignore`. The report can quote one that the logs never name. */
  renamerFor(logs: ReportedLog[]): (subject: string) => string {
    const subjects = new Set(
      logs.flatMap(({ diagnosis }) => [...diagnosis.incidents, ...diagnosis.findings].map(({ subject }) => subject)),
    );
    return (subject) => {
      const asInLogs = this.redactor.text(subject);
      return subjects.has(asInLogs) ? asInLogs : this.redactor.text(subject, 'subject');
    };
  }
}

/** Only into a new file, which only its owner can read. */
export async function writeMapping(path: string, { mapping }: Redactor): Promise<boolean> {
  const text = `${JSON.stringify(mapping, null, 2)}\n`;
  return (await attempt(path, () => writeFile(path, text, { flag: 'wx', mode: 0o600 }).then(() => true))) ?? false;
}
