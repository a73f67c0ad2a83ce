// The detail of one of etcd's messages is a word for its cause, which can be empty, and then `key=value` pairs.

/** `peer…` is about the member whose ID is the message's subject, and the rest about the one that wrote it. */
export interface Tags {
  self?: string;
  cluster?: string;
  name?: string;
  address?: string;
  clientAddress?: string;
  dataDir?: string;
  peerAddress?: string;
  peerCluster?: string;
  /** `own` where the error is about the member that wrote it, though it names another. */
  fault?: string;
  /** `peer` or `client`: which of its ports a connection came to. */
  port?: string;
  /** `NAME=ADDRESS,…`. A detail is clipped, so this comes last. */
  peers?: string;
}

export function writeDetail(cause: string, tags: Tags): string {
  const pairs = Object.entries<string | undefined>({ ...tags }).flatMap(([key, value]) =>
    value && !/\s/.test(value) ? `${key}=${value}` : [],
  );
  return [cause, ...pairs].join(' ');
}

export function readDetail(detail: string): Tags & { cause: string } {
  const [cause, ...pairs] = detail.split(' ');
  return { ...Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/, 2) as [string, string])), cause };
}
