import { defineRules } from '../../../model/rule';

/** Messages about the watch cache in front of etcd. */
export const CACHE_RULES = defineRules([
  {
    code: 'object-undecodable',
    severity: 'error',
    title: 'A stored object could not be decoded',
    explanation:
      'It is damaged, or in a version that this apiserver does not know. It fails every list of its resource.',
    checks: ['Find the key with `etcdctl get --prefix --keys-only`, back it up, then migrate or delete the object.'],
    pattern:
      /^"corrupt objects"|StorageError: corrupt object|(?:ListAndWatch error|[Ff]ailed to list|current and previous objects).*(?:no kind \\?"\w+\\?" is registered|proto: (?:wrong wireType|illegal|\w+: illegal)|illegal base64 data|request to convert CR (?:from|to) an invalid group\/version)/,
    read: (_, message) => ({
      subject: /^cacher \(([a-z][\w.-]*)\)|storage\/cacher\.go:\/([\w./-]+):/.exec(message)?.slice(1).find(Boolean),
    }),
    samples: [
      'E cacher (cronjobs.batch): unexpected ListAndWatch error: failed to list *batch.CronJob: no kind "CronJob" is registered for version "batch/v2alpha1"; reinitializing...',
    ],
  },
  {
    code: 'watch-cache-reset',
    severity: 'warning',
    isEcho: true,
    minCount: 3,
    title: 'A watch cache started over',
    explanation:
      'Its watchers were closed, and each must list again. Once is expected after a CRD changes; ' +
      'a loop points to etcd, decryption or conversion.',
    checks: ['Read the error in the line, which says why the list or watch failed.'],
    pattern:
      /^"?(?<ended>Terminating all watchers from cacher)(?: (?<subject>\S+))?|^(?:cacher \((?<subject2>[^)]*)\): )?unexpected ListAndWatch error|^storage\/cacher\.go:\/(?<subject3>[\w./-]+): [Ff]ailed to list|storage is \(re\)initializing/,
    read: ({ ended }) => ({ detail: ended && 'mild' }),
    samples: [
      'E cacher (secrets): unexpected ListAndWatch error: failed to list *core.Secret: context deadline exceeded; reinitializing...',
      'W Terminating all watchers from cacher widgets.example.com',
    ],
  },
  {
    code: 'watch-trouble',
    isCommon: true,
    severity: 'warning',
    title: 'Watches were disturbed',
    explanation:
      'A watcher read too slowly, the cache lagged behind etcd, or the watch on etcd broke. Clients watch again.',
    checks: ['If it repeats, look for a slow client or for an overloaded etcd.'],
    infoStart: /Forcing \S+ watcher close/,
    pattern:
      /(?<subject>watcher close due to unresponsiveness|Too large resource version|watch chan error|failed to sync with latest state)|^\S+ watch of .*? (?<subject2>ended with)/,
    read: ({ subject, subject2 }) => ({
      subject: subject2 && 'watch ended',
      detail: subject2 || subject?.startsWith('watcher close') ? 'mild' : '',
    }),
    samples: [
      'I Forcing pods watcher close due to unresponsiveness: key: "/pods"',
      'W watch chan error: rpc error: code = Unavailable',
    ],
  },
  {
    code: 'cache-inconsistent',
    severity: 'error',
    title: 'The watch cache differs from etcd',
    explanation: 'Reads from the cache may return objects that etcd does not hold, or miss some that it does.',
    checks: ['Restart this apiserver, and report the line to Kubernetes.'],
    pattern: /Cache consistency check failed/,
    samples: ['E "Cache consistency check failed" group="" resource="pods"'],
  },
]);
