// Pieces of a maker's shell script.

/** Writes a file. The shell expands its path, and leaves its text alone. */
export function put(file, text) {
  return `mkdir -p "$(dirname "${file}")"\ncat > "${file}" <<'END'\n${text.trimEnd()}\nEND\n`;
}

/** Gives a function that writes one of `files` with a piece replaced. */
export function editor(files) {
  return (file, from, to) => {
    if (!files[file].includes(from)) throw new Error(`${file} does not hold ${from}`);
    return put(file, files[file].replace(from, to));
  };
}

export function json(value) {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** The maker's reply. It must come last. */
export function reply(fields) {
  return `echo '${JSON.stringify(fields)}'\n`;
}

/** The reply that asks to keep edits to tests and configuration. */
export function amend(why) {
  return reply({ amend: why });
}

/** One script for each attempt. Later attempts do nothing. */
export function inTurn(...scripts) {
  const cases = scripts.map((script, i) => `${i + 1})\n${script}\n;;\n`);
  return `case "$PAWL_ATTEMPT" in\n${cases.join('')}esac\n`;
}

/** One script for each task of a plan, by words of its text. Other tasks do nothing. */
export function byTask(scripts) {
  const cases = Object.entries(scripts).map(([words, script]) => `*'${words}'*)\n${script}\n;;\n`);
  return `case "$PAWL_ITEM" in\n${cases.join('')}esac\n`;
}

/** A file of node:test tests. `tests` maps each name to the two sides that must be equal. */
export function nodeTests(imports, tests) {
  const lines = Object.entries(tests).map(([name, sides]) => `test('${name}', () => assert.equal(${sides}));\n`);
  return `const assert = require('node:assert');\nconst { test } = require('node:test');\n${imports}\n\n${lines.join('')}`;
}

export const PASSING_CHECKER = { command: `echo '{"verdict": "pass"}'` };
