/** A failure that the user can act on, so it is shown as a message and not as a stack trace. */
export class LaunchError extends Error {
  /** @param {string} message */
  constructor(message, exitStatus = 1) {
    super(message);
    this.exitStatus = exitStatus;
  }
}

/** @param {unknown} error */
export function reportFailure(error) {
  if (!(error instanceof LaunchError)) throw error;
  console.error(error.message);
  process.exitCode = error.exitStatus;
}
