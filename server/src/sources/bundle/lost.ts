// Which of the files that gave no log could have shown trouble that no other file does.
import { basename, dirname, extname } from 'node:path/posix';
import { EMPTY, NO_LOG } from './head';
import type { Candidate, Found, PassedOver } from './search';

/** The log of a container that has ended. The one that runs now has another. */
const PREVIOUS_LOG = /previous[^/]*$|termination[^/]*$/;
const ROTATED_PART = /(?:\.(?:log|txt)[.-](?:\d|old)|[-_.]\d{4}-?\d\d-?\d\d)[^/]*$/;
/** The kubelet numbers a container's logs by its restarts. */
const NUMBERED_LOG = /^((?:.*\/)??)(?:rotated\/)?(\d+)\.log[^/]*$/;
/** Other files are named for the apiserver too: its metrics, or a description of its pod. */
const LOG_NAME = /\.log[^/]*$/;

type Unread = Candidate & PassedOver;

export function isApiserverLog({ content }: Found): boolean {
  return content === 'apiserver' || content === 'klog';
}

/** For a file that is named for the apiserver, given the logs of its node and the apiservers' logs of all nodes. */
export function isLostLog(file: Unread, ofNode: Found[], apiservers: Found[]): boolean {
  if (ofNode.some((log) => isApiserverLog(log) && standsIn(log, file))) return false;
  const isSurelyLog =
    LOG_NAME.test(file.path) ||
    (file.meaning.kind === 'expected' && file.meaning.node !== undefined) ||
    apiservers.some((log) => isNamedLike(file, log));
  return isSurelyLog || apiservers.length === 0 || (ofNode.length > 0 && !ofNode.some(isApiserverLog));
}

/** An older log says nothing of what came after it, unless the file is empty because it has just been rotated. */
function standsIn({ innerPath }: Found, file: Unread): boolean {
  if (PREVIOUS_LOG.test(file.innerPath)) return true;
  if (PREVIOUS_LOG.test(innerPath)) return false;
  const [ofLog, ofFile] = [innerPath, file.innerPath].map((path) => NUMBERED_LOG.exec(path));
  if (ofLog && ofFile && ofLog[1] === ofFile[1] && ofLog[2] !== ofFile[2]) return Number(ofLog[2]) > Number(ofFile[2]);
  return file.why === EMPTY || !ROTATED_PART.test(innerPath) || ROTATED_PART.test(file.innerPath);
}

/** Where logs are saved as `.txt`, a failed fetch with that ending was to be one. */
function isNamedLike({ innerPath, why }: Unread, log: Found): boolean {
  const partOf = why === NO_LOG ? basename : extname;
  return partOf(innerPath) === partOf(log.innerPath);
}

/** Whether a link lies beside a node's folder and begins as that does, as `cp-2` beside `cp-1`, with no log under its name. */
export function isLostNode({ innerPath }: Candidate, logs: Found[], nodes: string[]): boolean {
  const stemOf = (name: string): string | undefined => /^(?:[a-z]+|\d)/i.exec(name)?.[0];
  const name = basename(innerPath);
  const isBeside = (log: Found, at: number): boolean =>
    stemOf(nodes[at]) === stemOf(name) && `./${log.innerPath}`.includes(`${dirname(innerPath)}/${nodes[at]}/`);
  return !/\.(?:log|txt|json)\b/.test(name) && !nodes.includes(name) && logs.some(isBeside);
}
