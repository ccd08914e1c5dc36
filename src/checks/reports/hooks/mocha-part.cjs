// Keeps mocha to a part. Its files share one process, so those that prepare something for others still load.
const { readFileSync } = require('node:fs');
const { tried, wrap } = require('./observe.cjs');
const { keep, letChainGoOn, matchesAll, wants, wantsFile } = require('./part.cjs');

const HAS_TESTS = /\b(describe|context|suite|it|test|specify)(\.\w+)?\s*\(/;
const PREPARES = /^(before|after|setup|teardown|suiteSetup|suiteTeardown|global|chai\.use|process\.env)\w*\s*[.(]/m;

/** The root suites of the runs that Pawl reads. Any other was started by a test. */
const ours = new WeakSet();

function narrowFiles(mocha) {
  ours.add(mocha.suite);
  letChainGoOn();
  mocha.files = keep(mocha.files, (file) => wantsFile(file) || !isOnlyTests(file));
}

function isOnlyTests(file) {
  const text = tried(() => readFileSync(file, 'utf8')) ?? '';
  return HAS_TESTS.test(text) && !PREPARES.test(text);
}

/** `titles` gives the names of a test. */
function narrowTests(Runner, titles) {
  wrap(Runner?.prototype, 'run', (run, { suite: root }) => {
    // An `only` decides about other tests.
    if (!ours.has(root) || root.hasOnly?.()) return run();
    const suites = suitesIn(root);
    const tests = suites.flatMap((suite) => suite.tests);
    const namesIn = (file) => tests.filter((test) => test.file === file).map(titles);
    const files = [...new Set(tests.map(({ file }) => file))];
    const whole = new Set(files.filter((file) => file && !matchesAll(file, namesIn(file))));
    for (const suite of suites) {
      suite.tests = keep(suite.tests, (test) => whole.has(test.file) || wants(test.file, titles(test)));
      suite._bail = false;
    }
    return run();
  });
}

function suitesIn(suite) {
  return [suite, ...suite.suites.flatMap(suitesIn)];
}

module.exports = { narrowFiles, narrowTests };
