// A case is the logs in some folders, archives and files, read as one. Its URI says all that is needed to read it again.
import { segmentsOf } from './uris';

export const CASE_SCHEME = 'apiserver-log-case';
/** A read-only document with the text of a file that the editor cannot open: in an archive, gzipped or too large. */
export const MEMBER_SCHEME = 'apiserver-log-member';

export interface MemberSpec {
  /** The case's URI. */
  source: string;
  path: string;
  /** A large file is shown in parts, from 0. */
  part: number;
}

/** `inputs` are absolute paths. Several are named for the folder that they share. */
export function caseUriOf(inputs: readonly string[]): string {
  const sorted = [...new Set(inputs)].sort();
  const [first, ...others] = sorted.map(segmentsOfPath);
  const differsAt = first.findIndex((name, at) => others.some((other) => other[at] !== name));
  const shared = differsAt < 0 ? first : first.slice(0, differsAt);
  const name =
    others.length === 0 ? (shared.at(-1) ?? 'case') : `${shared.at(-1) ?? 'case'} (${sorted.length} selected)`;
  return uriOf(CASE_SCHEME, [...shared.slice(0, -1), name], sorted);
}

export function isCaseUri(uri: string): boolean {
  return uri.startsWith(`${CASE_SCHEME}:`);
}

export function inputsOfCase(uri: string): string[] {
  return specOf(uri) as string[];
}

export function memberUriOf(spec: MemberSpec): string {
  const segments = segmentsOfPath(spec.path.replace(/\.(?:gz|xz)$/i, ''));
  const name = `${segments.pop() ?? segmentsOf(spec.source).at(-1)}${spec.part > 0 ? ` (part ${spec.part + 1})` : ''}`;
  return uriOf(MEMBER_SCHEME, [...segments, name], spec);
}

/** Undefined for a URI that is not a member's. */
export function memberSpecOf(uri: string): MemberSpec | undefined {
  return uri.startsWith(`${MEMBER_SCHEME}:`) ? (specOf(uri) as MemberSpec) : undefined;
}

function segmentsOfPath(path: string): string[] {
  return path.split(/[/\\]/).filter(Boolean);
}

/** Base64url passes through every editor's URI normalisation unchanged. */
function uriOf(scheme: string, segments: string[], spec: unknown): string {
  const query = Buffer.from(JSON.stringify(spec)).toString('base64url');
  return `${scheme}:/${segments.map(encodeURIComponent).join('/')}?${query}`;
}

function specOf(uri: string): unknown {
  return JSON.parse(Buffer.from(uri.slice(uri.indexOf('?') + 1), 'base64url').toString());
}
