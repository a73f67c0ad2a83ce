import { defineConfig } from 'vitest/config';
import { vocabularyLiteral } from './vocabulary/index.mjs';

/** These replace a module, which would outlast them in a worker that they shared. */
const WITH_MOCKS = [
  'test/overview/store.test.ts',
  'test/editor/assistants.test.ts',
  'test/launch/find-editor.test.mjs',
];

/** These need an editor, a browser or packaging. */
const SLOW = ['test/editor/*.test.mjs', 'test/install/*.test.mjs', 'test/overview/html-report.test.mjs'];

const VOCABULARY = vocabularyLiteral();
const project = (name, test) => ({
  define: { VOCABULARY },
  test: { name, testTimeout: 60_000, ...test },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/left-out.mjs',
    // The longest tests mostly wait for another process.
    maxWorkers: '100%',
    projects: [
      // Loading the server's source anew for each file would take longer than most files' tests.
      project('shared', { include: ['test/**/*.test.{ts,mjs}'], exclude: [...WITH_MOCKS, ...SLOW], isolate: false }),
      project('isolated', { include: WITH_MOCKS }),
      project('slow', { include: SLOW }),
    ],
  },
});
