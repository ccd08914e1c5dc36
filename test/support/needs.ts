import { spawnSync } from 'node:child_process';
import { test } from 'vitest';

/** Stock Ubuntu and most containers have a bubblewrap that cannot work. */
const TRIALS = {
  bwrap: 'bwrap --unshare-all --ro-bind / / --proc /proc true',
  'pytest-rerunfailures': 'pytest --help | grep -q -e --reruns',
  "Debian's surefire": 'test -d /usr/share/maven-repo/org/apache/maven/surefire/surefire-junit4',
};

export function isUsable(program) {
  return spawnSync('sh', ['-c', TRIALS[program] ?? 'command -v "$0"', program]).status === 0;
}

/** A `test` that is skipped, by name, where a program is missing. Under `PAWL_TEST_NO_SKIP` it fails instead. */
export function needs(...programs) {
  const missing = programs.filter((program) => !isUsable(program));
  return missing.length === 0 ? test : lacking(missing.join(', '));
}

/** A `test` that the plain command has no time for. */
export function long(base = test) {
  return process.env.PAWL_TEST_LONG ? base : lacking('PAWL_TEST_LONG=1');
}

export function lacking(what) {
  return (name, _body) => {
    if (!process.env.PAWL_TEST_NO_SKIP) return test.skip(`${name} (needs ${what})`);
    return test(name, () => {
      throw new Error(`This test needs ${what}, and no skip is allowed`);
    });
  };
}
