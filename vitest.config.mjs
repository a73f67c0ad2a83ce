import { defineConfig } from 'vitest/config';
import { vocabularyLiteral } from './vocabulary/index.mjs';

export default defineConfig({
  define: { VOCABULARY: vocabularyLiteral() },
  test: { include: ['test/**/*.test.{ts,mjs}'], testTimeout: 60_000, globalSetup: 'test/support/left-out.mjs' },
});
