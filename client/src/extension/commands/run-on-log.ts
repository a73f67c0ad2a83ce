// Runs the command line on a log or a case, in a process of its own, so that neither the editor nor the language server waits.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { type CancellationToken, ProgressLocation, Uri, window, workspace } from 'vscode';
import { inputsOfCase, isCaseUri } from '../../../../server/src/protocol/case-uris';
import { commandLineOf } from '../command-line';
import { asPlainMessage } from '../plain-text';
import { documentOf, isSameUri } from '../uris';

export interface Job<Output> {
  /** Without the inputs. */
  args: string[];
  title: string;
  /** Opens the message that says why it failed. */
  failure: string;
  read(output: Readable): Promise<Output>;
  /** Only after a success. `remarks` is what the command said beside its output. */
  finish(output: Output, remarks: string): Promise<void>;
}

function pathsOf(log: Uri): string[] {
  return isCaseUri(log.toString()) ? inputsOfCase(log.toString()) : [log.fsPath];
}

/** Where to suggest saving a file. Undefined for a log that is not on disk. */
export function besideLog(log: Uri, name: string): Uri | undefined {
  return isCaseUri(log.toString()) || log.scheme === 'file'
    ? Uri.joinPath(Uri.file(pathsOf(log)[0]), '..', name)
    : undefined;
}

export function wouldReplace(log: Uri, target: Uri): boolean {
  return pathsOf(log).some((path) => isSameUri(Uri.file(path), target));
}

export async function runOnLog<Output>(extensionUri: Uri, log: Uri, job: Job<Output>): Promise<void> {
  const progress = { location: ProgressLocation.Notification, title: job.title, cancellable: true };
  await window.withProgress(progress, (_, cancellation) =>
    run(extensionUri, log, job, cancellation).catch((error: Error) => {
      if (!cancellation.isCancellationRequested)
        void window.showErrorMessage(asPlainMessage(`${job.failure}: ${error.message}`));
    }),
  );
}

async function run<Output>(
  extensionUri: Uri,
  log: Uri,
  job: Job<Output>,
  cancellation: CancellationToken,
): Promise<void> {
  const unsaved = await unsavedTextOf(log);
  const inputs = unsaved === undefined ? pathsOf(log) : ['-'];
  const { command, args, env } = commandLineOf(extensionUri, [...job.args, '--', ...inputs]);
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  cancellation.onCancellationRequested(() => child.kill());
  // If it ends before it has read all, its own words say why.
  child.stdin.on('error', () => {}).end(unsaved);
  try {
    const [output, errors] = await Promise.all([job.read(child.stdout), text(child.stderr), once(child, 'close')]);
    const remarks = errors
      .replace(/^apiserver-log: (?:redacted: |-: )?/gm, '')
      .replaceAll('\n', ' ')
      .trim();
    if (child.exitCode !== 0) throw new Error(remarks);
    await job.finish(output, remarks);
  } finally {
    child.kill();
  }
}

async function unsavedTextOf(log: Uri): Promise<string | undefined> {
  const isOnDisk = isCaseUri(log.toString()) || (log.scheme === 'file' && !documentOf(log)?.isDirty);
  return isOnDisk ? undefined : (await workspace.openTextDocument(log)).getText();
}
