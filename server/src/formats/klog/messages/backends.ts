import { causeOf, httpStatusOf } from '../../causes';
import { defineRules } from '../../../model/rule';

const KUBELET_PATH = String.raw`\/(?:containerLogs|exec|attach|portForward|checkpoint)\/`;
const HOST = String.raw`(?:\[[\da-f:.]+\]|[\w.-]+)`;
const KUBELET_ADDRESS = new RegExp(
  String.raw`https:\/\/(${HOST}:\d+)(?:${KUBELET_PATH}|(?<=:10250)\/)|(?:dial tcp|while dialing) (${HOST}:\d+)|lookup ([\w.-]+)`,
);

/** Messages about the servers that the apiserver passes requests on to. */
export const BACKEND_RULES = defineRules([
  {
    code: 'conversion-webhook-failure',
    severity: 'error',
    title: 'A conversion webhook failed',
    explanation: 'A conversion webhook has no failure policy: reads and watches that need the conversion fail with it.',
    checks: ["Check the Service and caBundle under the CRD's spec.conversion.webhook."],
    infoStart: /"Retrying watch after|storage\/cacher\.go/,
    needle: 'conversion webhook for',
    pattern:
      /conversion webhook for (?<group>[\w.-]+)\/\w+, Kind=(?<kind>\w+) (?:failed: |(?=returned invalid))(?<error>.*)/,
    read: ({ group, kind, error = '' }, message) => {
      const plural = /storage\/cacher\.go:\/[\w.-]+\/(\w+)|^cacher \((\w+)\.[\w.-]+\)/.exec(message);
      const cause = causeOf(error.replace(/\\+"/g, '"')).code;
      return { subject: `${kind}.${group}`, detail: `${cause} ${plural?.[1] ?? plural?.[2] ?? ''}` };
    },
    samples: [
      'E failed to prepare current and previous objects: conversion webhook for example.com/v1, Kind=Widget failed: Post "https://w.shop.svc:443/convert?timeout=30s": EOF',
    ],
  },
  {
    code: 'apiservice-failure',
    severity: 'warning',
    title: 'An aggregated API did not answer',
    explanation: 'Its group is missing from discovery meanwhile, which also holds up namespace deletion.',
    checks: ['Run `kubectl get apiservices`, and check the Service and pods of any that is not available.'],
    infoStart: /"changing APIService availability/,
    pattern:
      /^(?<subject>v\w+\.[\w.-]+) failed with: (?:failing or missing response|bad status)|^(?:loading OpenAPI spec for "|Error updating APIService "|failed to download (?=v\d))(?<subject2>[\w.-]+)(?:" failed with|" with err|: )|^"changing APIService availability" name="(?<subject3>[^"]+)".* newStatus="False"|^error resolving (?<service>[\w-]+\/[\w-]+):/,
    // The aggregator answers its own OpenAPI download with 503 once it has marked the API unavailable, for any cause.
    read: ({ subject2, service = '' }, message) => {
      const isEcho = subject2 !== undefined && /Body: service unavailable|list of group versions/.test(message);
      return { detail: isEcho ? '' : [causeOf(message).code, httpStatusOf(message), service].join(' ') };
    },
    samples: [
      'E v1beta1.metrics.k8s.io failed with: failing or missing response from https://10.0.0.9:443/apis/metrics.k8s.io/v1beta1: EOF',
      'W failed to download v1beta1.metrics.k8s.io: failed to retrieve openAPI spec, http error: ResponseCode: 503, Body: service unavailable',
      'E error resolving kube-system/metrics-server: service "metrics-server" not found',
    ],
  },
  {
    code: 'kubelet-unreachable',
    severity: 'warning',
    title: 'A kubelet could not be reached',
    explanation: '`kubectl logs`, `exec`, `attach` and `port-forward` fail for the pods on that node.',
    checks: ['Check that the kubelet runs, and that the control plane can reach its port.'],
    pattern: new RegExp(
      String.raw`^(?:apiserver received an error that is not an metav1\.Status: |"?(?:Proxy|Error) |(?=error dialing))(?!.*(?:context canceled|operation was canceled|calling webhook))` +
        String.raw`.*?(?:error dialing backend|https:\/\/${HOST}:\d+${KUBELET_PATH}|https:\/\/${HOST}:10250\/(?!apis\/|openapi\/))`,
    ),
    read: (_, message) => ({
      subject: KUBELET_ADDRESS.exec(message)?.slice(1).find(Boolean),
      detail: causeOf(message).code,
    }),
    samples: [
      'E apiserver received an error that is not an metav1.Status: &errors.errorString{s:"error dialing backend: dial tcp 10.0.0.9:10250: i/o timeout"}',
      'E apiserver received an error that is not an metav1.Status: &url.Error{Op:"Get", URL:"https://node-1:10250/containerLogs/shop/web/app", Err:(*net.OpError)(0xc0)}: Get "https://node-1:10250/containerLogs/shop/web/app": No agent available',
    ],
  },
  {
    code: 'tunnel-failure',
    severity: 'warning',
    title: 'The egress tunnel failed',
    explanation: 'Calls to webhooks, aggregated APIs and kubelets go through it, and fail with it.',
    checks: ['Check the Konnectivity server beside the apiserver, and that its agents are connected.'],
    pattern: /^failed to create connection to uds name|^"?readTimeout has been reached|No agent available/,
    samples: ['E failed to create connection to uds name /run/konnectivity.socket, error: connect: connection refused'],
  },
  {
    code: 'peer-proxy-failure',
    severity: 'warning',
    title: 'Requests could not be passed to another apiserver',
    explanation:
      'During an upgrade, a request for a resource that this apiserver does not serve goes to one that does.',
    checks: ['Check --peer-ca-file and --peer-advertise-ip on each apiserver.'],
    pattern:
      /^"?(?:Error while proxying request to destination apiserver|error finding serviceable-by apiservers|(?:gvr|GVR) .* is not served by anything|error fetching ip and port of remote server|failed to (?:get peer ip from storage lease|build proxy round tripper)|invalid address found for server)/,
    samples: ['E "Error while proxying request to destination apiserver" err="EOF"'],
  },
  {
    code: 'audit-failure',
    severity: 'error',
    title: 'Audit events were lost',
    explanation: 'The audit backend could not write or send them. In blocking-strict mode their requests fail too.',
    checks: ["Check the audit log's disk, or the server in --audit-webhook-config-file."],
    pattern: /^Error in audit plugin '(?<subject>[^']*)'|^failed to create audit event/,
    samples: ["E Error in audit plugin 'buffered' affecting 1 audit events: audit buffer queue blocked"],
  },
  {
    code: 'image-policy-failure',
    severity: 'warning',
    title: 'The image policy webhook failed',
    explanation: 'Pods were admitted unchecked, or refused, as its defaultAllow says.',
    checks: ["Check the server in the ImagePolicyWebhook's kubeconfig."],
    pattern: /^"?resource (?:allowed in spite of|not allowed due to) webhook backend failure/,
    samples: ['E "resource not allowed due to webhook backend failure" err="EOF"'],
  },
]);
