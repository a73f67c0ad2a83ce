import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const ENGINE = ['model', 'common', 'formats', 'components', 'index', 'case', 'incidents', 'diagnosis'];
/** What each folder of server/src may import. docs/architecture.md gives the reasons. */
const mayImport = {
  model: [],
  protocol: [],
  common: ['model'],
  text: ['model', 'common'],
  formats: ['model', 'common', 'text'],
  components: ['model', 'common', 'formats'],
  index: ['model', 'common', 'formats', 'components'],
  case: ['model', 'common', 'formats', 'components', 'index'],
  incidents: ['model', 'common', 'formats', 'components', 'index', 'case'],
  diagnosis: ['model', 'common', 'components', 'index', 'case', 'incidents'],
  export: ENGINE,
  sources: [...ENGINE, 'protocol'],
  query: [...ENGINE, 'export', 'sources', 'protocol'],
  features: [...ENGINE, 'sources', 'protocol'],
  lsp: [...ENGINE, 'export', 'sources', 'query', 'features', 'protocol'],
  mcp: [...ENGINE, 'export', 'sources', 'query'],
  cli: [...ENGINE, 'export', 'sources', 'query', 'protocol', 'mcp'],
};
const layers = Object.keys(mayImport);
const formats = ['klog', 'audit', 'etcd'];
const withoutIo = [...ENGINE, 'text', 'export'];

const forbid = (files, patterns) => ({ files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } });
const layersOtherThan = (allowed) => ({
  regex: `^(\\.\\./)+(server/src/)?(${layers.filter((layer) => !allowed.includes(layer)).join('|')}|client)/`,
  message: 'This import runs against the layering in docs/architecture.md.',
});
const io = { regex: '^(node:|vscode)', message: 'This layer knows neither the disk nor the editor.' };
const limitsOf = (layer) => [layersOtherThan([layer, ...mayImport[layer]]), ...(withoutIo.includes(layer) ? [io] : [])];

export default defineConfig(
  { ignores: ['dist', '.vscode-test'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['{client,server}/src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layers.map((layer) => forbid(`server/src/${layer}/**`, limitsOf(layer))),
  formats.map((format) =>
    forbid(`server/src/formats/${format}/**`, [
      ...limitsOf('formats'),
      {
        regex: `^(\\.\\./)+(${formats.filter((other) => other !== format).join('|')})/`,
        message: 'A format knows no other.',
      },
    ]),
  ),
  forbid('client/src/**', [layersOtherThan(['protocol'])]),
  forbid('client/src/extension/**', [layersOtherThan(['protocol', 'components'])]),
  forbid('client/src/webview/report/**', [layersOtherThan(['protocol', 'query'])]),
);
