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
  const tests = names.map((file) => ({ id: file, file }));
  return (await relatedTests(store, { from: baseline, to: (await attempt(script)).raw }, tests, only)).flat();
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

/** The order of the tests of one file, by their names. */
async function orderIn(files, file, names, script) {
  const { store, baseline, attempt } = await bench(files);
  const tests = names.map((name) => ({ id: `${file} > ${name}`, file }));
  const related = await relatedTests(store, { from: baseline, to: (await attempt(script)).raw }, tests);
  return related.map((ids) => ids.map((id) => id.slice(`${file} > `.length)));
}

test.each([
  [
    'test/all.js',
    'src/money.js',
    'function rounded(n) {\n  return n + 1;\n}\n',
    `describe('shop', () => {\n  it('one', () => taxed(1));\n  it(\n    "two",\n    () => rounded(1));\n});\n`,
    ['shop > one', 'shop > two'],
  ],
  [
    'tests/test_all.py',
    'money.py',
    'def rounded(n):\n    return n + 1\n',
    'def test_one():\n    taxed(1)\n\n@parametrize("f", [rounded])\ndef test_two(f):\n    f(1)\n',
    ['test_one', 'test_two[f0]'],
  ],
  [
    'tests/all.rs',
    'src/money.rs',
    'pub fn rounded(n: u8) -> u8 {\n    n + 1\n}\n',
    'mod shop {\n    #[test]\n    fn one() { taxed(1); }\n    #[test]\n    fn two() { rounded(1); }\n}\n',
    ['shop::one', 'shop::two - should panic'],
  ],
])('within %s, the test that calls the changed function comes first', async (file, source, code, tests, names) => {
  const script = `sed 's/n + 1/n/' ${source} > new; mv new ${source}`;
  expect((await orderIn({ [source]: code, [file]: tests }, file, names, script))[0]).toEqual([names[1]]);
});

test('in Go, a test that was added to comes first, and subtests stay with their siblings', async () => {
  const tests = 'func TestOne(t *T) {\n\tcheck(1)\n}\n\nfunc TestTwo(t *T) {\n\tcheck(2)\n}\n';
  const script = "sed 's/check(2)/check(2); check(3)/' shop_test.go > new; mv new shop_test.go";
  const names = ['TestOne', 'TestTwo > a', 'TestTwo > b'];
  const order = await orderIn({ 'shop_test.go': tests }, 'example.com/shop', names, script);
  expect(order).toEqual([['TestTwo > a', 'TestTwo > b'], ['TestOne']]);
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
