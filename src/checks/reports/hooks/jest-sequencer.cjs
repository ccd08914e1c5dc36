// Keeps jest to the files of a part, in the order that the user's sequencer gives them.
const { keep, wantsFile } = require('./part.cjs');

/** jest loads a sequencer by its path, and this module's exports are then that class. */
function standInFor(file) {
  const loaded = require(file);
  module.exports = class extends (loaded.default ?? loaded) {
    sort(tests) {
      return super.sort(keep(tests, (test) => wantsFile(test.path)));
    }
  };
  return __filename;
}

module.exports = { standInFor };
