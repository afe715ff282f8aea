import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/fixtures/**', '**/node_modules/**'],
    globalSetup: ['test/support/global-setup.ts'],
    // Generous, because tests start real programs. No test asserts on time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
