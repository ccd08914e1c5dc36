// Which tests to run, where Pawl asks for a part. In doubt a test runs. pawl_part.py does the same for Python.
const { existsSync, realpathSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const { atExit } = require('./observe.cjs');
const { logs, selection } = require('./settings.json');

const isPart = selection !== undefined;
const roots = selection?.roots ?? [];
/** The names that are asked for in each file. None stands for the whole file. */
const files = new Map(Object.entries(selection?.files ?? {}));
const keys = new Map([...files].map(([file, names]) => [file, names.map((name) => keyOf([name]))]));
/** An id has the copy's path taken out. This much of it is the same in every spelling. */
const plainRoots = roots.map((root) => /^[\w/.-]*/.exec(root)[0]);

/** Only words count, so that a name matches its id whatever was tidied, and namesakes run together. */
function keyOf(names) {
  const parts = names.map((name) => stripVTControlCharacters(String(name)).trim()).filter(Boolean);
  const words = parts.join(' > ').replace(/#\d+/g, ' ').match(/\w+|>/g) ?? [];
  return [...words, '>'].join(' ');
}

function relative(file) {
  const root = roots.find((one) => file.startsWith(`${one}/`));
  return root ? path.relative(root, file) : file;
}

function keysIn(file) {
  const given = path.resolve(file);
  return keys.get(relative(given)) ?? (existsSync(given) ? keys.get(relative(realpathSync(given))) : undefined);
}

function wantsFile(file) {
  return !isPart || !file || keysIn(file) !== undefined;
}

function matches(file, names, fits) {
  if (!isPart || !file) return true;
  const asked = keysIn(file);
  if (!asked) return false;
  const key = keyOf(names);
  return (
    asked.length === 0 || asked.some((one) => fits(key, one)) || plainRoots.some((root) => names.join().includes(root))
  );
}

/** The test is asked for, or a suite around it is. */
function wants(file, names) {
  return matches(file, names, (key, asked) => key.startsWith(asked));
}

/** It is wanted, or may hold a test that is. */
function leadsToWanted(file, names) {
  return matches(file, names, (key, asked) => key.startsWith(asked) || asked.startsWith(key) || key === '>');
}

/** False where an id fits none of a file's tests, as that of a hook's error. The whole file then has to run. */
function matchesAll(file, tests) {
  const found = tests.map(keyOf);
  return (keysIn(file) ?? []).every((asked) => found.some((key) => key.startsWith(asked)));
}

function leaveOut(what = 'tests') {
  writeFileSync(`${logs}/left-out-${what}`, '');
}

function hasLeftOut() {
  return existsSync(`${logs}/left-out-tests`);
}

/** Filters, and notes it if anything goes. */
function keep(items, isWanted) {
  const kept = items.filter(isWanted);
  if (kept.length < items.length) leaveOut();
  return kept;
}

/** The results tell of failures. An exit code for those, for coverage or for "no tests" would hide a later stage's tests. */
function letChainGoOn() {
  if (!isPart) return;
  atExit(() => {
    if (hasLeftOut()) process.exitCode = 0;
  });
}

/**
 * For runners that take one pattern for all files. It fits at least the wanted tests. A name's first part is left out
 * where there are more, since it may be a project's. Nothing where a file is wanted whole.
 */
function namePattern() {
  if ([...keys.values()].some((asked) => asked.length === 0)) return undefined;
  const patterns = [...keys.values()].flat().map((key) => {
    const words = key.replace(/^[^>]*> /, '').match(/\w+/g);
    return words ? `(?<!\\w)${words.join('(?:#\\d+|\\W)+')}(?!\\w)` : '';
  });
  return [...new Set(patterns), ...plainRoots, '\\x1b'].join('|');
}

module.exports = {
  isPart,
  files,
  relative,
  wantsFile,
  wants,
  leadsToWanted,
  matchesAll,
  namePattern,
  leaveOut,
  hasLeftOut,
  keep,
  letChainGoOn,
};
