import { withoutCredentials } from '../../../common/credentials/mask';
import type { Rule } from '../../../model/rule';

const MAX_ERROR_CHARS = 320;
/** It goes on after a colon or a comma, and in a line that is indented by spaces. Go indents its stack with tabs. */
const UNQUOTED_ERROR = /^.*(?:(?:(?<=[:,[] *)\n(?!goroutine |Usage:)|\n(?= +\S)).+)*/;

/** The error of a last line, without the words and the quoting around it. */
export function lastWordsIn(line: string): string {
  // Without its quotes and line breaks, a credential can no longer be told.
  const message = withoutCredentials(line);
  const structured = /^"(?!command failed)([^"]+)"(?: err="((?:[^"\\]|\\.)*))?/.exec(message);
  if (structured)
    return [structured[1], ...(structured[2] ? [lastWordsIn(`"command failed" err="${structured[2]}`)] : [])].join(
      ': ',
    );
  const quoted =
    /^(?:"command failed" err=|apiserver (?:exited|panic): )(?:(?!<)"?((?:[^"\\]|\\.)*)|<\s*([^]*?)(?:\n >|$))/.exec(
      message,
    );
  const error =
    quoted?.[1]?.replace(/\\[nt]/g, ' ').replace(/\\(.)/g, '$1') ??
    quoted?.[2] ??
    UNQUOTED_ERROR.exec(message)?.[0] ??
    '';
  return error
    .replace(/^[Ee]rror: /, '')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim()
    .slice(0, MAX_ERROR_CHARS);
}

const NEIGHBOURS: [name: string, callerOrWords: RegExp][] = [
  ['cloud-controller-manager', /cloud-controller-manager/],
  ['controller-manager', /controllermanager\.go|controller-manager/],
  ['scheduler', /scheduler|server\.go:\d+(?:\] )?"?[Ll]eaderelection lost/],
  ['kubelet', /[Kk]ubelet|ContainerManager|cAdvisor/],
  ['kube-proxy', /proxier\.go|kube-proxy|ProxyServer/],
];
/** The errors after which these end their process, in pkg/kubelet/kubelet.go and in the commands' server.go. */
const NEIGHBOURS_LAST_WORDS = [
  '[Ll]eader ?election lost',
  'Failed to start (?:ContainerManager|cAdvisor)',
  'Failed to initialize internal modules',
  'Failed to listen and serve',
  'Kubelet failed to get node info',
  'failed to run Kubelet',
  'command failed" err="failed to (?:run Kubelet|load [Kk]ubelet)',
  'Error running ProxyServer',
];

/** Whose line it is, from its header and its words. */
export function neighbourOf(text: string, otherwise = 'neighbouring-component'): string {
  return NEIGHBOURS.find(([, sign]) => sign.test(text))?.[0] ?? otherwise;
}

/** In k3s, MicroK8s and the like, one process holds the apiserver and its neighbours, and any of them can end it. */
export const NEIGHBOUR_FATAL_RULE: Rule<'component-fatal'> = {
  code: 'component-fatal',
  severity: 'error',
  title: 'Another component ended the process',
  explanation: "The line is not the apiserver's. Where the two share a process, as in k3s, the apiserver ends with it.",
  checks: ["Read that component's lines just before it. A lost lease usually follows slow storage."],
  pattern: new RegExp(`^"?(?:${NEIGHBOURS_LAST_WORDS.join('|')})`),
  read: (_, message) => ({ detail: lastWordsIn(message) }),
  isCommon: true,
  samples: ['F leaderelection lost', 'E "Failed to start cAdvisor" err="inotify_init: too many open files"'],
};

/** Takes every other F line. The JSON format logs one as any other error, so the known ones are told by their words too. */
export const FATAL_RULE: Rule<'fatal'> = {
  code: 'fatal',
  isCommon: true,
  severity: 'error',
  title: 'The apiserver exited on an error',
  explanation: 'The process ends after this line.',
  checks: ['Read the error, and the lines just before it.'],
  pattern: new RegExp(
    `^(?:${[
      '"command failed"',
      'apiserver (?:exited|panic): ',
      'PostStartHook "[^"]*" failed',
      'Unable to perform initial (?!Kubernetes service)',
      'Unable to create storage backend',
      'Error (?:creating (?:leases|storage factory)|(?:building|registering) P\\w+Hook|determining service IP ranges)',
      "Couldn't open admission plugin configuration",
      'panic: ',
      'fatal error: ',
    ].join('|')}).*`,
  ),
  // The detail is how it ended: the command returned an error, a start-up hook gave up, or the Go runtime stopped it.
  // k3s relays the command's error, which the apiserver may have printed already.
  read: (_, message) => ({
    subject: lastWordsIn(message),
    detail: /^(?:panic|fatal error): /.test(message)
      ? 'runtime'
      : message.startsWith('apiserver ')
        ? 'relayed'
        : /^PostStartHook |^Unable to perform initial /.test(message)
          ? 'hook'
          : /^"command failed"|^[Ee]rror[: ]|^Unable to create storage|^Couldn't open admission|^(?:stat |invalid configuration|unable to load configmap|failed to create listener)/.test(
                message,
              )
            ? 'command'
            : '',
  }),
  samples: [
    'F PostStartHook "rbac/bootstrap-roles" failed: unable to initialize roles',
    'F Unable to perform initial IP allocation check: etcdserver: request timed out',
    'E "command failed" err="context deadline exceeded"',
    'E Error creating leases: error creating storage factory: context deadline exceeded',
  ],
};
