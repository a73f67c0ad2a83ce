// Ways in which a plain log reaches a user. Each takes the log's text and gives the wrapped text.

const linesOf = (text) => text.trimEnd().split('\n');
export const recordsOf = (text) => text.trimEnd().split(/\n(?=[IWEF]\d{4} |\{"level")/);
const eachLine = (wrap) => (text) => `${linesOf(text).map(wrap).join('\n')}\n`;
const stamp = (index) => new Date(Date.UTC(2026, 2, 5, 10, 0, 0, index * 37)).toISOString();
const cell = (text) => `"${text.replaceAll('"', '""')}"`;
const goJson = (value) =>
  JSON.stringify(value).replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
const pieces = (line, size) => line.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [''];

const cri = eachLine((line, index) => `${stamp(index)} stderr F ${line}`);
const docker = eachLine((line, index) => goJson({ log: `${line}\n`, stream: 'stderr', time: stamp(index) }));
const csv = (text) =>
  `@timestamp,@message,@ptr\n${recordsOf(text)
    .map((record, index) => `${stamp(index)},${cell(record)},p${index}`)
    .join('\n')}\n`;
const events = (text) => ({
  events: recordsOf(text).map((message, index) => ({ logStreamName: 'kube-apiserver-1', timestamp: index, message })),
});
const journal = eachLine((line, index) => `Mar 05 ${stamp(index).slice(11, 19)} cp-1 k3s[812]: ${line}`);
const flattened = (text) => text.replace(/\s+/g, ' ');

export const WRAPPERS = {
  'CRLF and a byte-order mark': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'carriage returns alone': (text) => text.replaceAll('\n', '\r'),
  'no last line break': (text) => text.trimEnd(),
  'blank lines between all lines': (text) => text.replaceAll('\n', '\n\n'),
  'trailing spaces': eachLine((line) => `${line}  `),
  'indented in a Markdown fence': (text) => `\`\`\`\n${eachLine((line) => `    ${line}`)(text)}\`\`\`\n`,
  'quoted in a mail': eachLine((line) => `> ${line}`),
  'grep -Hn': eachLine((line, index) => `logs/0.log:${index + 1}:${line}`),
  'a prefix with brackets, a quoted word and an emoji': eachLine(
    (line, index) => `[job "e2e"] 🙂 +${index}ms | ${line}`,
  ),
  'a prefix that changes with every line': eachLine(
    (line, index) => `req=x${(index * 2654435761).toString(36)} ${line}`,
  ),
  'a JSON object as prefix': eachLine((line) => `{"pod":"kube-apiserver-1"} ${line}`),
  'a prefix with a lone quote': eachLine((line) => `5" | ${line}`),
  "another program's klog header as prefix": eachLine((line) => `I0305 09:00:00.000000     7 run.go:130] ${line}`),
  "logcli's labels": eachLine((line, index) => `${stamp(index)} {container="kube-apiserver", pod="a"} ${line}`),
  'CSV with further columns, quoted only where it must be': eachLine(
    (line, index) => `${stamp(index)},${/[",]/.test(line) ? cell(line) : line},stderr,a`,
  ),
  'JSON under a key of its own': eachLine((line) => JSON.stringify({ message: 'container output', content: line })),
  journal,
  cri,
  'CRI with partial lines': eachLine((line, index) =>
    pieces(line, 70)
      .map((piece, at, all) => `${stamp(index)} stderr ${at < all.length - 1 ? 'P' : 'F'} ${piece}`)
      .join('\n'),
  ),
  docker,
  'Docker with partial lines': eachLine((line, index) =>
    pieces(`${line}\n`, 150)
      .map((log) => goJson({ log, stream: 'stderr', time: stamp(index) }))
      .join('\n'),
  ),
  logfmt: eachLine(
    (line, index) => `time="${stamp(index)}" level=info msg=${JSON.stringify(line)} component=kube-apiserver`,
  ),
  'ANSI colour, also inside the text': eachLine(
    (line) => `\u001b[36mpod\u001b[0m ${line.replace(/Txn|webhook/g, '\u001b[01;31m\u001b[K$&\u001b[m\u001b[K')}`,
  ),
  'NUL runs': eachLine((line, index) => (index % 7 === 3 ? '\0'.repeat(300) + line : line)),
  'non-breaking spaces': (text) => text.replace(/ {2,}/g, (spaces) => '\u00a0'.repeat(spaces.length)),
  flattened,
  'line breaks turned into spaces': (text) => text.replaceAll('\n', ' '),
  'a flattened journal': (text) => journal(text).replaceAll('\n', ' '),
  csv,
  'CSV with a line a cell': (text) =>
    `Time,Message\n${eachLine((line, index) => `${cell(stamp(index))},${cell(line)}`)(text)}`,
  'CSV around Docker': (text) =>
    `Time,Message\n${eachLine((line, index) => `${stamp(index)},${cell(line)}`)(docker(text))}`,
  'a pretty-printed export': (text) => JSON.stringify(events(text), null, 2),
  'an export on one line': (text) => JSON.stringify(events(text)),
  "Loki's query result": (text) =>
    JSON.stringify(
      {
        data: {
          result: [
            { stream: { pod: 'kube-apiserver-1' }, values: linesOf(text).map((line, index) => [String(index), line]) },
          ],
        },
      },
      null,
      1,
    ),
  'AKS with its properties as a string': eachLine((line) =>
    JSON.stringify({ category: 'kube-apiserver', properties: JSON.stringify({ log: `${line}\n` }) }),
  ),
  'Docker behind a prefix': (text) => eachLine((line) => `node-1: ${line}`)(docker(text)),
  'newest record first': (text) => `${recordsOf(text).reverse().join('\n')}\n`,
  'newest line first': (text) => `${linesOf(text).reverse().join('\n')}\n`,
  'deep in a bundle': (text) =>
    `==> kubelet <==\n${'Mar 05 10:00:00 cp-1 kubelet[9]: E0305 10:00:00.000000       9 pod_workers.go:1] "Error syncing pod"\n'.repeat(50)}\n==> kube-apiserver [1a2b] <==\n${text}\n==> dmesg <==\n[  +0.1] oom\n`,
};
