import { defineConfig } from 'vitest/config';
import { vocabularyLiteral } from './vocabulary/index.mjs';

export default defineConfig({
  define: { VOCABULARY: vocabularyLiteral() },
  test: {
    include: ['test/**/*.test.{ts,mjs}'],
    testTimeout: 60_000,
    globalSetup: 'test/support/left-out.mjs',
    // Loading the server's source anew for each file would take longer than most files' tests.
    isolate: false,
    // The longest tests mostly wait for another process.
    maxWorkers: '100%',
  },
});
