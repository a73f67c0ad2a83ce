// Replaces every word that is not known to be public, in one pass.
import { withoutCredentials } from '../../common/credentials/mask';
import { type Edit, PlainView } from '../../common/plain-view';
import { copyOf, matchesAt } from '../../common/strings';
import { addressesOf } from './addresses';
import { eachLabel } from './labels';
import { type NameKind, StandIns, UUID } from './stand-ins';
import { AUDIT_ID_COLUMN } from './table';
import { TIME_PIECE, Vocabulary } from './vocabulary';

/** A static pod is called after its component and its node, and a log file or stream likewise. */
const COMPONENT_PREFIX =
  /^(?:(?:openshift|kube|kube-system|cloud)-)*(?:apiserver(?:-audit)?|audit|etcd(?:-server|-events|-manager-main|-manager)?|scheduler|controller-manager|kube-proxy|kubelet)-(?=.)/;
const FILE_SUFFIX = new RegExp(`(?<=.)-(?:previous|audit|termination|logs?|(?:kube-)?apiserver|etcd|${TIME_PIECE})$`);
const TOP_LEVEL_DOMAIN =
  /\.(?:com|org|net|io|dev|edu|gov|mil|biz|corp|lan|cloud|bank|tech|ai|co|eu|us|uk|de|fr|nl|be|ch|at|it|es|pt|ie|se|no|dk|fi|pl|cz|hu|ro|gr|tr|ua|ru|il|ae|za|in|cn|hk|tw|jp|kr|sg|vn|au|nz|ca|mx|br|ar|cl)(?![\w-])/y;
/** Anywhere else, `E1234` can be an employee. */
const KLOG_DATE = /[IWEF]\d{4}\s+\d\d?:/y;
/** These are random, and lead from a request in one log to the same in another. Any other UUID can be a tenant's or a key's. */
const REQUEST_ID_KEY = /(?<=(?:audit[-_]?id|AUDIT: id|,UID)"?\s?[:=]\s?"?)/iy;
/** A distribution adds its commit or its name to the version. */
const COMMIT = /(?<=\bv1\.\d+\.\d+(?:-\w+\.\d+)?\+)[\da-f]{7}(?![\w-])/y;
const PATCH_LEVEL = /(?<=\bv1\.\d+\.)\d+-(?=[a-z])/y;
const KINDS: [NameKind, RegExp][] = [
  ['ns', /(?<=(?:namespaces?|system:serviceaccounts?)\W{1,3})/iy],
  ['node', /(?<=(?:nodes?|nodeName|minions|kube-node-lease\/leases)\W{1,3})/iy],
  ['client', /(?<=user-?agent\W{1,3})/iy],
  ['user', /(?<=(?:user|username|groups)\W{1,4}|system:serviceaccount:[\w-]+:)/iy],
  ['host', /(?<=:\/\/|@|lookup )/y],
];
const HOME_FOLDER = /(?<=(?:^|[\\/])(?:home|Users)[\\/])([^\\/]+)/;
const MAX_REMEMBERED = 200_000;

export class Redactor {
  private readonly vocabulary = new Vocabulary();
  private readonly standIns = new StandIns();
  /** What became of each label. */
  private readonly remembered = new Map<string, string>();

  /** By stand-in, what it stands for. */
  get mapping(): Record<string, string> {
    return this.standIns.mapping;
  }

  /** `column` is the heading above the text, if that is a cell of a table. */
  text(text: string, column = ''): string {
    return AUDIT_ID_COLUMN.test(column) && UUID.test(text) ? text : this.replaceWords(withoutCredentials(text));
  }

  node(node: string): string {
    return this.replaceWords(node, 'node');
  }

  /** A home folder is called after a person, even one whose name is a public word. */
  path(path: string): string {
    const change = (part: string, at: number): string =>
      at % 2 === 1 ? this.standIns.ofName(part, 'file') : this.replaceWords(part, 'file');
    return path.split(HOME_FOLDER).map(change).join('');
  }

  private replaceWords(original: string, kind?: NameKind): string {
    const view = new PlainView(original);
    const { text } = view;
    const edits: Edit[] = [];
    const visit = (start: number, end: number): void => {
      if (end - start === 36 && matchesAt(REQUEST_ID_KEY, text, start) && UUID.test(text.slice(start, end))) return;
      if (end - start === 5 && matchesAt(KLOG_DATE, text, start)) return;
      if (text[start - 1] === '+' && matchesAt(COMMIT, text, start)) return;
      const label = text.slice(start, end);
      if (text[start - 1] === '.' && matchesAt(PATCH_LEVEL, text, start) && !this.vocabulary.has(label))
        return visit(PATCH_LEVEL.lastIndex, end);
      let result = this.remembered.get(label) ?? this.remember(label, kind ?? kindAt(text, start));
      // A company can be called by a public word.
      if (result === label && text[end] === '.' && matchesAt(TOP_LEVEL_DOMAIN, text, end))
        if (!this.vocabulary.has(text.slice(start, TOP_LEVEL_DOMAIN.lastIndex)))
          result = this.standIns.ofName(label, 'host');
      if (result !== label) edits.push({ start, end, text: result });
    };
    let done = 0;
    for (const { start, text: address, isPublic } of addressesOf(text)) {
      eachLabel(text, done, start, visit);
      done = start + address.length;
      if (!isPublic) edits.push({ start, end: done, text: this.standIns.ofAddress(address) });
    }
    eachLabel(text, done, text.length, visit);
    return view.edited(edits);
  }

  private remember(label: string, kind: NameKind): string {
    const result = this.replaceLabel(label, kind);
    if (this.remembered.size >= MAX_REMEMBERED) this.remembered.clear();
    this.remembered.set(copyOf(label), copyOf(result));
    return result;
  }

  private replaceLabel(label: string, kind: NameKind): string {
    if (this.vocabulary.has(label)) return label;
    // Kubernetes allows a name 253 characters.
    if (label.length > 253) return this.standIns.ofName(label, kind);
    const prefix = COMPONENT_PREFIX.exec(label)?.[0];
    if (prefix) return prefix + this.replaceLabel(label.slice(prefix.length), kind === 'file' ? 'node' : kind);
    const suffix = FILE_SUFFIX.exec(label)?.[0];
    return suffix
      ? this.replaceLabel(label.slice(0, -suffix.length), kind) + suffix
      : this.standIns.ofName(label, kind);
  }
}

function kindAt(text: string, start: number): NameKind {
  return KINDS.find(([, before]) => matchesAt(before, text, start))?.[0] ?? 'name';
}
