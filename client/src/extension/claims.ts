// Whether a file that nobody asked about is a log of ours.
import { isControlPlaneLog, RECOGNIZE_CHARS } from '../../../server/src/components/claim';

const JSON_FILE = /\.(?:jsonl?|ndjson)$/i;
/** However a wrapper has escaped its quotes. An audit policy has the group too, but no ID. */
const AUDIT_EVENT =
  /auditID\\*"{1,2}: ?\\*"{1,2}[^"]{1,80}"{1,2},\s{0,40}\\*"{1,2}stage\\*"| AUDIT: id="[^"]{1,80}" stage="/;
/** A string that starts with a klog line, or a field of klog's JSON format or of Cloud Logging. */
const EXPORTED_RECORD =
  /"[^"\\]{0,100}(?:[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ +\d+ |Trace\[\d+\]: )|"v\\*": ?\d|"sourceLocation"/g;
const MIN_EXPORTED_RECORDS = 3;

/**
 * A JSON file would lose its formatter, schema and folding. So it is claimed only as an export of an apiserver's own log,
 * and not for a line that it quotes, nor for audit events or etcd's records, which read well as JSON.
 */
export function isOursToClaim(path: string, text: string): boolean {
  const head = text.slice(0, RECOGNIZE_CHARS);
  if (!JSON_FILE.test(path)) return isControlPlaneLog(head, path) || AUDIT_EVENT.test(head);
  if (!isControlPlaneLog(head)) return false;
  const records = head.matchAll(EXPORTED_RECORD);
  return Array.from({ length: MIN_EXPORTED_RECORDS }, () => records.next()).every(({ done }) => !done);
}
