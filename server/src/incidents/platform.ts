// How a control plane is run, as far as its logs tell. That decides where an operator finds its flags and its logs.
import type { Case } from '../case/case';
import { membersOf } from '../case/etcd/members';
import type { Run } from '../case/run';
import { shellWord } from '../common/words';
import { meaningOfPath } from '../components/paths';
import { MAX_CONTAINER_PID } from '../index/writers';

/** By the versions, the sources, the paths and etcd's data directory. */
const SIGNS = {
  k3s: /\+k3s|\bk3s$|\/rancher\/k3s\//m,
  rke2: /\+rke2|\brke2$|\/rancher\/rke2\//m,
  rke: /^\/var\/lib\/rancher\/etcd/m,
  microk8s: /kubelite/,
  minikube: /^\[(?:container status|(?:kube-[a-z-]+|etcd) \[\w+\])\]|^\/var\/lib\/minikube\//m,
  talos: /\/kubernetes-logs\/kube-system\/|\/service-logs\/etcd/,
  openshift: /openshift-(?:kube-|etcd)/,
};

export interface Platform {
  /** `unit` is a service of systemd's, and `static-pod` is how kubeadm runs it. */
  name: keyof typeof SIGNS | 'unit' | 'static-pod';
  node: string | null;
}

/** By case, then by log. A crash loop asks for each of its exits. */
const KNOWN = new WeakMap<Case, Platform[]>();

export function platformOf(theCase: Case, log: number): Platform {
  const known = KNOWN.get(theCase) ?? [];
  KNOWN.set(theCase, known);
  return (known[log] ??= findPlatform(theCase, log));
}

function findPlatform(theCase: Case, log: number): Platform {
  const { index, components, runs } = theCase;
  const writers = index.writers.list.filter((writer, id) => writer.log === log && components.componentOf[id]);
  const { path: written = '', node: ofFile } = index.files.find((file) => file.log === log) ?? {};
  const path = written.replaceAll('\\', '/');
  const signs = [
    ...(['apiserver', 'supervisor'] as const).map((name) => runs.of(name).findLast(hasVersion)?.version),
    ...membersOf(theCase).all.map(({ dataDir }) => dataDir),
    ...new Set(writers.map(({ source }) => source)),
    path,
  ].join('\n');
  const isUnit = writers.some(
    ({ pid, source }) => /\S etcd$/.test(source) || (pid > MAX_CONTAINER_PID && /\S kube-[a-z.-]+$/.test(source)),
  );
  const name = (Object.keys(SIGNS) as (keyof typeof SIGNS)[]).find((one) => SIGNS[one].test(signs));
  // A folder with one machine's logs is as often named for a ticket as for the machine.
  const meaning = meaningOfPath(path);
  const isOfPod = ofFile === undefined || (meaning.kind === 'expected' && meaning.node !== undefined);
  const isNode = isOfPod || name === 'talos' || new Set(components.nodeOfLog).size > 1;
  return { name: name ?? (isUnit ? 'unit' : 'static-pod'), node: isNode ? components.nodeOfLog[log] : null };
}

function hasVersion({ version }: Run): boolean {
  return Boolean(version);
}

/** A command for the machine that runs the component. */
export function onHost({ name, node }: Platform, command: string): string {
  if (name === 'minikube') return `\`minikube ssh -- "sudo ${command}"\``;
  return `\`sudo ${command}\` on ${node === null ? 'its node' : shellWord(node, 'its node')}`;
}

/** The command that shows where `words` stand among the flags of `program`, such as `kube-scheduler`. Or all of them. */
export function findFlag(platform: Platform, program: string, ...words: string[]): string {
  const grep = `grep -n${words.map((word) => ` -e ${shellWord(word, program)}`).join('') || ' -e -- -e -arg'}`;
  switch (platform.name) {
    case 'k3s':
    case 'rke2':
      return onHost(platform, `${grep} -r /etc/rancher/${platform.name} /etc/systemd/system/${platform.name}*`);
    case 'microk8s':
      return onHost(platform, `${grep} /var/snap/microk8s/current/args/${program}`);
    case 'rke':
      return `\`${grep} cluster.yml\``;
    case 'talos':
      return `\`${talosctl(platform)} get machineconfig -o yaml | ${grep}\``;
    case 'openshift':
      return `\`oc get ${program.replaceAll('-', '')} cluster -o yaml | ${grep}\``;
    case 'unit':
      return onHost(platform, `systemctl cat '*${program}*' | ${grep}`);
    default:
      return onHost(platform, `${grep} /etc/kubernetes/manifests/${program}.yaml`);
  }
}

/** The command that shows whether `program` runs, and how it last ended. It needs no apiserver. */
export function showState(platform: Platform, program: string): string {
  switch (platform.name) {
    case 'k3s':
      return onHost(platform, 'journalctl -u k3s -n 100');
    case 'microk8s':
      return onHost(platform, 'journalctl -u snap.microk8s.daemon-kubelite -n 100');
    case 'rke':
      return onHost(platform, `docker ps -a --filter name=${program}`);
    case 'talos':
      return `\`${talosctl(platform)} containers -k | grep ${program}\``;
    case 'unit':
      return onHost(platform, `journalctl -u '*${program}*' -n 100`);
    default:
      return onHost(
        platform,
        program === 'rke2' ? 'journalctl -u rke2-server -n 100' : `crictl ps -a --name ${program}`,
      );
  }
}

export function showListener(platform: Platform, port: string): string {
  return platform.name === 'talos'
    ? `\`${talosctl(platform)} netstat -lp | grep :${port}\``
    : onHost(platform, `ss -ltnp 'sport = :${port}'`);
}

function talosctl({ node }: Platform): string {
  return `talosctl -n ${shellWord(node ?? '', 'NODE')}`;
}
