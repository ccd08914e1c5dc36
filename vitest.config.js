import { defineConfig } from 'vitest/config';

export default defineConfig({
  define: { PAWL_VERSION: '"0.0.0"' },
  // Tests wait on real processes, so the limits only catch a hang.
  test: { include: ['test/**/*.test.ts'], testTimeout: 120_000, hookTimeout: 60_000, maxWorkers: '100%' },
});
