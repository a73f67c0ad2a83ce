import { type LoggedRequest, programOf, type RequestShape } from '../../model/request';
import { sharedCopyOf } from '../../common/strings';
import { Names, OVERFLOW_NAME } from '../names';

export const MAX_SHAPES = 100_000;
const NODE_USER = 'system:node:';
/** A thousand kubelets do the same few things, and would each have a sum of their own for every second. */
export const ALL_NODES = `${NODE_USER}*`;

const RECENT_SLOTS = 1024;

interface Recent {
  id: number;
  userAgent: string;
}

/** Gives each distinct shape of request a number. */
export class Shapes {
  readonly list: RequestShape[] = [];
  hasOverflowed = false;
  /**
   * One more than each number, at a hash of all its fields or in the next free slot. Joining the fields into a key for a Map
   * costs twice as much.
   */
  private slots = new Uint32Array(16);

  /** Most requests are like a recent one, and their lengths find it without a hash of all their characters. */
  private readonly recent = new Array<Recent | undefined>(RECENT_SLOTS);

  constructor(private readonly capacity = MAX_SHAPES) {}

  idOfRequest(request: LoggedRequest): number {
    const { user, userAgent, verb } = request;
    const shape: RequestShape = {
      basis: request.basis,
      user: user.startsWith(NODE_USER) ? ALL_NODES : clipped(user),
      client: '',
      verb: clipped(verb),
      group: clipped(request.group),
      version: clipped(request.version),
      resource: clipped(request.resource),
      subresource: clipped(request.subresource),
      namespace: verb === 'list' ? clipped(request.namespace) : '',
      code: request.code,
      traits: request.traits,
      priorityLevel: clipped(request.priorityLevel),
      removedIn: clipped(request.removedIn),
      failedOpen: clipped(request.failedOpen),
    };
    const lengths = ((shape.user.length * 31 + userAgent.length) * 31 + shape.resource.length) * 31 + verb.length;
    const slot =
      Math.imul(lengths * 31 + shape.code + shape.traits + shape.subresource.length, 0x9e3779b1) >>>
      (Math.clz32(RECENT_SLOTS) + 1);
    const recent = this.recent[slot];
    if (recent?.userAgent === userAgent) {
      shape.client = this.list[recent.id].client;
      if (areSame(this.list[recent.id], shape)) return recent.id;
    }
    shape.client = clipped(programOf(userAgent));
    const id = this.idOf(shape);
    if (recent?.userAgent === userAgent) recent.id = id;
    else if (userAgent.length <= Names.MAX_CHARS) this.recent[slot] = { id, userAgent: sharedCopyOf(userAgent) };
    return id;
  }

  idOf(shape: RequestShape): number {
    const slot = this.slotOf(shape);
    if (this.slots[slot] !== 0) return this.slots[slot] - 1;
    return this.list.length < this.capacity ? this.add(shape, slot) : this.idOfOverflow(shape);
  }

  private slotOf(shape: RequestShape): number {
    const { slots, list } = this;
    let slot = hashOf(shape) >>> (Math.clz32(slots.length) + 1);
    while (slots[slot] !== 0 && !areSame(list[slots[slot] - 1], shape)) slot = (slot + 1) % slots.length;
    return slot;
  }

  private add(shape: RequestShape, slot: number): number {
    const copy = { ...shape };
    for (const key of NAMED) copy[key] = sharedCopyOf(shape[key]);
    this.slots[slot] = this.list.push(copy);
    if (2 * this.list.length > this.slots.length) {
      this.slots = new Uint32Array(4 * this.slots.length);
      this.list.forEach((known, id) => (this.slots[this.slotOf(known)] = id + 1));
    }
    return this.list.length - 1;
  }

  private idOfOverflow(shape: RequestShape): number {
    this.hasOverflowed = true;
    const other = { ...shape };
    for (const key of NAMED) other[key] = '';
    other.user = other.client = other.verb = other.resource = OVERFLOW_NAME;
    const slot = this.slotOf(other);
    return this.slots[slot] !== 0 ? this.slots[slot] - 1 : this.add(other, slot);
  }
}

const NAMED = [
  'user',
  'client',
  'verb',
  'group',
  'version',
  'resource',
  'subresource',
  'namespace',
  'priorityLevel',
  'removedIn',
  'failedOpen',
] as const;

function clipped(name: string): string {
  return name.length > Names.MAX_CHARS ? name.slice(0, Names.MAX_CHARS) : name;
}

function hashOf(shape: RequestShape): number {
  let hash = shape.code + (shape.traits << 10);
  hash = mixIn(mixIn(mixIn(mixIn(hash, shape.user), shape.client), shape.verb), shape.group);
  hash = mixIn(mixIn(mixIn(mixIn(hash, shape.version), shape.resource), shape.subresource), shape.namespace);
  return mixIn(mixIn(mixIn(hash, shape.priorityLevel), shape.removedIn), shape.failedOpen);
}

/** FNV-1a, of the last `most` characters. V8 holds strings in many forms, and would look up `text.charCodeAt` for each character once it has seen five. */
export function mixIn(hash: number, text: string, most = text.length): number {
  for (let { length } = text, at = Math.max(0, length - most); at < length; at++)
    hash = Math.imul(hash ^ String.prototype.charCodeAt.call(text, at), 0x01000193);
  return Math.imul(hash, 0x01000193);
}

function areSame(a: RequestShape, b: RequestShape): boolean {
  return (
    a.code === b.code &&
    a.traits === b.traits &&
    a.basis === b.basis &&
    a.user === b.user &&
    a.client === b.client &&
    a.verb === b.verb &&
    a.group === b.group &&
    a.version === b.version &&
    a.resource === b.resource &&
    a.subresource === b.subresource &&
    a.namespace === b.namespace &&
    a.priorityLevel === b.priorityLevel &&
    a.removedIn === b.removedIn &&
    a.failedOpen === b.failedOpen
  );
}
