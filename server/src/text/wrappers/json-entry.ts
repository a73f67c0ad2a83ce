import type { Level } from '../../model/record';
import { LIMITS } from '../../model/sink';
import type { Line, Span } from '../../model/source';
import { withoutDebris } from '../debris';
import { codesOf, readEpochMs, readIsoStamp } from '../numbers';
import { type Anchors, isAnchorAt } from '../reader';
import { extentOf, joinLines, sliceLine } from '../source-map';
import { unescapeBackslashes } from './escapes';
import { JsonLayout } from './json-layout';
import { type JsonMember, objectAt, pathToObject } from './json-object';
import { type Envelope, type Header, joinSources, type Unwrapped } from './wrapper';

export interface JsonEntry {
  members: JsonMember[];
  extent: Span;
  source: string;
}

type Role = 'text' | 'time' | 'collected' | 'level' | 'writer' | 'component' | 'caller' | 'file' | 'pid' | 'stream';

const ROLES = new Map<string, Role>(
  Object.entries({
    text: ['msg', 'log', 'message', 'Message', 'MESSAGE', '@message', 'line', 'textPayload', 'log_s', 'properties'],
    time: ['ts', 'timestamp'],
    collected: ['time', '@timestamp', 'TimeGenerated'],
    level: ['level', 'severity'],
    writer: ['pod', 'pod_name', 'PodName', 'logStreamName', '@logStream', '_HOSTNAME'],
    component: ['container', 'container_name', 'component', 'component_name', 'category', 'Category'],
    caller: ['caller'],
    file: ['file'],
    pid: ['pid'],
    stream: ['stream'],
  }).flatMap(([role, keys]) => keys.map((key) => [key, role as Role] as const)),
);
/** The keys of `--logging-format=json` and of etcd's zap logger that stand for the klog header. */
const HEADER_KEYS = new Set(['ts', 'msg', 'v', 'caller', 'level']);
const [QUOTE] = codesOf('"');
const LEVELS: Record<string, Level> = { w: 'W', e: 'E', c: 'F', f: 'F', p: 'F' };

type Roles = Partial<Record<Role, JsonMember>>;

/** Making a layout costs as much as scanning a hundred entries. */
const ENTRIES_A_LAYOUT = 128;
const MAX_LAYOUT_CHARS = 4000;
/** Docker cuts at 16 KB, which are fewer characters if some are not ASCII. */
const DOCKER_PIECE_CHARS = 16_000;

/** What follows for every entry that has one layout. */
interface Usual {
  layout: JsonLayout;
  outerSource: string;
  envelope: Envelope;
  isPiece: boolean;
}

/** Turns a JSON object into log text: either it carries a line of the log, or it is itself a record. */
export class EntryReader {
  /** How many entries held log text. */
  count = 0;
  /** Docker cuts long lines into entries, of which only the last ends in a line break. */
  private pieces: Line[] = [];
  private piecesEnvelope: Envelope = { source: '' };

  private usual: Usual | undefined;

  constructor(private readonly anchors: Anchors) {}

  get isOpen(): boolean {
    return this.pieces.length > 0;
  }

  read(entry: JsonEntry, out: Unwrapped): void {
    const { anchors } = this;
    const roles = rolesOf(entry);
    // Under a key that is not a known one, log text is told by its anchor.
    const isKnownKey = roles.text && (roles.time?.key === 'ts' || roles.stream || holdsAnchor(roles.text, anchors));
    const member = isKnownKey ? roles.text : (entry.members.find((other) => holdsAnchor(other, anchors)) ?? roles.text);
    if (!member || (!isKnownKey && isApiObject(entry) && !holdsAnchor(member, anchors))) return;
    this.count++;
    const text = contentOf(member, entry.extent);
    const source = sourceOf(entry.source, roles);
    const isPiece = member.key === 'log' && roles.stream !== undefined;
    if (this.count % ENTRIES_A_LAYOUT === 0 && member === roles.text)
      this.usual = usualOf(entry, roles, member, source, isPiece);
    const time = rawOf(roles.time ?? roles.collected);
    if (isPiece) return this.readPiece(text, { source, time }, out);
    this.flush(out);

    const isOwnRecord = member.key === 'msg' && roles.time?.key === 'ts' && anchors.headerEnd(text.text, 0) < 0;
    if (isOwnRecord)
      out(anchors.isLaterLine(text.text, 0) ? text : asOneMessage(entry, member, text), {
        source,
        time,
        header: headerOf(entry, roles),
      });
    else if (roles.time && roles.level && isBareMessage(text.text, anchors))
      out(text, { source, time, header: headerOf(entry, roles) });
    else out(text, { source, time });
  }

  /** Reads a line that is one entry in the layout of the earlier ones. Returns false, and does nothing, for any other. */
  readUsual(line: Line, outerSource: string, out: Unwrapped): boolean {
    const { usual } = this;
    const text = usual?.outerSource === outerSource ? usual.layout.contentOf(line, this.anchors) : undefined;
    if (!usual || !text) return false;
    if (usual.isPiece) this.readPiece(text, usual.envelope, out);
    else {
      this.flush(out);
      out(text, usual.envelope);
    }
    return true;
  }

  /** Takes an entry that is, or holds, a record of its own. `start` is its first line. */
  readObject({ members, extent, source }: JsonEntry, start: Line, isCutOff: boolean, out: Unwrapped): boolean {
    const path = pathToObject(members, this.anchors.objects);
    if (!path) return false;
    this.count++;
    const around = members.filter((member) => path.length > 0 && member.path[path.length - 1] !== path.at(-1));
    const writer = sourceOf(source, rolesOf({ members: around, extent, source }));
    out(joinLines([start], extent), { source: writer, object: isCutOff ? {} : objectAt(path, members) });
    return true;
  }

  /** A string in an array, as in Loki's `[time, line]` pairs. */
  readElement(element: JsonMember, entry: JsonEntry | undefined, source: string, out: Unwrapped): void {
    if (!holdsAnchor(element, this.anchors)) return;
    const roles = entry ? rolesOf(entry) : {};
    if (roles.text) return;
    this.count++;
    this.flush(out);
    out(contentOf(element, extentOf(element.line, element.start, element.end)), { source: sourceOf(source, roles) });
  }

  flush(out: Unwrapped): void {
    const { pieces } = this;
    if (pieces.length === 0) return;
    this.pieces = [];
    const extent = { start: extentOf(pieces[0]).start, end: extentOf(pieces[pieces.length - 1]).end };
    out(pieces.length === 1 ? pieces[0] : withoutDebris(joinLines(pieces, extent)), this.piecesEnvelope);
  }

  fork(): EntryReader {
    return Object.assign(new EntryReader(this.anchors), this, { pieces: [...this.pieces] });
  }

  private readPiece(text: Line, envelope: Envelope, out: Unwrapped): void {
    const isLast = text.text.endsWith('\n');
    // Other collectors use Docker's keys but drop every line break, so a piece that starts like a line is one.
    const mayStart = this.isOpen && this.pieces[this.pieces.length - 1].text.length < DOCKER_PIECE_CHARS;
    if (mayStart && (isAnchorAt(this.anchors, text.text) || /^(?:\t|\{"|\[[-+]\]|, | >)/.test(text.text)))
      this.flush(out);
    if (isLast && !this.isOpen) return out(text, envelope);
    this.pieces.push(text);
    this.piecesEnvelope = envelope;
    if (isLast || extentOf(text).end - extentOf(this.pieces[0]).start > LIMITS.recordChars) this.flush(out);
  }
}

/** Undefined unless the entry is a line of its own, and its other members say no more than who wrote it. */
function usualOf(
  entry: JsonEntry,
  roles: Roles,
  content: JsonMember,
  source: string,
  isPiece: boolean,
): Usual | undefined {
  const { line } = content;
  const { start, end } = extentOf(line);
  const isWholeLine =
    start === entry.extent.start && end === entry.extent.end && line.text.startsWith('{"') && line.text.endsWith('}');
  const mayHoldHeader = roles.time && (roles.level || roles.time.key === 'ts');
  const rest = line.text.slice(0, content.start) + line.text.slice(content.end);
  if (!isWholeLine || mayHoldHeader || rest.length > MAX_LAYOUT_CHARS || /\[|\}[\s,]*\{/.test(rest)) return undefined;
  const varying = entry.members.filter(
    (member) =>
      /["\d]/.test(line.text[member.start]) && !['text', 'writer', 'component'].includes(ROLES.get(member.key) ?? ''),
  );
  return {
    layout: new JsonLayout(line.text, content, varying),
    outerSource: entry.source,
    envelope: { source },
    isPiece,
  };
}

/** An Event or a condition in `cluster-info dump` has a message too. */
function isApiObject({ members }: JsonEntry): boolean {
  return members.some(({ key }) => key === 'resourceVersion' || key === 'lastTransitionTime');
}

function rolesOf(entry: JsonEntry): Roles {
  const roles: Roles = {};
  for (const member of entry.members) {
    const role = ROLES.get(member.key);
    if (!role || !(isString(member) || role === 'time' || role === 'pid')) continue;
    // Cloud Logging has a `line` too: the number in `sourceLocation`.
    if (member.key === 'line' && /^\d+$/.test(rawOf(member))) continue;
    roles[role] ??= member;
  }
  return roles;
}

function isString(member: JsonMember): boolean {
  return member.line.text.charCodeAt(member.start) === QUOTE;
}

function contentEnd({ line, start, end }: JsonMember): number {
  return end - start > 1 && line.text.charCodeAt(end - 1) === QUOTE ? end - 1 : end;
}

function rawOf(member: JsonMember | undefined): string {
  return member ? member.line.text.slice(member.start + (isString(member) ? 1 : 0), contentEnd(member)) : '';
}

function contentOf(member: JsonMember, extent: Span): Line {
  return unescapeBackslashes(member.line, member.start + 1, contentEnd(member), extent);
}

function holdsAnchor(member: JsonMember, anchors: Anchors): boolean {
  if (!isString(member)) return false;
  const text = rawOf(member);
  return anchors.find(text, 0) >= 0 || (text.includes('{') && anchors.objects.isIn(text));
}

function isBareMessage(text: string, anchors: Anchors): boolean {
  return !/^[\s{]/.test(text) && (anchors.isLaterLine(text, 0) || anchors.find(text, 0) < 0);
}

function sourceOf(outer: string, roles: Roles): string {
  // In a record of the apiserver's own, `pod` is the pod that the message is about.
  if (roles.time?.key === 'ts' && roles.text?.key === 'msg') return outer;
  return joinSources(outer, joinSources(rawOf(roles.writer), rawOf(roles.component)));
}

function headerOf(entry: JsonEntry, roles: Roles): Header {
  const ownMember = (key: string): JsonMember | undefined => entry.members.find((member) => member.key === key);
  // From 1.23 an error is a record without a verbosity. Before, only its `err` tells.
  const isError = !ownMember('v') || (ownMember('err') !== undefined && rawOf(ownMember('v')) === '0');
  return {
    level: roles.level ? (LEVELS[rawOf(roles.level).charAt(0).toLowerCase()] ?? 'I') : isError ? 'E' : 'I',
    stamp: readEpochMs(rawOf(roles.time)) || readIsoStamp(rawOf(roles.time), 0),
    pid: Number(rawOf(roles.pid)) || 0,
    caller: roles.file ? `${rawOf(roles.file)}:${rawOf(ownMember('line'))}` : rawOf(roles.caller) || undefined,
  };
}

/** The message as klog's text format prints it, `"Message" key=value`, so that one set of rules reads both. */
function asOneMessage(entry: JsonEntry, message: JsonMember, text: Line): Line {
  const pairs = entry.members.filter((member) => member.path.length === 0 && !HEADER_KEYS.has(member.key));
  if (pairs.length === 0) return text;
  const pieces = [sliceLine(message.line, message.start, message.end)];
  const isErr = (member: JsonMember): number => Number(member.key === 'err');
  for (const { key, line, start, end } of pairs.sort((a, b) => isErr(b) - isErr(a))) {
    const label = ` ${key}=`;
    pieces.push({ ...sliceLine(line, Math.max(0, start - label.length)), text: label }, sliceLine(line, start, end));
  }
  return joinLines(pieces, entry.extent);
}
