import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { readSettings } from '../../server/src/features/settings';
import { KINDS } from '../../server/src/incidents/kinds';
import { ROOT } from '../support/analyse';
import { commandInFolder, objectsOf } from '../support/cli';

const { run, report } = commandInFolder();
const read = (...path) => readFileSync(join(ROOT, ...path), 'utf8');
const all = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]).sort();
const { contributes } = JSON.parse(read('package.json'));

it('lists every setting with its default, and every command', () => {
  const page = read('docs', 'editors.md');
  const settings = Object.entries(contributes.configuration.properties).map(
    ([name, setting]) => `\`${name}\` | \`${JSON.stringify(setting.default)}\``,
  );
  expect(all(page, /^\| (`apiserverLog\.[\w.]+` \| `.*?`) \|/gm)).toEqual(settings.sort());
  expect(all(page, /^\| \*\*(.*?)\*\* \|/gm)).toEqual(contributes.commands.map(({ title }) => title).sort());
  for (const [name, value] of Object.entries(readSettings(undefined).slowTxn)) {
    expect(contributes.configuration.properties[`apiserverLog.slowTxn.${name}`].default).toBe(value);
  }
});

it.each([
  ['command-line.md', ['report', 'traces', 'top', 'requests']],
  ['sharing.md', ['export', 'redact', 'mcp']],
])('lists in %s every option of %s', (name, commands) => {
  const optionsOf = (names) =>
    new Set(
      all(names.map((command) => run([command, '--help']).stdout).join(''), /^ {2}(?:-\w, )?(--(?!help)[a-z-]+)/gm),
    );
  const named = new Set(all(read('docs', name), /(?:`|apiserver-log .* )(--[a-z-]+)/g));
  expect([...named]).toEqual(expect.arrayContaining([...optionsOf(commands)]));
  expect([...optionsOf(['report', 'traces', 'top', 'export', 'redact'])]).toEqual(expect.arrayContaining([...named]));
});

it('lists every JSON field of the command line, and every kind of incident', () => {
  const page = read('docs', 'command-line.md');
  const example = join(ROOT, 'docs', 'example', 'case');
  const keysOf = (value) =>
    Array.isArray(value)
      ? value.flatMap(keysOf)
      : Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, part]) =>
          // The keys of these two come from the log.
          key === 'causes' || key === 'fields' ? key : [key, ...keysOf(part)],
        );
  const fields = new Set(
    keysOf([
      report([example, join(ROOT, 'test/logs/recorded/1.25.3-default/apiserver.log'), '--ignore=restart']),
      ...['top', 'requests', 'traces'].map((command) =>
        objectsOf(run([command, example, '--format=jsonl', '--min-duration=1s']).stdout),
      ),
    ]),
  );
  expect([...fields]).toEqual(expect.arrayContaining(['rootCause', 'failOn', 'p99Ms', 'longRunning', 'txnMs']));
  const names = [...fields, ...KINDS.map(({ name }) => name)];
  expect(names.filter((name) => !new RegExp(`[\`{ ]${name}[\`,:}]`).test(page))).toEqual([]);
});

it('has no broken link', () => {
  const pages = [
    'README.md',
    'CHANGELOG.md',
    ...readdirSync(join(ROOT, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => join('docs', name)),
  ];
  const isBroken = (page, link) => {
    const [file, anchor] = link.split('#');
    const target = file === '' ? page : join(dirname(page), file);
    if (!existsSync(join(ROOT, target))) return true;
    return (
      anchor !== undefined &&
      !all(read(target), /^#+ (.*)/gm).some(
        (heading) =>
          heading
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-') === anchor,
      )
    );
  };
  expect(
    pages.flatMap((page) => all(read(page), /\]\((?!https?:)([^) ]+)\)/g).filter((link) => isBroken(page, link))),
  ).toEqual([]);
});
