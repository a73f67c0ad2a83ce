export interface Cause {
  code: string;
  pattern: RegExp;
  /** Completes "failed: …". */
  words: string;
  /** For a webhook. Other peers have checks of their own, in the file of their kind of incident. */
  check: string;
}

/** Why a call failed, whatever the peer: a webhook, etcd, an aggregated API, a KMS plugin, an issuer or a kubelet.
 * The first match wins. Most of these texts come from Go's net, TLS and HTTP packages. */
export const CAUSES: readonly Cause[] = [
  {
    // First, because it quotes the webhook's reply, which can hold any of the texts below.
    code: 'http-status',
    pattern:
      /^(?:an error on the server \(|the server (?:could not find|is currently unable|rejected|responded|reported|does not allow|has asked|has received too many|was unable to)|(?:unknown|[Ff]orbidden|RBAC: access denied|Unauthorized|Too Many Requests|Bad Gateway|Service Unavailable|Gateway Timeout)\s*(?:$|[:(])|[45]\d\d [A-Z])|bad status from \S+ \d{3}|ResponseCode: \d{3}(?!, Body: error trying to reach)/,
    words: 'it answered with an HTTP error',
    check: "Check the path in the webhook's clientConfig, and read the webhook's own log.",
  },
  {
    // Before the causes of a connection, which it quotes of its own hop.
    code: 'tunnel',
    pattern:
      /No agent available|proxy error from \S+ while dialing|konnectivity[\w-]*\.sock|failed to find Session for client/,
    words: 'the tunnel to it failed',
    check: 'Check that the tunnel agents (Konnectivity, or those of k3s or RKE2) are connected and can reach the pod.',
  },
  {
    code: 'service-missing',
    pattern: /service "[^"]*" not found|service\/\S+ in \S+ is not present/,
    words: 'its Service was not found',
    check: 'Check whether the webhook configuration was installed before its Service, or outlived an uninstall.',
  },
  {
    code: 'no-endpoints',
    pattern:
      /no endpoints available for service|(?:endpoints|endpointslices) for service\/\S+ in \S+ have no addresses/,
    words: 'its Service had no endpoints',
    check: "Check that the webhook's pods are ready and that the Service's selector matches them.",
  },
  {
    code: 'service-unusable',
    pattern: /no service port|cannot route to service with ClusterIP|unsupported service type/,
    words: 'its Service has the wrong port or type',
    check: "Compare the Service's ports and type with the webhook's clientConfig.",
  },
  {
    code: 'dns',
    pattern: /no such host|server misbehaving|lookup /,
    words: 'its host name did not resolve',
    check: "Check the webhook's clientConfig.url, and the resolver of the control-plane host.",
  },
  {
    code: 'refused',
    pattern: /connection refused/,
    words: 'connection refused',
    check: "Check whether the webhook's pod was starting or down, and the Service's targetPort.",
  },
  {
    code: 'socket-missing',
    pattern: /dial unix \S+ connect: no such file/,
    words: 'its socket does not exist (no such file or directory)',
    check: 'Check that the process behind the socket runs, and that the socket is mounted into the apiserver.',
  },
  {
    code: 'unreachable',
    pattern:
      /no route to host|network is unreachable|connect: operation not permitted|i\/o timeout|connection timed out|Address is not allowed/,
    words: 'it was unreachable',
    check: 'Check the path from the control plane to the pods: CNI, NetworkPolicy and firewall.',
  },
  {
    code: 'certificate-trust',
    pattern:
      /x509: certificate signed by unknown authority|unable to load root certificates|x509\.UnknownAuthorityError/,
    words: 'its certificate is not trusted',
    check: 'Check the caBundle in the webhook configuration, and whatever injects it.',
  },
  {
    code: 'certificate-date',
    pattern: /x509: certificate has expired or is not yet valid|x509\.CertificateInvalidError\{.*Reason:1\b/,
    words: 'its certificate has expired or is not yet valid',
    check: "Check the rotation of the webhook's certificate, and the clocks.",
  },
  {
    code: 'certificate-name',
    pattern:
      /x509: certificate is valid for|not valid for any names|legacy Common Name|doesn't contain any IP SANs|x509\.HostnameError/,
    words: 'its certificate is for another name',
    check:
      "Check that the certificate's subject alternative names include the host that is called (SERVICE.NAMESPACE.svc).",
  },
  {
    code: 'tls',
    pattern:
      /remote error: tls:|server gave HTTP response to HTTPS client|TLS handshake timeout|(?:^|: |")(?:tls|x509): /,
    words: 'the TLS handshake failed',
    check: 'Check for a plain HTTP port, required client certificates, a mesh sidecar or overload.',
  },
  {
    code: 'timeout',
    pattern:
      /context deadline exceeded|Client\.Timeout exceeded|timeout awaiting response headers|failed to receive (?:ACK|server preface) within/,
    words: 'it timed out',
    check:
      "Check the webhook's latency and look for dropped packets. Requests wait out the timeout even when it fails open.",
  },
  {
    code: 'caller-left',
    pattern: /context canceled/,
    words: 'the caller hung up',
    check: 'The client gave up, or the apiserver was stopping. The webhook may be fine, or too slow for that client.',
  },
  {
    code: 'dropped',
    pattern:
      /\bEOF\b|connection reset by peer|http2: client connection lost|broken pipe|transport is closing|server sent GOAWAY|stream error: /,
    words: 'it dropped the connection',
    check: "Check the webhook's pod for restarts, out-of-memory kills and panics, and any idle timeout on the way.",
  },
  {
    code: 'bad-reply',
    pattern:
      /couldn't get version\/kind|json parse error|received invalid webhook response|webhook response was absent|expected response\.uid=|expected webhook response of|unsupported patch type|received undecodable patch|returned invalid/,
    words: 'its reply was not valid',
    check: 'Look for a bug in the webhook, and check its admissionReviewVersions.',
  },
  {
    code: 'other',
    pattern: /^/,
    words: 'cause not recognised',
    check: "Read the error on the line, and the webhook's own log.",
  },
];

/** The URL is left out, since its path and its `timeout=` parameter say nothing of the cause. */
export function withoutUrl(error: string): string {
  return error.replace(/^(?:failed to call webhook: )?(?:(?:Post|Get) "?\S+?"?: )?/, '');
}

export function causeOf(error: string): Cause {
  const text = withoutUrl(error);
  return CAUSES.find((cause) => cause.pattern.test(text)) ?? CAUSES[CAUSES.length - 1];
}

/** The status that an aggregated API answered with, or empty. */
export function httpStatusOf(error: string): string {
  return /(?:bad status from \S+|ResponseCode:) (\d{3})/.exec(error)?.[1] ?? '';
}

export function causeByCode(code: string): Cause {
  return CAUSES.find((cause) => cause.code === code) ?? CAUSES[CAUSES.length - 1];
}
