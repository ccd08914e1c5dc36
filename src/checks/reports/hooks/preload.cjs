// Node loads this in every process of a check. Outside a part, the hooks change no flag and no output.
// Deno loads it too, where a look at a file or a variable would need a permission.
if (typeof Deno === 'undefined' && typeof Bun === 'undefined') install();

function install() {
  const { isMainThread } = require('node:worker_threads');
  const { dir, selection } = require('./settings.json');
  // Any other value means that a test started this process, or that an inner Pawl owns it.
  if (!isMainThread || (process.env.PAWL_HOOKS || dir) !== dir) return;
  if (selection) require('./stages.cjs').install();
  require('./node-test.cjs').install();
  require('./vitest.cjs').install();
  require('./jest.cjs').install();
  require('./mocha.cjs').install();
  require('./tape.cjs').install();
  require('./ava.cjs').install();
  require('./uvu.cjs').install();
}
