// Which node wrote each log of a bundle, and whether they are all of one run of one cluster.

export interface FoundLog {
  /** With the bundle's own name as its first folder. */
  path: string;
  /** Where its pod or its file's name says so. */
  node?: string;
}

/** Folders that say what is in them, and not whose it is. */
const COMMON_FOLDER =
  /^(?:var|lib|logs?|kubernetes(?:-logs)?|k8s|kube-system|(?:kube-)?(?:apiserver|controller-manager|scheduler)|(?:kube-|kube-apiserver-)?audit(?:[-_]logs?)?|etcd|rancher|rke2?|k3s|server|(?:server|service|system)-?logs|(?:container|pod)logs|journald|containers|rotated|previous|old)$/i;
/** From here on, a path is the tool's own. */
const TOOL_FOLDER =
  /\/(?:(?:pods\/)?[^/_]+_[^/_]+_[^/_]+\/[^/]+\/\d+\.log|namespaces\/|audit_logs\/|static-pods\/|cluster-resources\/|sos_commands\/|kube-system\/[^/]+\/logs\.txt).*/;
const ARCHIVE_ENDING = /\.(?:tar|tgz|tar\.gz|txz|tar\.xz|xz|zip)$/i;
/** `kube-apiserver-cp-2.log`, but not `kube-apiserver-audit.log`, a previous log or a rotated one. */
const NAMED_FOR_NODE =
  /\/(?:kube-apiserver-audit|(?:kube-)?(?:apiserver|controller-manager|scheduler)|audit|etcd)[-_](?!(?:audit|previous|prev|old|new|current|exited|events)\b|\d{4})([^/]+?)(?:-previous)?\.(?:log|txt|json)[^/]*$/;

export interface Placement {
  /** By log. */
  nodes: string[];
  /** The folders that each hold a control plane of their own. Empty unless there are several. */
  runs: string[];
}

export function placeLogs(logs: FoundLog[]): Placement {
  const hosts = logs.map(({ path }) => hostFolderOf(path));
  const byHost = new Map<string, FoundLog[]>();
  logs.forEach((log, at) => byHost.get(hosts[at])?.push(log) ?? byHost.set(hosts[at], [log]));
  const namers = new Map(Array.from(byHost, ([host, neighbours]) => [host, nodeNamerOf(host, neighbours)]));
  const nodes = logs.map((log, at) => log.node ?? namers.get(hosts[at])?.(log) ?? '');

  const runOf = hosts.map((host) => host.slice(0, Math.max(0, host.lastIndexOf('/'))));
  const runs = [...new Set(runOf)];
  const fileOf = (at: number): string => `${nodes[at]} ${logs[at].path.slice(hosts[at].length)}`;
  const repeatsALog =
    new Set(logs.map((_, at) => fileOf(at))).size < new Set(logs.map((_, at) => runOf[at] + fileOf(at))).size;
  const exports = new Set(runOf.filter((_, at) => logs[at].node !== undefined));
  if (!repeatsALog && exports.size < 2) return { nodes, runs: [] };
  const nameOf = (run: string): string => run.slice(run.indexOf('/') + 1);
  // Two runs' `cp-1` are not one process that restarted.
  return { nodes: nodes.map((node, at) => `${nameOf(runOf[at])}/${node}`), runs: runs.map(nameOf) };
}

/** How many folders down a log's machine lies, for a path below the bundle. */
export function hostDepthOf(innerPath: string): number {
  return hostFolderOf(`/${innerPath}`).split('/').length - 1;
}

/** The folder that stands for the machine: the nearest that is neither a tool's nor a common one. */
function hostFolderOf(path: string): string {
  const [bundle, ...folders] = path.replace(TOOL_FOLDER, '/').split('/').slice(0, -1);
  const file = path.slice(path.lastIndexOf('/') + 1);
  // An archive is mostly named for its one folder, or its one file.
  const isWrapper = (folder: string, at: number): boolean => {
    const stem = folder.replace(ARCHIVE_ENDING, '');
    return stem !== folder && (folders.at(at + 1)?.startsWith(stem) ?? file === stem);
  };
  return [bundle, ...folders.filter((folder, at) => !COMMON_FOLDER.test(folder) && !isWrapper(folder, at))]
    .map((folder) => folder.replace(ARCHIVE_ENDING, ''))
    .join('/');
}

/** For the logs of one host folder whose paths name no pod. */
function nodeNamerOf(host: string, neighbours: FoundLog[]): (log: FoundLog) => string {
  const folder = host.slice(host.lastIndexOf('/') + 1);
  // An audit log names no node, but the pods beside it do. A collector's folder starts with its host's name.
  const pods = [...new Set(neighbours.flatMap(({ node }) => node ?? []))].sort((a, b) => b.length - a.length);
  const ofPods = pods.length === 1 ? pods[0] : pods.find((node) => folder.startsWith(node));
  const names = new Set(neighbours.flatMap(({ path }) => NAMED_FOR_NODE.exec(path)?.[1] ?? []));
  return (log) => {
    const node = (names.size > 1 ? NAMED_FOR_NODE.exec(log.path)?.[1] : undefined) ?? ofPods ?? folder;
    // A second etcd on the machine, for Events alone.
    return /\/etcd-events[^/]*$/.test(log.path) ? `${node}-events` : node;
  };
}
