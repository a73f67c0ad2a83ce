import { defineRules } from '../../../model/rule';

/** Those that run as long as the apiserver does. Some others stop when their work is done, or when it fails. */
const LASTING_CONTROLLERS = [
  'kubernetes service endpoint reconciler',
  '(?:APIServiceRegistration|Discovery|Establishing|DynamicServingCertificate|\\w+Condition)Controller',
  '(?:autoregister|crd-autoregister|(?:Local|Remote)Availability|system namespaces|OpenAPI(?: V3)?) controller',
  'OpenAPI (?:V3 )?AggregationController',
  'CRDFinalizer|cluster_authentication_trust_controller|quota evaluator|API Priority and Fairness',
  '(?:controller" name=")?(?:client-ca-bundle|request-header|serving-cert)::',
].join('|');

const marker = { severity: 'marker', checks: [] as string[] } as const;

/** Messages that are no fault, but that place other things in time. */
export const MARKER_RULES = defineRules([
  {
    ...marker,
    code: 'process-start',
    title: 'A new apiserver process',
    explanation: 'Each process prints its version once, as it starts.',
    infoStart: /Version: v1\./,
    // Old kubelets and proxies have a server.go too, and print their version several hundred lines down it.
    notFrom: /controllermanager\.go|server\.go:[3-9]\d\d/,
    pattern: /^Version: (?<subject>v1\.\d+[\w.+-]*)/,
    samples: ['I Version: v1.29.4'],
  },
  {
    ...marker,
    code: 'process-serving',
    isCommon: true,
    title: 'The apiserver listens',
    explanation: 'It is ready only once its post-start hooks have run.',
    infoStart: /Serving securely on/,
    // In k3s the controller managers and the scheduler listen in the same process.
    pattern: /^Serving securely on(?! \S+:1025[789]\b)/,
    samples: ['I Serving securely on [::]:6443'],
  },
  {
    ...marker,
    code: 'process-ready',
    title: 'Start-up is nearly done',
    explanation: 'One of the last post-start hooks has run.',
    infoStart: /all system priority classes/,
    pattern: /^all system priority classes are created/,
    samples: ['I all system priority classes are created successfully or already exist.'],
  },
  {
    ...marker,
    code: 'shutdown',
    isCommon: true,
    title: 'An orderly shutdown',
    explanation: 'The apiserver was asked to stop, and is stopping its controllers.',
    infoStart: /"?Shutting down|Stopped listening|"?\[graceful-termination\]/,
    pattern: new RegExp(
      String.raw`^"?Shutting down (?:${LASTING_CONTROLLERS})|^Stopped listening on(?! \S+:1025[789]\b)|^"?\[graceful-termination\] (?:shutdown event|apiserver is exiting)`,
    ),
    samples: [
      'I Shutting down kubernetes service endpoint reconciler',
      'I "[graceful-termination] shutdown event" name="ShutdownInitiated"',
    ],
  },
  {
    ...marker,
    code: 'service-allocated',
    title: 'A Service was created',
    explanation: 'It got its cluster IP here, which is routine. Its pods may be ready only later.',
    infoStart: /"allocated clusterIPs/,
    pattern: /^"allocated clusterIPs" service=(?:"(?<subject>[^"]+)"|(?<json>\{[^}]*\}))/,
    read: ({ json }) =>
      json
        ? { subject: ['namespace', 'name'].map((key) => new RegExp(`"${key}":"([^"]*)`).exec(json)?.[1]).join('/') }
        : {},
    samples: [
      'I "allocated clusterIPs" service="shop/web" clusterIPs={"IPv4":"10.96.0.7"}',
      'I "allocated clusterIPs" service={"name":"web","namespace":"shop"} clusterIPs={"IPv4":"10.96.0.7"}',
    ],
  },
]);
