// What a path says of a file, before any of it is read.
import { COMPONENT_NAMES, COMPONENTS, type LogFormat } from './components';
import { OTHER_FILE, OTHER_SERVER } from './others';

export type PathMeaning =
  /** Where a log of the control plane is kept, or called what one is called. Only a tool's layout gives `node`. */
  | { kind: 'expected'; format: LogFormat; node?: string }
  /** A log that could pass for one of ours by its content. */
  | { kind: 'other-server' }
  | { kind: 'archive' }
  /** It could be a log under a name that somebody chose. */
  | { kind: 'unknown' }
  | { kind: 'other' };

const NAME = '[^/_]+';
/** Where tools keep a container's log. */
const POD_LAYOUTS = [
  // The kubelet, and so kind, Prow and sosreport.
  `(?<namespace>${NAME})_(?<pod>${NAME})_${NAME}/(?<container>[^/]+)/\\d+\\.log[^/]*`,
  `(?<pod>${NAME})_(?<namespace>${NAME})_(?<container>${NAME})-[0-9a-f]{12,64}\\.log[^/]*`,
  // must-gather
  '(?<namespace>[^/]+)/pods/(?<pod>[^/]+)/(?<container>[^/]+)/\\k<container>/logs/.+',
  // troubleshoot.sh
  'pods/logs/(?<namespace>[^/]+)/(?<pod>[^/]+)/(?<container>[^/]+?)(?:-previous)?\\.log',
  // Rancher's collector, which joins the namespace and the pod with a dash.
  'podlogs/(?:(?<namespace>kube-system)-)?(?<pod>[^/]+?)(?:-previous)?',
  // sosreport
  '(?<namespace>[^/]+)/podlogs/(?<pod>[^/]+)/[^/]+',
  // kubectl cluster-info dump
  '(?<namespace>kube-system)/(?<pod>[^/]+)/logs\\.txt',
].map((layout) => new RegExp(`(?:^|/)${layout}$`));

/** must-gather names these for their node. */
const NODE_FILE = /(?:^|\/)(?:audit_logs|static-pods)\/kube-apiserver\/([^/]+?)-(?:audit|termination)[^/]*$/;

const ARCHIVE = /\.(?:tar|tgz|tar\.gz|txz|xz|zip)$/i;
/** Manifests, keys, programs, data and documents; a half-written rotation; what macOS adds to an archive. */
const NO_LOG =
  /\.(?:ya?ml|toml|conf|ini|service|crt|key|pem|db|wal|snap|pb|pprof|so|exe|sh|py|go|[cm]?[jt]s|map|css|html?|xml|md|pdf|png|jpe?g|gif|svg|tmp)(?:\.gz)?$|(?:^|\/)\._[^/]*$/i;

export function meaningOfPath(path: string): PathMeaning {
  if (NO_LOG.test(path)) return { kind: 'other' };
  if (ARCHIVE.test(path)) return { kind: 'archive' };
  const nodeOfFile = NODE_FILE.exec(path)?.[1];
  if (nodeOfFile)
    return { kind: 'expected', format: path.includes('audit_logs/') ? 'audit' : 'apiserver', node: nodeOfFile };
  for (const layout of POD_LAYOUTS) {
    const pod = layout.exec(path)?.groups;
    if (pod) return meaningOfPod(pod);
  }
  // Folders further up are named for the ticket or the job: `etcd-outage`, `ci-kubelet-serial`.
  const [folder, name] = ['', ...path.split('/')].slice(-2);
  if (OTHER_SERVER.test(path.includes('audit_logs/') ? path : `${folder}/${name}`)) return { kind: 'other-server' };
  const named = /audit/i.test(name) ? 'audit' : COMPONENT_NAMES.find((one) => COMPONENTS[one].paths.file.test(name));
  if (!named && OTHER_FILE.test(name)) return { kind: 'other' };
  const format =
    named ?? (folder === 'audit' ? folder : COMPONENT_NAMES.find((one) => COMPONENTS[one].paths.folder?.test(folder)));
  return format ? { kind: 'expected', format } : { kind: 'unknown' };
}

/** The format that a file is laid out or named as. */
export function expectedFormatOf(path: string): LogFormat | undefined {
  const meaning = meaningOfPath(path.replaceAll('\\', '/').replace(/\.xz(?:\/.*)?$/, ''));
  return meaning.kind === 'expected' ? meaning.format : undefined;
}

function meaningOfPod({ namespace, pod, container }: Record<string, string | undefined>): PathMeaning {
  for (const format of COMPONENT_NAMES) {
    const { paths } = COMPONENTS[format];
    const node = paths.pod?.exec(`${namespace}/${pod}`)?.[1];
    if (node && (container === undefined || paths.container?.test(container)))
      return { kind: 'expected', format, node };
  }
  return { kind: /(?:apiserver|etcd)$/.test(container ?? '') ? 'other-server' : 'other' };
}
