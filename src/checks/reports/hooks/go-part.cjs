// Keeps `go test` to a part: to its packages, and there to the tests at the top, since a subtest needs its parent.
const { spawnSync } = require('node:child_process');
const { readdirSync, readFileSync } = require('node:fs');
const path = require('node:path');
const { files, hasLeftOut, keep, relative } = require('./part.cjs');

const SWITCHES =
  /^--?(test\.)?(a|asan|benchmem|buildvcs|cover|failfast|fullpath|json|linkshared|modcacherw|msan|race|short|trimpath|v|work|x)$/;
const PICKS_PACKAGES = /^--?(C|tags|mod|modfile)(=|$)/;
const TEST = /^func ((?:Test(?!Main\()|Example|Fuzz)[^\s(]*)/gm;
const MAX_PATTERN = 50_000;

/** The arguments for the part, or nothing where none of it is in these packages. */
function narrowed(go, args, flags) {
  const { before, packages, after } = split(args);
  if (packages.some((word) => word.endsWith('.go'))) return args;
  const all = list(go, packages, [...before, ...after]);
  if (!all) return args;
  const wanted = keep(all, ({ names }) => names !== undefined);
  if (wanted.length === 0) return undefined;
  const pattern = flags.has('run') ? undefined : patternFor(wanted);
  if (!hasLeftOut()) return args;
  const ours = ['-vet=off', ...(pattern ? [`-run=${pattern}`] : [])];
  const rest = (words) => words.filter((word) => !/^--?failfast$/.test(word));
  return [...rest(before), ...ours, ...wanted.map(({ name }) => name), ...rest(after)];
}

function split(args) {
  let start = args.indexOf('test', args[0] === '-C' ? 2 : 0) + 1;
  while (args[start]?.startsWith('-') && !/^-(-|-?args)$/.test(args[start]))
    start += args[start].includes('=') || SWITCHES.test(args[start]) ? 1 : 2;
  let end = start;
  while (end < args.length && !args[end].startsWith('-')) end++;
  return { before: args.slice(0, start), packages: args.slice(start, end), after: args.slice(end) };
}

/** Each package with the names that are asked for in it. Nothing where Go does not know them all. */
function list(go, packages, words) {
  const flags = words.flatMap((word, i) =>
    PICKS_PACKAGES.test(word) ? words.slice(i, word.includes('=') ? i + 1 : i + 2) : [],
  );
  const argv = ['list', ...flags, '-e', '-find', '-f', '{{.ImportPath}}\t{{.Dir}}', ...packages];
  const { status, stdout } = spawnSync(go, argv, { encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY });
  const rows =
    status === 0
      ? stdout
          .split('\n')
          .filter(Boolean)
          .map((line) => line.split('\t'))
      : [];
  if (rows.length === 0 || rows.some(([, folder]) => !folder)) return undefined;
  // A file that no run has reported yet is known by its path alone.
  const folders = new Set([...files.keys()].filter((file) => file.endsWith('.go')).map((file) => path.dirname(file)));
  const hasFile = (folder) => folders.has(path.dirname(relative(path.join(folder, 'any.go'))));
  return rows.map(([name, folder]) => ({ name, folder, names: hasFile(folder) ? [] : files.get(name) }));
}

function patternFor(packages) {
  if (packages.some(({ names }) => names.length === 0)) return undefined;
  const tops = new Set(packages.flatMap(({ names }) => names.map((name) => name.split(' ')[0])));
  const pattern = `^(${[...tops].join('|')})$`;
  if (pattern.length > MAX_PATTERN || [...tops].some((name) => !/^[\p{L}\d_]+$/u.test(name))) return undefined;
  for (const { folder } of packages) keep(testsIn(folder), (name) => tops.has(name));
  return pattern;
}

function testsIn(folder) {
  return readdirSync(folder)
    .filter((name) => name.endsWith('_test.go'))
    .flatMap((name) => [...readFileSync(path.join(folder, name), 'utf8').matchAll(TEST)].map(([, test]) => test));
}

module.exports = { narrowed };
