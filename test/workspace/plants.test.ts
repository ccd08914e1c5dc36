import path from 'node:path';
import { expect, test } from 'vitest';
import { plantFailures } from '../../src/workspace/plants/plants.ts';
import { TestFile } from '../../src/workspace/plants/text.ts';
import { Store } from '../../src/workspace/store.ts';
import { check, project } from '../checks/reports/check.ts';
import { crate, goModule } from '../checks/reports/toolchains.ts';
import { temporary, write } from '../support/folder.ts';
import { long, needs } from '../support/needs.ts';

/** Every test passes as it is written, and fails by its plant, at its end as at its start. */
async function expectAllToFire(where, command, files, places = ['end', 'start']) {
  const store = new Store(temporary(), 'run');
  const edits = Object.keys(files).map((file) => ({ path: file, file: path.join(where.dir, file) }));
  write(where.dir, files);
  const base = await store.write(undefined, edits);
  const { report, code, output } = await check(where, command);
  expect([code, report.tests.length > 0], output).toEqual([0, true]);
  for (const place of places) {
    const { snapshot, mark } = await plantFailures(store, base, report.tests, place);
    for (const [file, blob] of await store.files(snapshot))
      write(where.dir, { [file]: String((await store.read([blob]))[0]) });
    const planted = await check(where, command);
    const hasFired = ({ id }) => (planted.find(id)?.message || planted.output).includes(mark);
    const missed = report.tests.filter((one) => planted.statuses[one.id] === 'pass' || !hasFired(one));
    expect(missed, `${place}\n${planted.output}`).toEqual([]);
  }
}

const SHAPES = `
describe('sums', () => {
  it('in a block', () => { assert.equal(1, 1); assert.throws(() => null.x) // no semicolon
  })
  it("in an 'expression'", () => assert.deepStrictEqual([1], [1]));
  it('awaits', async function () { await null; assert.ok(1) });
  it('returns early', () => {
    const one = () => { return 1; };
    if (one() === 2) assert.fail();
    else return;
    assert(false);
  });
  it('returns a promise', () => { return Promise.resolve(1).then((one) => assert.equal(one, 1)); });
  for (const n of [1, 2]) it(\`row \${n}\`, () => { assert.notEqual(n, 0); });
  it('has a helper', () => { isOne(1); });
});
function isOne(n) { assert.strictEqual(n, 1); }
`;
const ASSERT = "const assert = require('node:assert');";
const EXPECTS = `
test('equals', () => { expect(1).toBe(1); expect([1]).toHaveLength(1); expect(() => null.x).toThrow(); });
test('is truthy', () => expect(1).toBeTruthy());
test.each([1, 2])('row %i', (n) => { expect([1, 2]).toContain(n); });
test.each(['a'])('matches %s', (text) => { if (!text.match(/a/)) throw new Error(text); });
`;

test('node:test', () =>
  expectAllToFire(project(), 'node --test *.test.js', {
    'a.test.js': `${ASSERT} const { describe, it, test } = require('node:test'); ${SHAPES}
      test('calls back', (t, done) => { done(); });
      test('parent', async (t) => { await t.test('child', (t) => { assert.match('a', /a/); }); });`,
    'script.test.js': `${ASSERT}\r\nassert.equal(1, 1);\r\n// the end`,
  }));

test('mocha', () =>
  expectAllToFire(project(), 'mocha a.js', {
    'a.js': `${ASSERT} ${SHAPES} it('calls back', (done) => { assert.ok(1); setTimeout(done, 1); });`,
  }));

test('tape', () =>
  expectAllToFire(project(), 'tape a.js', {
    'a.js': `const test = require('tape');
      test('ends', function (t) { t.equal(1, 1); t.ok(1); t.end(); });
      test('awaits', async (t) => { t.deepEqual(await [1], [1]); });`,
  }));

long()('jest', () => expectAllToFire(project(), 'jest', { 'a.test.js': EXPECTS }));
long()('vitest', () => expectAllToFire(project(), 'vitest run --globals', { 'a.test.ts': EXPECTS }));

long(needs('bun'))('bun', () => expectAllToFire(project(), 'bun test', { 'a.test.ts': EXPECTS }));

long(needs('deno'))('Deno', () =>
  expectAllToFire(project(), 'deno test --no-check', {
    'a.test.ts': `import { strictEqual } from 'node:assert';
      Deno.test('adds', (): void => { strictEqual(1, 1); });
      Deno.test('parent', async (t) => { await t.step('child', () => strictEqual(1, 1)); });`,
  }),
);

const UNITTEST = `import unittest


class Sums(unittest.TestCase):
    def test_adds(self):
        """Adds."""
        self.assertEqual(1,
            1)  # the same
        with self.assertRaises(KeyError):
            {}[1]

    def test_leaves(self):
        for n in [1]:
            self.assertTrue(n)
        else:
            return
        self.fail()
`;

needs('python3')('unittest', () => expectAllToFire(project(), 'python3 -B -m unittest', { 'test_a.py': UNITTEST }));

long(needs('pytest'))('pytest', () =>
  expectAllToFire(project(), 'PYTHONDONTWRITEBYTECODE=1 pytest', {
    'test_a.py': `import pytest\n${UNITTEST}

class TestInherited(Sums):
    pass


@pytest.mark.parametrize("n", [1, "a > b"])
def test_rows(n) -> None:
    with pytest.raises(KeyError):
        {}[n]
    assert 0.1 + 0.2 == pytest.approx(0.3)`,
  }),
);

long(needs('go'))('Go', () =>
  expectAllToFire(goModule({}), 'go test ./...', {
    'inner/a_test.go': `package inner

import "testing"

func TestAdds(t *testing.T) {
	if 1 != 1 { t.Fatal("wrong") }
}

func TestRows(outer *testing.T) {
	for _, name := range []string{"a", "b"} {
		outer.Run(name, func(t *testing.T) {
			t.Parallel()
			if name != "" {
				return
			}
		})
	}
}
`,
  }),
);

long(needs('cargo'))('cargo', () =>
  expectAllToFire(crate({}), 'cargo test', {
    'src/lib.rs': `pub const fn adds() -> u8 { 1 }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() { assert!(true); assert_eq!(1, 1) }

    macro_rules! skip_offline { () => { if true { return; } }; }

    #[test] fn leaves() { skip_offline!(); assert!(false); }

    #[test]
    fn gives_a_result() -> Result<(), String> {
        assert_ne!(1, 2);
        Ok(())
    }
}
`,
  }),
);

test.each([
  ['@Test public void adds() { one(); }', true],
  ['@Test\n@Timeout(1)\nvoid adds() throws A, B { one(); }', true],
  ['public void adds() { one(); }', false],
])('in Java, %j is a test: %s', (method, isTest) => {
  expect(new TestFile('Sums.java', `class Sums {\n${method}\n}\n`).choose(['Sums', 'adds'], false)).toBe(isTest);
});
