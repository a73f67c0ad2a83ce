/** Go's `time.Duration` at `at`, such as `532.99ms` or `1m0.0012s`, in milliseconds. NaN if there is none. */
export function readGoDurationMs(text: string, at = 0): number {
  const sign = text[at] === '-' ? -1 : 1;
  if (sign < 0) at++;
  let totalNs = NaN;
  for (;;) {
    const start = at;
    let digits = 0;
    let scale = 0;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === 46 && scale === 0) scale = 1;
      else if (code < 48 || code > 57) break;
      else {
        digits = digits * 10 + code - 48;
        scale *= 10;
      }
    }
    if (at === start) return (sign * totalNs) / 1e6;

    const unit = text[at++];
    let unitNs: number;
    if (unit === 's') unitNs = 1e9;
    else if (unit === 'h') unitNs = 3600e9;
    else if (unit === 'm' && text[at] !== 's') unitNs = 60e9;
    else {
      // Whatever else ends in "s" is µs: a wrong encoding turns that letter into Âµ, ?, and more.
      const length = text.slice(at, at + 6).indexOf('s');
      if (length < 0) return NaN;
      unitNs = unit === 'm' ? 1e6 : unit === 'n' ? 1 : 1e3;
      at += length + 1;
    }
    totalNs = (totalNs || 0) + Math.round((digits * unitNs) / (scale || 1));
  }
}
