// Keeps node:test to a part. Its own patterns know no files, and Node 20 takes them only from the command line.
const { createHook } = require('node:async_hooks');
const { wrap } = require('./observe.cjs');
const { leadsToWanted, leaveOut, wantsFile } = require('./part.cjs');

/** `fileOf` gives the test file that this process reports for. */
function narrow(fileOf) {
  // Node does not export the class of its tests, but each is an async resource, and the first is the root.
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test' || !resource.createSubtest) return;
      hook.disable();
      wrap(Object.getPrototypeOf(resource), 'createSubtest', (create, parent, args) => {
        if (isWanted(fileOf(), parent, args)) return create();
        leaveOut();
        return { root: parent.root, start: async () => {} };
      });
    },
  }).enable();
}

function isWanted(file, parent, [kind, name, options, , overrides]) {
  if (typeof name !== 'string' || name === '') return true;
  if (kind.name === 'FileTest') return file !== undefined || wantsFile(name);
  const suites = [];
  for (let above = parent; above.parent; above = above.parent) suites.unshift(above);
  // A subtest may need what its siblings did, and `only` decides about other tests.
  if (suites.some((suite) => suite.constructor.name !== 'Suite') || options?.only || overrides?.only) return true;
  const title = (typeof options === 'object' && options?.name) || name;
  return leadsToWanted(file, [...suites.map((suite) => suite.name), title]);
}

module.exports = { narrow };
