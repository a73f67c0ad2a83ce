import os from 'node:os';

/** @type {('SIGINT' | 'SIGTERM' | 'SIGHUP')[]} */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const PARENT_POLL_MS = 500;

/**
 * Runs `cleanUp` once: when the returned function is called, or else when this process exits or is told to stop.
 * @param {() => void} cleanUp
 */
export function cleanUpAtExit(cleanUp) {
  /** @param {NodeJS.Signals} signal */
  const exit = (signal) => process.exit(128 + os.constants.signals[signal]);
  let done = false;
  const cleanUpNow = () => {
    if (done) return;
    done = true;
    // The listeners stay until the end, so that a second Ctrl+C cannot cut the work short.
    cleanUp();
    process.off('exit', cleanUpNow);
    for (const signal of STOP_SIGNALS) process.off(signal, exit);
  };
  process.on('exit', cleanUpNow);
  for (const signal of STOP_SIGNALS) process.on(signal, exit);
  return cleanUpNow;
}

/** For a process whose parent may be ended without passing the signal on. */
export function exitWithParent() {
  const parentPid = process.ppid;
  setInterval(() => {
    if (process.ppid !== parentPid) process.exit(1);
  }, PARENT_POLL_MS).unref();
}
