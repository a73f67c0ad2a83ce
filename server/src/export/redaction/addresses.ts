// IP addresses, wherever they stand.

export interface Address {
  start: number;
  text: string;
  /** Loopback, or the address that stands for all. */
  isPublic: boolean;
}

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1?\d?\d)`;
const IPV4 = new RegExp(String.raw`(?<!\d|\d\.|\bv(?=\d\.))${OCTET}(?:\.${OCTET}){3}(?!\d)`, 'g');
const GROUPS = String.raw`[\da-f]{1,4}(?::[\da-f]{1,4}){0,6}`;
/** A MAC address and a certificate's fingerprint are taken for one. */
const IPV6 = new RegExp(
  String.raw`(?<!\w)(?:(?:[\da-f]{2}:){5,}[\da-f]{2}|(?:[\da-f]{1,4}:){7}[\da-f]{1,4}|${GROUPS}::(?:${GROUPS})?)(?![\w-]|\.\d)|(?<!\w)${GROUPS}::(?=/\d)`,
  'gi',
);
const IPV6_HINT = /::|:[\da-f]{1,4}(?::[\da-f]{1,4}){3}:/gi;
const IN_WORD = /[\w:./-]/;

/** In the order of the text. */
export function addressesOf(text: string): Address[] {
  const addresses = [...text.matchAll(IPV4)].map(({ 0: address, index }) => ({
    start: index,
    text: address,
    isPublic: address.startsWith('127.') || address === '0.0.0.0',
  }));
  let done = 0;
  for (const { index: hint } of text.matchAll(IPV6_HINT)) {
    if (hint < done) continue;
    // The whole pattern is slow, so it is tried only on the word around the hint.
    let start = hint;
    while (start > done && IN_WORD.test(text[start - 1])) start--;
    for (done = hint; IN_WORD.test(text[done] ?? '');) done++;
    for (const { 0: address, index } of text.slice(start, done).matchAll(IPV6))
      addresses.push({ start: start + index, text: address.toLowerCase(), isPublic: /^[0:]+1?$/.test(address) });
  }
  return addresses.sort((a, b) => a.start - b.start);
}

/** From ranges that no network uses: the reserved 240.0.0.0/4, and 3fff::/20, which is for documentation. */
export function addressNumbered(number: number, isVersion6: boolean): string {
  return isVersion6
    ? `3fff::${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}`
    : `240.${number >>> 16}.${(number >>> 8) & 255}.${number & 255}`;
}
