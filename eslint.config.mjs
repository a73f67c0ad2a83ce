import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** What each folder of server/src may import. docs/architecture.md gives the reasons. */
const mayImport = {
  model: [],
  protocol: [],
  parse: ['model'],
  analysis: ['model'],
  sources: ['model', 'parse', 'analysis'],
  features: ['model', 'analysis', 'sources', 'protocol'],
  report: ['model', 'analysis', 'sources', 'protocol'],
  lsp: ['model', 'analysis', 'sources', 'features', 'report', 'protocol'],
  cli: ['model', 'analysis', 'sources', 'report', 'protocol'],
};
const layers = Object.keys(mayImport);
const withoutIo = ['model', 'parse', 'analysis'];

const forbid = (files, patterns) => ({ files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } });
const layersOtherThan = (allowed) => ({
  regex: `^\\.\\./(.*/)?(${layers.filter((layer) => !allowed.includes(layer)).join('|')}|client)/`,
  message: 'This import runs against the layering in docs/architecture.md.',
});
const io = { regex: '^(node:|vscode)', message: 'This layer knows neither the disk nor the editor.' };

export default defineConfig(
  { ignores: ['dist', '.vscode-test'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  {
    files: ['{client,server}/src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layers.map((layer) =>
    forbid(`server/src/${layer}/**`, [
      layersOtherThan([layer, ...mayImport[layer]]),
      ...(withoutIo.includes(layer) ? [io] : []),
    ]),
  ),
  forbid('client/src/**', [layersOtherThan(['protocol'])]),
);
