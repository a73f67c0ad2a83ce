import { join } from 'node:path';
import { build } from 'esbuild';
import { addCodeCache } from './code-cache.mjs';
import { vocabularyLiteral } from './vocabulary/index.mjs';

/** @type {import('esbuild').BuildOptions} */
const shared = { absWorkingDir: import.meta.dirname, outdir: 'dist', bundle: true, logLevel: 'warning' };

// The target is the Chromium of VS Code 1.91.
/** @type {import('esbuild').BuildOptions} */
const forBrowser = { ...shared, platform: 'browser', target: 'chrome122', minify: true };

/**
 * A bundle as a string literal, for the command to write into an HTML report.
 * @param {string} entryPoint
 */
async function literalOf(entryPoint) {
  const { outputFiles } = await build({ ...forBrowser, entryPoints: [entryPoint], write: false });
  return JSON.stringify(outputFiles[0].text);
}

const VOCABULARY = vocabularyLiteral();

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
    // This keeps the .vsix small, and the names in a stack trace.
    minifyWhitespace: true,
    minifySyntax: true,
    define: {
      VOCABULARY,
      REPORT_SCRIPT: await literalOf('client/src/webview/report/main.ts'),
      REPORT_STYLE: await literalOf('client/src/webview/report/index.css'),
    },
    sourcemap: true,
  }),
  build({
    ...shared,
    entryPoints: { mcp: 'server/src/mcp/main.ts' },
    platform: 'node',
    target: 'node20',
    // It repeats the engine, and would otherwise be the largest file that ships.
    minify: true,
    define: { VOCABULARY },
    sourcemap: true,
  }),
  build({
    ...forBrowser,
    entryPoints: [
      { in: 'client/src/webview/main.ts', out: 'overview' },
      { in: 'client/src/webview/styles/index.css', out: 'overview' },
    ],
  }),
]);

addCodeCache(join(import.meta.dirname, 'dist', 'cli.js'), [
  'report',
  join(import.meta.dirname, 'docs', 'example', 'case'),
]);
