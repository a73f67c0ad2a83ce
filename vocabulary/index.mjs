// The vocabulary of redaction, for the build and the tests. The words that our own rules and readers look for are taken from
// their source each time, so a new rule still matches in a redacted log.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { wordsOf } from './words.mjs';

const SOURCE = join(import.meta.dirname, '..', 'server', 'src');
/** In these folders a string can be part of a log. In the next it is a sentence of ours, and only patterns count. */
const READERS = /^(?:formats|components|text|protocol.recognize|sources.bundle.(?:paths|nodes))\b/;
const FINDERS = /^(?:common|index|case|incidents|diagnosis|sources)\b/;
/** Our own prose, and sample lines with their invented names. */
const NOT_LOOKED_FOR = /^(?:samples?|title|explanation|checks|meanings|note|advice)$/;
const SAMPLE_LINE = /^[IWEF] /;
const PATTERN_SYNTAX = /\\[a-zA-Z]|\(\?<\w+>|\[(?:[^\]\\]|\\.){3,}\]/g;

/** The words with a space between them, as a string literal. */
export function vocabularyLiteral() {
  const listed = ['upstream.txt', 'platforms.txt'].flatMap((name) =>
    readFileSync(join(import.meta.dirname, name), 'utf8')
      .replace(/^#.*/gm, '')
      .match(/\S+/g),
  );
  const own = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts') && (READERS.test(path) || FINDERS.test(path)))
    .flatMap((path) => literalsOf(path).flatMap(wordsOf));
  return JSON.stringify([...new Set([...listed, ...own])].sort().join(' '));
}

/** @param {string} path */
function literalsOf(path) {
  /** @type {string[]} */
  const literals = [];
  /** @param {ts.Node} node */
  const visit = (node) => {
    if (
      ts.isImportDeclaration(node) ||
      (ts.isPropertyAssignment(node) && ts.isIdentifier(node.name) && NOT_LOOKED_FOR.test(node.name.text))
    )
      return;
    if (ts.isRegularExpressionLiteral(node)) literals.push(...spellingsOf(node.text));
    else if (READERS.test(path) && ts.isTemplateLiteralToken(node)) literals.push(...spellingsOf(node.rawText ?? ''));
    else if (READERS.test(path) && ts.isStringLiteral(node) && !SAMPLE_LINE.test(node.text))
      literals.push(...spellingsOf(node.text));
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(path, readFileSync(join(SOURCE, path), 'utf8'), ts.ScriptTarget.Latest));
  return literals;
}

/**
 * The text of a pattern with and without its optional letters: `[Ff]ailed retries?` and `stop(?:ped|ping)`.
 * @param {string} pattern
 */
function spellingsOf(pattern) {
  const text = pattern
    .replace(PATTERN_SYNTAX, ' ')
    .replaceAll('\\.', '.')
    .replace(/\[(\w)\w\]/g, '$1');
  const groups = [...text.matchAll(/([\w-]*)\(\?:([\w|-]+)\)\??([\w-]*)/g)];
  return [
    text.replace(/(?<=[\w-])\?/g, ''),
    text.replace(/[\w-]\?/g, ''),
    ...groups.flatMap(([, before, choices, after]) => choices.split('|').map((choice) => before + choice + after)),
  ];
}
