import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These take many seconds, or need more than Node and git, or a process of their own. */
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
      {
        test: {
          name: 'everyday',
          include: ['test/**/*.test.ts'],
          exclude: [...SLOW, ...NOT_OURS],
          // Loading the source anew for each file would take longer than the tests.
          isolate: false,
          setupFiles: ['test/support/tidy-up.ts'],
          expect: { requireAssertions: true },
          ...PATIENCE,
        },
      },
      { test: { name: 'slow', include: SLOW, exclude: NOT_OURS, ...PATIENCE } },
    ],
  },
});
