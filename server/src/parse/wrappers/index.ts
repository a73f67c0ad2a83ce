import { CloudLoggingCsvWrapper } from './cloud-logging-csv';
import { CriWrapper } from './cri';
import { JsonWrapper } from './json';
import { QuotedWrapper } from './quoted';
import type { Wrapper } from './wrapper';

/** In the order in which they are offered a line. */
export function createWrappers(): Wrapper[] {
  return [new CriWrapper(), new JsonWrapper(), new CloudLoggingCsvWrapper(), new QuotedWrapper()];
}
