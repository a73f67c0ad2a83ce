// Who etcd's members are. A log gives an ID in one line, an address in another and a name in a third, often in another file.
import { groupBy, joinRows, partitionPoint } from '../../common/rows';
import { eachRow, finish, type Work } from '../../common/work';
import type { RuleCode } from '../../components/components';
import { readDetail, type Tags } from '../../formats/etcd/messages/detail';
import type { Case } from '../case';
import { oncePerCase } from '../once';

const TELLING: RuleCode[] = [
  'etcd-start',
  'etcd-member',
  'etcd-leader-elected',
  'etcd-leader-lost',
  'etcd-election',
  'etcd-no-leader',
  'etcd-cluster-mismatch',
  'etcd-peer-lost',
  'etcd-peer-active',
];
/** Every machine has these, so they tell no member from another. */
export const LOCAL_ADDRESS = /^(?:127\.0\.0\.1|localhost|\[::1\]|0\.0\.0\.0)(?::|$)/;

/** One that was replaced at the same address is the same member, with its latest ID. */
export interface Member {
  id?: string;
  name?: string;
  /** `HOST:PORT`, as its peers reach it. */
  address?: string;
  clientAddress?: string;
  cluster?: string;
  dataDir?: string;
  /** The machine that its log is filed under. */
  node?: string;
  /** Those that wrote its log. Empty if only its peers tell of it. */
  writers: number[];
  /** The period of its own log; NaN without one. */
  firstMs: number;
  lastMs: number;
}

/** The rows of one writer from a start on, or from where a paste goes on with another member's log. */
interface Stretch extends Tags {
  fromRow: number;
  member?: Member;
}

export class Members {
  readonly all: Member[] = [];
  private readonly byId = new Map<string, Member>();
  private readonly byAddress = new Map<string, Member>();
  private readonly stretchesOf = new Map<number, Stretch[]>();
  private readonly details = new Map<number, Tags & { cause: string }>();

  private constructor(private readonly theCase: Case) {}

  static *find(theCase: Case): Work<Members> {
    const members = new Members(theCase);
    const { writer } = theCase.index.messages;
    const rows = joinRows(TELLING.map((code) => theCase.messagesOf(code))).sort();
    const byWriter = yield* groupBy(rows, (row) => writer[row]);
    for (const [id, { records }] of theCase.index.writers.list.entries())
      if (records > 0 && theCase.components.componentOf[id] === 'etcd')
        members.stretchesOf.set(id, yield* members.readStretches(byWriter.get(id) ?? []));
    yield* members.readPeers(rows);
    yield* members.placeStretches();
    members.all.sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
    return members;
  }

  /** What the rule that took a row read in it. */
  tagsOf(row: number): Tags & { cause: string } {
    const id = this.theCase.index.messages.detail[row];
    const tags = this.details.get(id) ?? readDetail(this.theCase.detailOf(row));
    this.details.set(id, tags);
    return tags;
  }

  /** Undefined for a row of another component. */
  authorOf(row: number): Member | undefined {
    const stretches = this.stretchesOf.get(this.theCase.index.messages.writer[row]);
    return stretches?.[partitionPoint(stretches.length, (at) => stretches[at].fromRow <= row) - 1].member;
  }

  withId(id: string): Member | undefined {
    return this.byId.get(id);
  }

  /** The one that `writer` reaches at `HOST:PORT`, or that calls from `HOST`. */
  at(address: string, writer: number): Member | undefined {
    const only = (found: Member[]): Member | undefined => (found.length === 1 ? found[0] : undefined);
    const { index, components } = this.theCase;
    if (LOCAL_ADDRESS.test(address)) {
      const { log } = index.writers.list[writer];
      const isBeside = ({ node, writers }: Member): boolean =>
        node === components.nodeOfLog[log] || writers.some((other) => index.writers.list[other].log === log);
      const same = only(this.all.filter(({ clientAddress }) => clientAddress === address));
      return same ?? only(this.all.filter(isBeside)) ?? only(this.all);
    }
    const isOnHost = ({ address: own, node }: Member): boolean => hostOf(own ?? node ?? '') === hostOf(address);
    return this.all.find(({ clientAddress }) => clientAddress === address) ?? only(this.all.filter(isOnHost));
  }

  private *readStretches(rows: number[]): Work<Stretch[]> {
    const stretches: Stretch[] = [{ fromRow: 0 }];
    yield* eachRow(rows.length, (at) => {
      const row = rows[at];
      const tags = this.tagsOf(row);
      const { self } = stretches[stretches.length - 1];
      if (this.theCase.codeOf(row) === 'etcd-start' || (self && tags.self && self !== tags.self))
        stretches.push({ fromRow: row });
      const stretch = stretches[stretches.length - 1];
      for (const key of ['self', 'cluster', 'name', 'address', 'clientAddress', 'dataDir', 'peers'] as const)
        stretch[key] ??= tags[key];
    });
    return stretches;
  }

  private *readPeers(rows: Uint32Array): Work<void> {
    const { theCase } = this;
    const { subject, detail } = theCase.index.messages;
    const distinct = yield* groupBy(rows, (row) => subject[row] * 0x10000 + detail[row]);
    const told = Array.from(distinct.values(), ([row]) => row).filter(
      (row) => theCase.subjectOf(row) !== '' && theCase.codeOf(row) !== 'etcd-start',
    );
    // An address comes first, since it is what joins a member's old ID to its new one.
    const hasAddress = (row: number): number => Number(this.tagsOf(row).peerAddress !== undefined);
    for (const row of told.sort((a, b) => hasAddress(b) - hasAddress(a))) {
      const { peerAddress, peerCluster, cluster } = this.tagsOf(row);
      const member = this.join(theCase.subjectOf(row), peerAddress);
      member.cluster = peerCluster ?? member.cluster ?? cluster;
      if (hasAddress(row)) member.id = theCase.subjectOf(row);
    }
  }

  private *placeStretches(): Work<void> {
    const { index, components } = this.theCase;
    const all = [...this.stretchesOf].flatMap(([writer, stretches]) => stretches.map((one) => [writer, one] as const));
    for (const [, stretch] of all) if (stretch.self) stretch.member = this.join(stretch.self, stretch.address);
    const onHost = new Map<number | string, Member>();
    const nodeOf = (writer: number): string | undefined =>
      index.files.find(({ log }) => log === index.writers.list[writer].log)?.node || undefined;
    for (const [writer, stretches] of this.stretchesOf) {
      const member = stretches.find((stretch) => stretch.member)?.member;
      if (member) onHost.set(components.hostOf[writer], member);
    }
    for (const [writer, stretches] of this.stretchesOf) {
      const { firstMs, lastMs } = index.writers.list[writer];
      const node = nodeOf(writer) ?? (components.labelOf[writer] || undefined);
      let previous = onHost.get(components.hostOf[writer]);
      // What comes before the first start is that run's, unless it names another member.
      const told = stretches.length > 1 && !stretches[0].self ? stretches.slice(1) : stretches;
      for (const stretch of told) {
        const { self, name, address } = stretch;
        const isSame = (other: Member): boolean => other.writers.length === 0 && hostOf(other.address ?? '') === node;
        const member = (stretch.member ??=
          this.byAddress.get(address ?? '') ?? previous ?? this.all.find(isSame) ?? this.join(undefined, address));
        onHost.set(components.hostOf[writer], (previous = member));
        member.id = self ?? member.id;
        member.name = name ?? member.name;
        member.node ??= node;
        for (const key of ['cluster', 'clientAddress', 'dataDir'] as const) member[key] = stretch[key] ?? member[key];
        if (!member.writers.includes(writer)) member.writers.push(writer);
        if (!(member.firstMs <= firstMs) && Number.isFinite(firstMs)) member.firstMs = firstMs;
        if (!(member.lastMs >= lastMs) && Number.isFinite(lastMs)) member.lastMs = lastMs;
      }
      stretches[0].member ??= told[0].member;
      yield;
    }
    for (const peers of new Set(all.map(([, stretch]) => stretch.peers ?? '')))
      for (const [name, address] of peers.split(',').map((peer) => peer.split('='))) {
        const member = this.byAddress.get(address);
        if (member) member.name ??= name;
      }
  }

  private join(id: string | undefined, address: string | undefined): Member {
    // Several members on one machine differ in their ports, and k3s gives the default for whatever address it has.
    const key = address !== undefined && !(LOCAL_ADDRESS.test(address) && address.endsWith(':2380')) ? address : '';
    let member = this.byId.get(id ?? '') ?? this.byAddress.get(key);
    if (!member) this.all.push((member = { id, writers: [], firstMs: NaN, lastMs: NaN }));
    if (id) this.byId.set(id, member);
    if (key) this.byAddress.set(key, member);
    if (member.address === undefined || (key && LOCAL_ADDRESS.test(member.address))) member.address = address;
    return member;
  }
}

export const findMembers = oncePerCase((theCase) => Members.find(theCase));

/** For code that cannot yield, such as an incident's wording. The diagnosis has cached the result by then. */
export function membersOf(theCase: Case): Members {
  return finish(findMembers(theCase));
}

/** The best name that the logs give it. Empty if they give none. */
export function nameOf({ name, node, address, id }: Member): string {
  const known = [name !== 'default' && name, node, !LOCAL_ADDRESS.test(address ?? '') && address, id];
  return known.find(Boolean) || '';
}

/** A member's name in place of its ID. Any other text stays as it is. */
export function withMemberName(theCase: Case, subject: string): string {
  const member = /^[\da-f]{1,16}$/.test(subject) ? membersOf(theCase).withId(subject) : undefined;
  return member ? nameOf(member) : subject;
}

export function hostOf(address: string): string {
  return address.replace(/(?<=[^:]):\d+$/, '');
}
