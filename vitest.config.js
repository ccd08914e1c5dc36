import { defineConfig } from 'vitest/config';

export default defineConfig({
  define: { PAWL_VERSION: '"0.0.0"' },
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: 'test/support/setup.ts',
    // Tests wait on real processes, so the limits only catch a hang.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    maxWorkers: '100%',
  },
});
