import { expect, test } from 'vitest';
import { graftTests, hasSameWork, withOldTests } from '../../src/core/verdict/inner-tests.ts';
import { assess } from '../../src/core/verdict/risk.ts';

const unit = (name, value) => `    #[test]\n    fn ${name}() {\n        assert_eq!(super::two(), ${value});\n    }\n`;
const file = (work, ...tests) => `pub fn two() -> i32 { ${work} }\n#[cfg(test)]\nmod tests {\n${tests.join('')}}`;

test("a graft has the old work and the new file's tests", () => {
  const tests = [unit('old', 2), unit('added', 2)];
  expect(graftTests(file(3, tests[0]), file(2, ...tests))).toBe(`${file(3, ...tests)}\n`);
});

test('a file whose tests are as they were has no graft', () => {
  expect(graftTests(file(3, unit('old', 2)), file(2, unit('old', 2)))).toBeUndefined();
});

test('the old tests take the place of the new, wherever the work stands', () => {
  const [before, after] = [file(3, unit('old', 2)), `${file(2, unit('old', 2), unit('added', 2))}\nfn last() {}`];
  expect(withOldTests(before, after)).toBe(`${file(2, unit('old', 2))}\nfn last() {}`);
});

test('a file has the same work when only its tests differ', () => {
  expect(hasSameWork('pub fn two() -> i32 { 2 }\n', file(2, unit('added', 2)))).toBe(true);
  expect(hasSameWork(file(3, unit('old', 2)), file(2, unit('old', 2)))).toBe(false);
});

test('a changed test is a sign also outside a test module', () => {
  const { signs } = assess([{ path: 'src/lib.rs', kind: 'other', before: unit('a', 2), after: unit('a', 3) }]);
  expect(signs).toEqual([expect.stringContaining('changes a test inside it')]);
});
