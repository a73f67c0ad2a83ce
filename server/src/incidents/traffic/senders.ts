import type { RequestShape } from '../../model/request';

/** The apiserver's calls to itself. */
export function isLoopback({ user, client }: Pick<RequestShape, 'user' | 'client'>): boolean {
  return user === 'system:apiserver' || (user === '' && client === 'kube-apiserver');
}

/** The user, or the program where the log names no user. */
export function senderOf({ user, client }: Pick<RequestShape, 'user' | 'client'>): string {
  return user || client;
}

/** A sender in a sentence: `tools/policy-scan` for a service account. */
export function nameSender(sender: string | null): string {
  if (sender === 'system:node:*') return 'the kubelets';
  return sender?.replace(/^system:serviceaccount:([^:]+):/, '$1/') || 'an unnamed client';
}

/** Adds up weights by name, and gives the heaviest first. */
export function rankBy<Item>(
  items: Iterable<Item>,
  nameOf: (item: Item) => string,
  weightOf: (item: Item) => number = () => 1,
): { name: string; count: number; first: Item }[] {
  const sums = new Map<string, { name: string; count: number; first: Item }>();
  for (const item of items) {
    const name = nameOf(item);
    const sum = sums.get(name) ?? { name, count: 0, first: item };
    sum.count += weightOf(item);
    sums.set(name, sum);
  }
  return [...sums.values()].sort((a, b) => b.count - a.count);
}
