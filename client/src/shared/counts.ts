export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}
