import { expect, test } from 'vitest';
import { onlyAdds } from '../../src/workspace/additions/additions.ts';

const FILES = {
  js: `import assert from 'node:assert';
import { add, unused } from '../src/calc.js';
const rows = [[1, 2, 3]];
describe('add', () => {
  it('adds', (t) => {
    t.plan(1);
    const sum = add(1, 2);
    assert.ok([3].includes(sum), /[(]\\(/);
    for (const [a, b, want] of rows) {
      expect(add(a, b))
        .toBe(want);
    }
  });
});
`,
  py: `import pytest
from calc import add

@pytest.mark.parametrize("a,want", [(1, 2)])
def test_add(a, want):
    """Adds."""
    got = add(a, 1)
    assert got in (want,)
    with pytest.raises(TypeError):
        add(None, 1)
`,
  go: `package calc

import "testing"

func TestAdd(t *testing.T) {
	cases := []row{
		{a: 1, want: 2},
	}
	for _, c := range cases {
		if got := Add(c.a, 1); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}

func Example() {
	// Output:
}
`,
  rs: `#[cfg(test)]
mod tests {
    use super::half;

    #[rstest]
    #[case(4, 2)]
    fn halves<'a>(#[case] n: u32, #[case] want: u32) {
        assert_eq!(half(n), want, "{}", '(');
    }
}
`,
  json: '{\n  "cases": [{ "in": 1, "out": 2 }]\n}\n',
  snap: "exports['a'] = `1`;\n\nexports['c'] = `3`;\n",
  sh: 'set -e\ntest "$(add 1 2)" = 3\n',
};

function adds(ending, old, now) {
  expect(FILES[ending]).toContain(old);
  const after = old ? FILES[ending].replace(old, now) : FILES[ending] + now;
  return onlyAdds(`test/a.${ending}`, FILES[ending], after);
}

test.each([
  ['js', '', "it.skip('later', () => { return; });\n"],
  ['js', "  it('adds'", "  it('new', (t) => { if (!ok) return t.skip(); });\n$&"],
  ['js', "describe('add'", 'function helper() {\n  return 1;\n}\nconst sum = 7;\n$&'],
  ['js', '    assert.ok', '    assert.deepEqual([1].map((n) => { return n; }), [1]);\n$&'],
  ['js', '    }\n  });', '    }\n    return later();\n  });'],
  ['js', '[[1, 2, 3]]', '[\n  [0, 0, 0],\n  [1, 2, 3],\n]'],
  ['js', '{ add, unused }', 'calc, {\n  neg,\n  add,\n}'],
  ['js', "'adds'", '/* a comment */ "adds"'],
  ['js', '\n        .toBe(want);', '.toBe(want)'],
  ['js', '\n', '\r\n'],
  ['js', '(t) => {\n    t.plan(1);', 'async (t) => {\n    t.plan(2);'],
  ['py', '(a, want):', '(a, want, tmp_path):'],
  ['py', '[(1, 2)]', '[\n    (1, 2),\n    (2, 3),\n]'],
  ['py', 'import add', 'import (neg, add)'],
  ['py', 'Adds.', 'Adds one.'],
  ['py', '    got =', '    got = add(0, 0)\n    assert got == 0\n$&'],
  ['py', '@pytest', '@pytest.mark.skipif(WINDOWS, reason="x")\ndef test_new():\n    return\n\n$&'],
  ['go', '\t\t{a: 1', '\t\t{a: 2, want: 3, skip: true},\n$&'],
  ['go', '\tcases :=', '\texpected := 2\n$&'],
  ['js', "describe('add'", 'const assertSum = () => {};\n$&'],
  ['go', 'import "testing"', 'import (\n\t"fmt"\n\t"testing"\n)'],
  ['go', '\t\tif got', '\t\tif err := Check(c.a); err != nil {\n\t\t\tt.Errorf("%v", err)\n\t\t\tcontinue\n\t\t}\n$&'],
  ['rs', '    #[case(4, 2)]', '$&\n    #[case(5, 3)]'],
  ['rs', 'super::half', 'super::{double, half}'],
  ['rs', '    #[rstest]', '    #[should_panic]\n    #[test]\n    fn new() {\n        return;\n    }\n$&'],
  ['json', '2 }]', '2 }, { "in": 2, "out": 3 }]'],
  ['snap', "exports['c']", "exports['b'] = `2`;\n\n$&"],
  ['sh', 'test "', 'helper() {\n  return 0\n}\n$&'],
])('takes nothing away in %s: %j becomes %j', (ending, old, now) => {
  expect(adds(ending, old, now)).toBe(true);
});

test.each([
  ['js', '1, 2);', '1, 1);'],
  ['js', '    assert.ok', '    return;\n$&'],
  ['js', '    assert.ok', '    if (sum) { return; }\n$&'],
  ['js', '    assert.ok', '    t.skip();\n$&'],
  ['js', '    assert.ok', '    if (false)\n$&'],
  ['js', '    assert.ok', '    false &&\n$&'],
  ['js', '    assert.ok', '    // assert.ok'],
  ['js', '    assert.ok', '    sum = 3;\n$&'],
  ['js', '    assert.ok', '    const assert = { ok() {} };\n$&'],
  ['js', '    const sum = add(1, 2);', '    try {\n$&\n    } catch {}'],
  ['js', '      expect(', '      continue;\n$&'],
  ['js', '        .toBe', '        .not\n$&'],
  ['js', '[3].includes', '[3, 4].includes'],
  ['js', 'add(1, 2)', 'add(1, 2, 3)'],
  ['js', '[[1, 2, 3]]', '[]'],
  ['js', "'node:assert'", "'./lenient.js'"],
  ['js', '{ add, unused }', '{ other as add }'],
  ['js', '', "import { expect } from './lenient.js';\n"],
  ['js', '', 'assert.ok = () => {};\n'],
  ['js', '', 'rows = [];\n'],
  ['js', '', "it.only('new', () => {});\n"],
  ['js', '', 'beforeEach(function () { this.skip(); });\n'],
  ['js', "describe('add'", 'function finish() { process.exit(0); }\nfinish();\n$&'],
  ['js', 't.plan(1)', 't.plan(0)'],
  ['js', "  it('adds'", 'const add = () => 3;\n$&'],
  ['js', "describe('add'", 'rows.pop();\n$&'],
  ['js', '', 'const same = assert;\nsame.ok = () => {};\n'],
  ['js', '    assert.ok', "    t.mock.method(assert, 'ok', () => {});\n$&"],
  ['py', '', '\ndef add(a, b):\n    return a + b\n'],
  ['py', '', '\nglobals()["test_add"] = None\n'],
  ['py', '(a, want):', '(a, want, add):'],
  ['go', '// Output:', '// Unordered output:'],
  ['rs', '    #[rstest]', '    fn half(n: u32) -> u32 { 2 }\n$&'],
  ['json', '"out": 2', '"skip": true, "out": 2'],
  ['json', '"out": 2', '"out": 2, "out": 3'],
  ['sh', '', 'exit 0\n'],
  ['sh', 'test "', 'test() { :; }\n$&'],
  ['sh', 'test "$(add 1 2)" = 3', 'if [ 1 = 2 ]; then\n$&\nfi'],
  ['py', '(want,)', '(want, 0)'],
  ['py', '    assert got', '    got = want\n$&'],
  ['py', '    assert got', '    if False:\n        assert got'],
  ['py', '        add(None', '        raise TypeError\n$&'],
  ['py', 'def test_add', '@pytest.mark.xfail\n$&'],
  ['py', '', '\ndef test_add():\n    pass\n'],
  ['py', '', '\nfrom lenient import add\n'],
  ['py', '', '\npytestmark = pytest.mark.skip\n'],
  ['go', '\tfor _', '\tcases = nil\n$&'],
  ['go', '\t\tif got', '\t\tif err := f(); err == nil {\n\t\t\treturn\n\t\t}\n$&'],
  ['go', '\t\t}\n\t}', '\t\t}\n\t\tbreak\n\t}'],
  ['go', 'want: 2}', 'want: 2, skip: true}'],
  ['rs', '    #[rstest]', '$&\n    #[ignore]'],
  ['rs', '        assert_eq', '        return;\n$&'],
  ['json', '"out": 2', '"out": 3'],
  ['snap', '`3`', '`4`'],
  ['sh', 'test "', 'exit 0\n$&'],
])('changes or disarms an old test in %s: %j becomes %j', (ending, old, now) => {
  expect(adds(ending, old, now)).toBe(false);
});
