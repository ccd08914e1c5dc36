import { expect, test } from 'vitest';
import { relatedTests } from '../../src/workspace/related/related.ts';
import { Sources } from '../../src/workspace/related/sources.ts';
import { bench } from './bench.ts';

const user = (call) => `import * as shop from '../src/index.js';\nit('works', () => shop.${call});\n`;
const FILES = {
  'src/index.js': "export * from './money.js';\nexport * from './cart.js';\n",
  'src/money.js':
    'export function rounded(n) {\n  return n + 1;\n}\n\nexport function taxed(n) {\n  return n + 2;\n}\n',
  'src/cart.js': "import { rounded } from './money.js';\n\nexport function total(n) {\n  return rounded(n);\n}\n",
  'test/a.js': user('taxed(1)'),
  'test/b.js': user('total(1)'),
  'test/c.js': user('rounded(1)'),
  'test/money.test.js': user('taxed(2)'),
  'README.md': 'rounded',
};
const TESTS = Object.keys(FILES).filter((file) => file.startsWith('test/'));

async function relatedTo(script, { names = TESTS, only = undefined } = {}) {
  const { store, baseline, attempt } = await bench(FILES);
  return relatedTests(store, { from: baseline, to: (await attempt(script)).raw }, names, only);
}
const BREAK = "sed 's/n + 1/n/' src/money.js > new; mv new src/money.js";

test('tests that all import one index come by their name, the changed function, its callers, and then the index', async () => {
  expect(await relatedTo(BREAK)).toEqual(['test/money.test.js', 'test/c.js', 'test/b.js', 'test/a.js']);
});

test('a changed or new test comes first', async () => {
  const related = await relatedTo(`${BREAK}; echo 1 > 'test/the "new".js'`, { names: [...TESTS, 'test/the "new".js'] });
  expect(related[0]).toBe('test/the "new".js');
});

test('only the given paths count', async () => {
  expect(await relatedTo(`${BREAK}; echo >> test/a.js`, { only: ['test/a.js'] })).toEqual(['test/a.js']);
});

test('a deleted file has its tests, and the docs have none', async () => {
  expect(await relatedTo('rm src/cart.js')).toContain('test/b.js');
  expect(await relatedTo('echo taxed >> README.md')).toEqual([]);
});

test.each([
  ['example.com/shop', ['shop_test.go']],
  ['example.com/shop/cart', ['cart/a_test.go', 'cart/b_test.go']],
  ['tests/parse.rs', ['crates/my-core/tests/parse.rs']],
  ['my_core src/lib.rs', ['crates/my-core/src/lib.rs', 'crates/my-core/src/inner.rs']],
  ['com.shop.CartTest$Empty', ['src/test/java/com/shop/CartTest.java']],
  ['./a.test.ts', ['web/a.test.ts']],
])("the runner's %s is %j", (name, expected) => {
  const others = ['cart/cart.go', 'crates/cli/src/lib.rs', 'web/ba.test.ts', 'other/c_test.go'];
  const files = [...expected, ...others];
  expect(new Sources(new Map(files.map((file) => [file, true]))).of(name)).toEqual(expected);
});
