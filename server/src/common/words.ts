import { withoutCredentials } from './credentials/mask';

/** Three significant digits. Whole milliseconds are cut down, not rounded, so that they match the log's own. */
export function formatDuration(durationMs: number): string {
  if (durationMs < 0) return `-${formatDuration(-durationMs)}`;
  if (durationMs < 1000) return `${durationMs >= 100 ? Math.floor(durationMs) : Number(durationMs.toFixed(1))} ms`;
  const seconds = durationMs / 1000;
  if (seconds < 999.5) return `${seconds.toPrecision(3)} s`;
  if (seconds < 7200) return `${(seconds / 60).toPrecision(3)} min`;
  return seconds < 48 * 3600 ? `${(seconds / 3600).toPrecision(3)} h` : `${(seconds / 86_400).toFixed(1)} days`;
}

export function formatPercent(part: number, whole: number): string {
  const percent = whole > 0 ? Math.min(100, (part / whole) * 100) : 0;
  return percent > 0 && percent < 0.5 ? '<1%' : `${Math.round(percent)}%`;
}

export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

/** "a, b and c", or "a, b and 4 more". `total` is for a caller that has only the first `most` of them. */
export function listOf(items: readonly string[], most = items.length, total = items.length): string {
  const shown = total > most ? [...items.slice(0, most), `${formatCount(total - most)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown[shown.length - 1]}`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** Log text as one line that holds no credential, and cannot move a terminal's cursor or turn the text around it. */
export function printable(logText: string, mostChars = Infinity): string {
  const text = withoutCredentials(logText);
  const short = text.length > mostChars ? `${text.slice(0, mostChars - 1)}…` : text;
  return short.replace(UNPRINTABLE, (character) => (/\s/.test(character) ? ' ' : '\ufffd'));
}

/** Log text that stays text in Markdown: no emphasis, table cell, HTML, image, link, mention or autolink. */
export function escapeMarkdown(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>&~|$@#!]|(?<=\])\(|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/^(\s*\d*)([-+=]|(?<=\d)[.)](?= ))/, '$1\\$2');
}

/** A name from the log, made safe to stand in a command that the user may paste into a shell. */
export function shellWord(name: string, placeholder: string): string {
  return /^\w[\w.-]{0,252}$/.test(name) ? name : placeholder;
}

export function times(count: number): string {
  return count === 1 ? 'once' : count === 2 ? 'twice' : `${formatCount(count)} times`;
}
