import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { readSettings } from '../../server/src/features/settings';
import { analyse, recorded, ROOT } from '../support/analyse';

const read = (...path) => readFileSync(join(ROOT, ...path), 'utf8');
const all = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]).sort();
const { contributes } = JSON.parse(read('package.json'));

it('lists every setting with its default, and every command', () => {
  const page = read('docs', 'settings.md');
  const settings = Object.entries(contributes.configuration.properties).map(
    ([name, setting]) => `\`${name}\` | \`${JSON.stringify(setting.default)}\``,
  );
  expect(all(page, /^\| (`apiserverLog\.[\w.]+` \| `.*?`) \|/gm)).toEqual(settings.sort());
  expect(all(page, /^\| \*\*(.*?)\*\* \|/gm)).toEqual(contributes.commands.map(({ title }) => title).sort());
  for (const [name, value] of Object.entries(readSettings(undefined).slowTxn)) {
    expect(contributes.configuration.properties[`apiserverLog.slowTxn.${name}`].default).toBe(value);
  }
});

it('lists every option and every JSON field of the command line', () => {
  const page = read('docs', 'command-line.md');
  const help = ['report', 'traces', 'top', 'requests'].map(
    (command) =>
      spawnSync(process.execPath, [join(ROOT, 'dist', 'cli.js'), command, '--help'], { encoding: 'utf8' }).stdout,
  );
  const options = new Set(all(help.join(''), /^ {2}(?:-\w, )?(--(?!help)[a-z-]+)/gm));
  expect([...new Set(all(page, /`(--[a-z-]+)`/g))]).toEqual([...options]);

  const { traces, ...report } = analyse(recorded('1.25.3-default'));
  const fields = [
    report,
    report.counts,
    traces[0],
    report.webhooks[0],
    report.findings[0],
    ...report.incidents,
  ].flatMap(Object.keys);
  expect(fields.filter((field) => !new RegExp(`[\`{ ]${field}[\`,:}]`).test(page))).toEqual([]);
});

it('has no broken link', () => {
  const pages = [
    'README.md',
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
      !all(read(target), /^#+ (.*)/gm).some((heading) => heading.toLowerCase().replaceAll(' ', '-') === anchor)
    );
  };
  expect(
    pages.flatMap((page) => all(read(page), /\]\((?!https?:)([^) ]+)\)/g).filter((link) => isBroken(page, link))),
  ).toEqual([]);
});
