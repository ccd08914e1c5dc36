// Keeps `cargo test` to a part: to the targets that hold it, and there to names that hold an asked one.
const { spawnSync } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { files, leaveOut, letChainGoOn } = require('./part.cjs');

const PICKS_TARGETS = /^--(lib|bins?|tests?|examples?|bench(es)?|doc|all-targets)(=|$)/;
const TAKES_VALUE =
  /^(-[pFjZ]|--(package|exclude|features|jobs|target|target-dir|profile|manifest-path|color|config|bin|test|example|bench|test-threads|skip|format))$/;
/** Such a target takes any arguments in its own way, and shifts the labels of those after it. */
const OWN_HARNESS = /^\[\[?(lib|bin|test|example)\]\]?\s*\n((?!\[).*\n)*?\s*harness\s*=\s*false/m;
const MAX_FILTERS = 50_000;

const [cargo, ...args] = process.argv.slice(2);
const cut = args.includes('--') ? args.indexOf('--') : args.length;
const [own, passed] = [args.slice(0, cut), args.slice(cut + 1)];
const asked = [...files].filter(([file]) => file === 'doc-tests' || file.endsWith('.rs'));

letChainGoOn();
process.exitCode = spawnSync(cargo, narrowed(), { stdio: 'inherit' }).status ?? 1;

function narrowed() {
  // Under `--verbose`, a label is only a name, and may be any binary's.
  if ([...files.keys()].some((file) => !file.includes('.') && file !== 'doc-tests')) return args;
  const packages = metadata();
  if (!packages || packages.some((one) => OWN_HARNESS.test(readFileSync(one.manifest_path, 'utf8')))) return args;
  const targets = own.some((word) => PICKS_TARGETS.test(word))
    ? []
    : targetFlags(packages.flatMap((one) => one.targets));
  const filters = hasFilter() ? [] : nameFilters();
  if (targets.length + filters.length === 0) return args;
  leaveOut();
  return [...own, ...targets, '--', ...passed, ...filters];
}

function metadata() {
  const manifest = own.flatMap((word, i) =>
    word.startsWith('--manifest-path') ? own.slice(i, word.includes('=') ? i + 1 : i + 2) : [],
  );
  const argv = ['metadata', '--no-deps', '--offline', '--format-version=1', ...manifest];
  const { status, stdout } = spawnSync(cargo, argv, { encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY });
  return status === 0 ? JSON.parse(stdout).packages : undefined;
}

function targetFlags(targets) {
  const each = asked.map(([file]) => flagsFor(file, targets));
  const flags = [...new Set(each.flat())];
  if (flags.length === 0 || each.some((some) => some.length === 0)) return [];
  if (flags.includes('--doc')) return flags.length === 1 ? flags : [];
  // cargo refuses a target that needs a feature, or that is not in the packages which the command picks.
  return spawnSync(cargo, [...own, ...flags, '--no-run'], { stdio: 'ignore' }).status === 0 ? flags : [];
}

/** A label is `tests/api.rs` or `sums src/lib.rs`. The path of any other source file says nothing of its target. */
function flagsFor(label, targets) {
  if (label === 'doc-tests') return ['--doc'];
  const [, unit, source] = /^(?:(\S+) )?(.*)$/.exec(label);
  return targets
    .filter(({ test, src_path: file }) => test && file.endsWith(`/${source}`))
    .filter(({ name, kind }) => (unit ? name.replaceAll('-', '_') === unit : kind[0] === 'test'))
    .map(({ name, kind: [kind] }) =>
      ['bin', 'test', 'example', 'bench'].includes(kind) ? `--${kind}=${name}` : '--lib',
    );
}

function hasFilter() {
  const words = [...own.slice(own.findIndex((word) => word === 'test' || word === 't') + 1), ...passed];
  return words.some((word, i) => word === '--exact' || (!word.startsWith('-') && !TAKES_VALUE.test(words[i - 1])));
}

/** rustdoc splits a filter at its spaces, so a doc-test goes by the first word of its item, or else by its file. */
function nameFilters() {
  if (asked.length === 0 || asked.some(([, names]) => names.length === 0 || names.includes('all tests'))) return [];
  const filters = asked.flatMap(([file, names]) =>
    names.map(
      (name) =>
        (file === 'doc-tests' && /^\S+ - (?!compile\b|should panic)(\S+)/.exec(name)?.[1]) || name.split(' ')[0],
    ),
  );
  // A name is read from output, which a test may have printed.
  const isFlag = filters.some((filter) => filter.startsWith('-'));
  return isFlag || filters.join().length > MAX_FILTERS ? [] : [...new Set(filters)];
}
