import fc from 'fast-check';
import ignore from 'ignore';
import { expect, test } from 'vitest';
import { ANY_CASE, IgnoreRules } from '../../src/workspace/ignore.ts';

const joined = (names: string[], minLength: number) =>
  fc.array(fc.constantFrom(...names), { minLength, maxLength: 3 }).map((parts) => parts.join('/'));
const NAMES = ['a', 'A', 'b', 'a b', '[c]', 'x.log'];
const rule = fc
  .tuple(
    fc.constantFrom('', '', '!'),
    fc.constantFrom('', '/'),
    joined([...NAMES, '*', '**', '*.log', 'a\\ b', '\\[c\\]', '[ab]', '?'], 1),
    fc.constantFrom('', '', '/', ' ', '/ '),
  )
  .map((parts) => parts.join(''));
const ignoreFile = fc.tuple(fc.array(rule, { maxLength: 4 }), joined(NAMES, 0));
const entry = fc.tuple(joined(NAMES, 1), fc.constantFrom('', '/')).map((parts) => parts.join(''));

test('a path that meets only the rules above it gets the answer of all rules', () => {
  const property = fc.property(
    fc.array(ignoreFile, { maxLength: 6 }),
    fc.array(entry, { minLength: 20, maxLength: 20 }),
    fc.boolean(),
    (files, paths, ignorecase) => {
      const learned = new IgnoreRules().add(ignorecase ? ANY_CASE : '');
      for (const [lines, folder] of files) {
        learned.add(lines.join('\n'), folder);
        const whole = ignore({ ignorecase }).add(learned.text);
        const expected = paths.filter((file) => whole.ignores(file));
        for (const rules of [learned, new IgnoreRules().add(learned.text)])
          expect(paths.filter((file) => rules.ignores(file))).toEqual(expected);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
