import { build } from 'esbuild';

/** @type {import('esbuild').BuildOptions} */
const shared = { absWorkingDir: import.meta.dirname, outdir: 'dist', bundle: true, logLevel: 'warning' };

/**
 * A byte-order mark names only Unicode encodings. The tables of the others are half of the command's code, and Node
 * would read them at every start.
 * @type {import('esbuild').Plugin}
 */
const onlyUnicode = {
  name: 'only-unicode',
  setup: (bundler) => bundler.onLoad({ filter: /iconv-lite.encodings.[sd]bcs-/ }, () => ({ contents: '' })),
};

await Promise.all([
  build({
    ...shared,
    entryPoints: {
      extension: 'client/src/extension/main.ts',
      server: 'server/src/lsp/main.ts',
      cli: 'server/src/cli/main.ts',
    },
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    plugins: [onlyUnicode],
    sourcemap: true,
  }),
  build({
    ...shared,
    entryPoints: [
      { in: 'client/src/webview/main.ts', out: 'overview' },
      { in: 'client/src/webview/styles/index.css', out: 'overview' },
    ],
    platform: 'browser',
    // The Chromium of VS Code 1.91.
    target: 'chrome122',
    minify: true,
  }),
]);
