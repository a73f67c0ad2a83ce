// Redacted copies of a case's logs. Whatever is made from the copies is redacted, in any format, without knowing of it.
import { mapBlocks } from '../export/redaction/blocks';
import type { Redactor } from '../export/redaction/redactor';
import type { Bundle } from '../sources/bundle/bundle';
import { describeReadError, isReadError } from '../sources/bytes';
import { type LogFile, type OnProgress, readInput } from '../sources/input';
import { Pace } from '../sources/pace';
import { TemporaryFolder } from '../sources/temporary';
import { bytesOf } from '../sources/text-copy';

export const REDACTION_CAVEAT =
  "Only numbers and the words of Kubernetes, etcd and Go are kept. A name that is one of those words, such as a namespace called 'storage', remains.";

export interface RedactOptions {
  signal?: AbortSignal;
  onProgress?: OnProgress;
  /** The copy of a log whose name ends in `.gz` is gzipped too. */
  keepsGzip?: boolean;
}

/**
 * The same bundle, of temporary copies under redacted paths, in the same order. Of a log that cannot be read to its end, the
 * copy has the rest, and `passedOver` says why.
 */
export async function redactBundle(bundle: Bundle, redactor: Redactor, options: RedactOptions = {}): Promise<Bundle> {
  const { signal, onProgress, keepsGzip } = options;
  const [temporary, pace] = [new TemporaryFolder(), new Pace(signal)];
  const passedOver = [...bundle.passedOver];
  // First, so that the stand-in of a node says that it is one.
  const nodes = bundle.logs.map(({ node }) => node && redactor.node(node));

  const copy = async ({ path, diskPath, isNamed }: LogFile, at: number): Promise<string> => {
    let isTruncated = false;
    async function* read(): AsyncGenerator<string, void> {
      const report = (fraction: number): void => onProgress?.((at + fraction) / bundle.logs.length);
      try {
        for await (const chunk of readInput(diskPath, report, () => (isTruncated = true))) {
          yield chunk;
          if (pace.isDue) await pace.pause();
        }
      } catch (error) {
        if (!isReadError(error) || signal?.aborted) throw error;
        passedOver.push({ path, isNamed, reason: 'unreadable', why: describeReadError(error), isLost: true });
      }
    }
    const blocks = mapBlocks(read(), (text, column) => redactor.text(text, column));
    const whole = await temporary.keep(bytesOf(blocks, keepsGzip && path.endsWith('.gz') ? 'gzip' : 'plain'), signal);
    return isTruncated ? temporary.keep(bytesOf(readInput(whole), 'broken-gzip'), signal) : whole;
  };

  const logs: LogFile[] = [];
  try {
    for (const [at, log] of bundle.logs.entries())
      logs.push({ ...log, diskPath: await copy(log, at), path: redactor.path(log.path), node: nodes[at] });
  } catch (error) {
    temporary.remove();
    throw error;
  }
  return {
    ...bundle,
    logs,
    // A system's message ends in the path.
    passedOver: passedOver.map((file) => ({
      ...file,
      path: redactor.path(file.path),
      why: file.why?.replace(/,? \w+ '.*/s, ''),
    })),
    runs: bundle.runs.map((run) => redactor.path(run)),
    close() {
      temporary.remove();
      bundle.close();
    },
  };
}
