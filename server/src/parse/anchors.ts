// The two things that can be recognised wherever they stand on a line: a klog header and `Trace[ID]:`.

const CALLER = String.raw`[\w.<>-]{1,80}:\d{1,7}\](?: |$)`;
const KLOG_HEADER = String.raw`[IWEF][01]\d[0-3]\d \d\d:\d\d:\d\d\.\d{3,9}[ \t]{1,16}\d{1,10}[ \t]${CALLER}`;
const MAX_TRACE_ANCHOR_CHARS = 'Trace[]:'.length + 19;
const TRACE = String.raw`Trace\[\d{1,19}\]:`;

/** Counted repeats make a pattern several times slower. They are only needed to keep a search linear. */
const UNTOUCHED_HEADER =
  /[IWEF][01]\d[0-3]\d \d\d:\d\d:\d\d\.\d\d\d\d\d\d (?=[ \d][ \d][ \d][ \d][ \d][ \d]\d ) *\d+ [\w.]+:\d+\] /y;
const klogHeaderAt = new RegExp(KLOG_HEADER, 'y');
const klogHeaders = new RegExp(KLOG_HEADER, 'g');
const traceAt = /Trace\[\d+\]:/y;
const anchors = new RegExp(`${KLOG_HEADER}|${TRACE}`, 'g');
/** What is left of a header whose severity, time and pid were cut off. */
const clippedHeader = /(?<![\w.-])[\w.-]{1,80}\.go:\d{1,7}\] /;

function endOfMatch(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

function startOfMatch(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? -1;
}

/** Where the message starts if a klog header stands at `at`, or -1. */
export function klogHeaderEnd(text: string, at: number): number {
  const end = untouchedHeaderEnd(text, at);
  return end < 0 ? endOfMatch(klogHeaderAt, text, at) : end;
}

/** The same for a header that stands exactly as klog wrote it. */
export function untouchedHeaderEnd(text: string, at: number): number {
  UNTOUCHED_HEADER.lastIndex = at;
  return UNTOUCHED_HEADER.test(text) ? UNTOUCHED_HEADER.lastIndex : -1;
}

/** Where `Trace[ID]:` ends if it stands at `at`, or -1. */
export function traceAnchorEnd(text: string, at: number): number {
  if (at >= text.length || text[at] !== 'T') return -1;
  traceAt.lastIndex = at;
  return traceAt.test(text) && traceAt.lastIndex - at <= MAX_TRACE_ANCHOR_CHARS ? traceAt.lastIndex : -1;
}

export function findKlogHeader(text: string, from: number): number {
  return startOfMatch(klogHeaders, text, from);
}

export function findAnchor(text: string, from: number): number {
  // Both anchors hold a "]". Most messages hold none, and looking for it is far cheaper than the pattern.
  const bracket = text.indexOf(']', from);
  if (bracket < 0 || (bracket === text.length - 1 && text.charCodeAt(bracket - 1) === 41)) return -1;
  return startOfMatch(anchors, text, Math.max(from, bracket - 140));
}

/** The first anchor of a line. Only here, where no client text can precede it, does a clipped header count. */
export function findFirstAnchor(text: string): number {
  const anchor = findAnchor(text, 0);
  if (anchor >= 0 && text[anchor] !== 'T') return anchor;
  const before = anchor < 0 ? text : text.slice(0, anchor);
  const clipped = before.includes('.go:') ? before.search(clippedHeader) : -1;
  return clipped < 0 ? anchor : clipped;
}

export function startsWithAnchor(text: string): boolean {
  return (text.charCodeAt(0) === 84 ? traceAnchorEnd(text, 0) : klogHeaderEnd(text, 0)) >= 0;
}
