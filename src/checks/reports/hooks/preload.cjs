// Node loads this in every process of a check. The hooks only watch: they change no flag and no output.
const { isMainThread } = require('node:worker_threads');
const { dir } = require('./settings.json');

// Any other value means that a test started this process, or that an inner Pawl owns it.
if (isMainThread && (process.env.PAWL_HOOKS || dir) === dir) {
  require('./node-test.cjs').install();
  require('./vitest.cjs').install();
  require('./jest.cjs').install();
  require('./mocha.cjs').install();
  require('./tape.cjs').install();
}
