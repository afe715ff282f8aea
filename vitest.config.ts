import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These play whole runs through real clients, test runners, `gh` or a browser, which takes seconds each. */
const SLOW = ['test/**/*.slow.test.ts'];
const NOT_OURS = ['test/{fixtures,tools}/**', '**/node_modules/**'];

// Generous, because tests start real programs. No test asserts on time.
const PATIENCE = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    // Tests spend much of their time waiting for other programs.
    maxWorkers: Math.min(8, availableParallelism() + 1),
    globalSetup: ['test/support/global-setup.ts'],
    projects: [
      { test: { name: 'everyday', include: ['test/**/*.test.ts'], exclude: [...SLOW, ...NOT_OURS], ...PATIENCE } },
      { test: { name: 'slow', include: SLOW, exclude: NOT_OURS, ...PATIENCE } },
    ],
  },
});
