import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/fixtures/**', '**/node_modules/**'],
    // Tests spend much of their time waiting for other programs.
    maxWorkers: Math.min(8, availableParallelism() + 1),
    globalSetup: ['test/support/global-setup.ts'],
    // Generous, because tests start real programs. No test asserts on time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
