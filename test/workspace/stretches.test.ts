import { expect, test } from 'vitest';
import { placesOf } from '../../src/core/stretches.ts';
import { stretchesOf, without } from '../../src/workspace/stretches.ts';
import { bench } from './bench.ts';

const GAP = 'a()\nb()\nc()\nd()\n';
const RUST = 'fn one() -> i32 {\n    1\n}\n';
const BEFORE = {
  'a.js': `first(1)\n${GAP}gone()\n${GAP}const url = 'http://a'\nkept()\nnear(1)\n${GAP}last()\n`,
  'doc.py': 'def f():\n    """Old."""\n    return 1\n',
  'moved-from.js': 'move()\n',
  'deleted.js': 'old()\n',
  'lib.rs': RUST,
  'run.sh': 'echo 1\n',
  'wait.js': 'const f = () => 1\n',
};
const AFTER = {
  'a.js': `first(2)\n${GAP}${GAP}const url = 'http://b'\nkept()\nnear(2)\n${GAP}/* The\n end. */\nlast() // Done.\n`,
  'doc.py': 'def f():\n    """New."""\n\n    return 1  # One.\n',
  'moved-from.js': null,
  'moved-to.js': 'move()\n',
  'deleted.js': null,
  'lib.rs': `${RUST}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() {}\n}\n`,
  'run.sh': '# Prints.\necho 1\n',
  'wait.js': 'const f = async () => 1\n',
  'README.md': 'News.\n',
};

test('finds the changes that can alter what code does, and takes back one of them alone', async () => {
  const { store, baseline } = await bench(BEFORE);
  const edits = Object.entries(AFTER).map(async ([path, text]) => ({
    path,
    blob: text && (await store.put(text, '100644')),
  }));
  const snapshot = await store.write(baseline, await Promise.all(edits));
  const stretches = await stretchesOf(store, await store.diff(baseline, snapshot));
  expect(placesOf(stretches)).toEqual(['a.js:1,5,10-12', 'deleted.js', 'moved-to.js', 'wait.js:1']);

  const textWithout = async (stretch) => {
    const blob = (await store.files(await without(store, baseline, snapshot, [stretch]))).get(stretch.path);
    return blob && String(await store.read([blob]));
  };
  const [, gone, near, deleted, added] = stretches;
  expect(await textWithout(gone)).toBe(AFTER['a.js'].replace(GAP, `${GAP}gone()\n`));
  expect(await textWithout(near)).toBe(AFTER['a.js'].replace('//b', '//a').replace('near(2)', 'near(1)'));
  expect([await textWithout(deleted), await textWithout(added)]).toEqual(['old()\n', undefined]);
});
