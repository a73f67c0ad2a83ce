import { defineRules } from '../../../model/rule';

/** Messages of the controllers that run inside the apiserver. */
export const CONTROLLER_RULES = defineRules([
  {
    code: 'bootstrap-race',
    severity: 'info',
    isNormalAtStartUp: true,
    title: 'A system object was missing, or already there',
    explanation: 'On the first start, controllers run before the kube-system namespace exists, and try again.',
    checks: ['If it goes on after start-up, check that the kube-system namespace exists and that etcd takes writes.'],
    pattern:
      /namespaces \\?"kube-system\\?" not found|^(?:unable to (?:create|sync kubernetes service)|while syncing|"?[Ff]ailed to (?:ensure|create)).*already exists/,
    samples: [
      'E "Failed to ensure lease exists, will retry" err="namespaces \\"kube-system\\" not found" interval="200ms"',
    ],
  },
  {
    code: 'admission-not-ready',
    severity: 'warning',
    isEcho: true,
    isNormalAtStartUp: true,
    title: 'Admission was not yet ready',
    explanation: "Admission plugins refuse writes until their informers have synced, the apiserver's own writes too.",
    checks: ["Run `kubectl get --raw '/readyz?verbose'`, and see which informers have not synced."],
    needle: 'not yet ready',
    pattern: /is forbidden: not yet ready to handle request/,
    samples: ['E ipaddresses.networking.k8s.io "10.96.0.7" is forbidden: not yet ready to handle request'],
  },
  {
    code: 'cache-sync-failed',
    isCommon: true,
    severity: 'warning',
    title: 'Controllers gave up waiting for their caches',
    explanation: 'They were stopped, or their informers could not list, before start-up was complete.',
    checks: ['Look for a shutdown, or for storage errors, just before.'],
    pattern:
      /^"?(?:[Uu]nable to sync caches|timed out waiting for (?:caches to sync|initial discovery|discovery endpoint|proxy handler))/,
    samples: ['E "Unable to sync caches" logger="UnhandledError" controller="crd-autoregister"'],
  },
  {
    code: 'own-write-failed',
    isCommon: true,
    severity: 'warning',
    minCount: 3,
    title: 'The apiserver could not update its own objects',
    explanation: 'It keeps its lease, the kubernetes Service and the default roles up to date, and tries again.',
    checks: ['Read the error in the line. It is usually storage, or a webhook that covers system objects.'],
    pattern:
      /^"?(?:[Ff]ailed to (?:update lease|ensure lease exists|update node lease)|Will retry updating lease|unable to (?:sync kubernetes service|create required kubernetes system [Nn]amespace|(?:reconcile|initialize) (?:cluster)?role|get PriorityClass|refresh the (?:port|service IP|IPAddress)|update peer endpoint|get parent Service|allocate ClusterIP)|going to retry, unable to create PriorityClass|error (?:initializing|trying to sync) the default ServiceCIDR|Error (?:while listing (?:apiserver leases|lease candidates)|releasing service)|Unable to list (?:FlowSchema|PriorityLevelConfiguration) objects|kube-system\/extension-apiserver-authentication failed with|(?:Unable to remove|Error removing)(?: old)? endpoints|APF bootstrap ensurer ran into error|while syncing ConfigMap|(?:retry \d+, )?failed to update storage version)/,
    samples: ['E "Failed to update lease" err="Timeout: request did not complete"'],
  },
  {
    code: 'informer-failure',
    severity: 'warning',
    isEcho: true,
    minCount: 3,
    title: 'An informer could not list or watch',
    explanation: 'Admission, authorization and the built-in controllers read from informers, which go stale meanwhile.',
    checks: ['Read the error in the line, and try the same list with kubectl.'],
    isCommon: true,
    pattern:
      /^(?:(?!storage\/cacher)\S+\.go:\d+: |"Failed to watch" err=")[Ff]ailed to (?:list|watch) (?<subject>\*?[\w./]+)|^"Failed to watch"/,
    // A CRD was deleted, the informer was stopped, or a neighbour in the same process asked before its role was there.
    read: (_, message) => ({
      detail: /could not find the requested resource|is forbidden|context canceled/.test(message) ? 'mild' : '',
    }),
    samples: [
      'E k8s.io/client-go/informers/factory.go:160: Failed to watch *v1.Secret: failed to list *v1.Secret: Timeout',
      'E "Failed to watch" err="failed to list *v1.Secret: Timeout" logger="UnhandledError" type="*v1.Secret"',
    ],
  },
  {
    code: 'service-allocation',
    severity: 'warning',
    title: 'A Service holds an address or port that it should not',
    explanation: 'It is outside the configured range, or another Service has it too. The apiserver cannot repair that.',
    checks: ['Recreate the Service, or restore --service-cluster-ip-range and --service-node-port-range.'],
    pattern: /^the (?:cluster ?IP|node port|port) .*? for service (?<subject>\S+) .*please recreate/i,
    samples: [
      'E the cluster IP [IPv4]:10.0.0.7 for service shop/web is not within the service CIDR 10.96.0.0/12; please recreate',
    ],
  },
  {
    code: 'service-repair',
    severity: 'info',
    title: 'The record of Service addresses was repaired',
    explanation:
      'An address or port was in use but not recorded, or the reverse. The repair loop mends that by itself.',
    checks: ['If the same one comes back every few minutes, check that storage takes writes.'],
    pattern:
      /^(?:the (?:cluster ?IP|node port|IPAddress)|IPAddress)\b.*(?:; repairing|[:;] cleaning up|for later clean up|may have leaked)/i,
    samples: ['E the node port 30080 may have leaked: flagging for later clean up'],
  },
  {
    code: 'config-reload-failed',
    isCommon: true,
    severity: 'warning',
    title: 'A changed file could not be loaded',
    explanation: 'The apiserver goes on with what it loaded before, and may not start with the file as it is now.',
    checks: ['Mend the file that the error names before the next restart.'],
    pattern:
      /^"?(?:failed to (?:load|read|update|validate) authentication config|reloading authorization config|error processing encryption config file|Failed to watch (?:CA|cert and key|encryption config) file|watching manifest directory|(?:reloading|compiling) (?:admission )?manifest config|manifest webhook accessor validation failed|Initial population of .*? failed|key failed with : )/,
    read: (_, message) => ({ subject: /\b(?:open|stat|read) (\/[^\s:"]+)/.exec(message)?.[1] }),
    samples: ['E "failed to load authentication config" err="strict decoding error: unknown field"'],
  },
  {
    code: 'crd-schema',
    severity: 'warning',
    title: "A CRD's schema could not be used",
    explanation: 'Its resources may not be served, or lack server-side apply and `kubectl explain`.',
    checks: ['Run `kubectl describe crd` for the one that the error names, and read its conditions.'],
    pattern:
      /^(?:error building openapi models for (?<subject>[\w.-]+)|failed (?:to convert|converting) (?:CRD validation|schema to structural)|failed to prune defaults|CustomResourceDefinition \S+ has unexpected empty)/,
    // Without its models a CRD is still served.
    read: ({ subject }) => ({ detail: subject && 'mild' }),
    samples: [
      'E error building openapi models for widgets.example.com: ERROR $root.definitions has invalid property: anyOf',
    ],
  },
  {
    code: 'policy-failure',
    severity: 'warning',
    title: 'Admission policies could not be loaded',
    explanation: 'A ValidatingAdmissionPolicy or MutatingAdmissionPolicy, or its parameters, could not be synced.',
    checks: ["Check that the policy's paramKind is served."],
    pattern: /^encountered error syncing policies|^policy (?:dispatcher|source) context unexpectedly closed/,
    samples: [
      'E encountered error syncing policies: failed to find resource referenced by paramKind. Rescheduling policy sync',
    ],
  },
  {
    code: 'admission-failure',
    severity: 'warning',
    minCount: 3,
    title: 'An admission plugin could not use its configuration',
    explanation:
      'A ResourceQuota could not be matched against an object, or a webhook configuration could not be read.',
    checks: ['Read the error in the line, and look at recent changes to quotas and webhook configurations.'],
    pattern:
      /^"?(?:Error (?:occurred )?while matching (?:limited Scopes|resource quota)|error (?:getting webhook|updating) configuration)/,
    samples: ['E "Error occurred while matching resource quota against input object" err="invalid selector"'],
  },
  {
    code: 'managed-fields',
    severity: 'info',
    title: "An object's managedFields could not be updated",
    explanation: 'Usually the object repeats a key in a list, such as an env name. The write itself went through.',
    checks: ['Remove the duplicate that the error names.'],
    pattern: /^"?\[SHOULD NOT HAPPEN\] failed to (?:update managedFields|create (?:typed|manager))/,
    samples: [
      'E "[SHOULD NOT HAPPEN] failed to update managedFields" err="duplicate entries for key [name=\\"MODE\\"]"',
    ],
  },
  {
    code: 'risky-option',
    isCommon: true,
    severity: 'info',
    title: 'An option is deprecated or unsafe',
    explanation: 'The apiserver starts all the same, and says so once.',
    checks: ['Change the option before the next upgrade.'],
    pattern:
      /^(?:\S+ admission controller is deprecated|(?:"[^"]*"|\S+|EgressSelection name \S+) is deprecated(?: and will|, use)|unrecognized feature gate|ignoring invalid key|Auth(?:entic|oriz)ation is disabled|priority and fairness support not found|duplicate username|Use of insecure cipher|--requestheader-[\w-]+ is set without|AnonymousAuth is not allowed with|No CIDR for service cluster IPs|Dropping watch-cache-size|Audit policy contains errors|service-account-extend-token-expiration is true|the webhook cache ttl of|(?:duplicate|empty) token has been found|Setting (?:GA|deprecated) feature gate|(?:WARNING: )?\S+ built-in cloud provider is now deprecated|alpha api enabled with emulated|Deprecation warning|cannot exclude some health checks)/,
    samples: [
      'W unrecognized feature gate: NodeDisruptionExclusion',
      'W "audit.k8s.io/v1beta1" is deprecated and will be removed in a future release, use "audit.k8s.io/v1" instead',
      "W Use of insecure cipher 'TLS_RSA_WITH_3DES_EDE_CBC_SHA' detected.",
    ],
  },
  {
    code: 'endpoints-reset',
    severity: 'warning',
    isEcho: true,
    isNormalAtStartUp: true,
    minCount: 6,
    title: 'The endpoints of the kubernetes Service kept changing',
    explanation: 'This is normal at start-up and when an apiserver joins or leaves, but not over and over.',
    checks: ['Check that the apiservers keep running, and that each has its own --advertise-address.'],
    pattern: /^Resetting (?:endpoints for )?master service/,
    samples: ['W Resetting endpoints for master service "kubernetes" to [10.0.0.1]'],
  },
]);
