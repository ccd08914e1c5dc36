import { expect, test } from 'vitest';
import { missedFunctions } from '../../src/core/verdict/doubts/aim.ts';
import { isAskedFor } from '../../src/core/verdict/doubts/doubts.ts';
import { asksForBehaviour, namesTest } from '../../src/core/verdict/doubts/wording.ts';

const change = (path, before, after, kind = 'other') => ({ path, kind, before, after });

test.each([
  [true, 'Explain how mean works', 'docs', 'docs/mean.md'],
  [true, 'Put Ada into THANKS', 'docs', 'THANKS.md'],
  [true, 'Shorten mean.md', 'docs', 'docs/mean.md'],
  [true, 'Cover the empty list', 'tests', 'test/mean.js'],
  [false, 'The mean of an empty list is 0', 'docs', 'docs/mean.md'],
  [false, 'Take the latest row', 'tests', 'test/mean.js'],
  [false, 'Write a README', 'tests', 'test/mean.js'],
  [false, 'Add a test', 'docs', 'README.md'],
])('%s: "%s" asks for %s in %s', (expected, sentence, kind, path) => {
  expect(isAskedFor(sentence, { kind }, [change(path, '', 'a', kind === 'tests' ? 'test' : 'other')])).toBe(expected);
});

test.each([
  [true, 'neg(0) must be 0'],
  [true, 'parse should throw on a tab'],
  [false, 'Document that neg(0) must be 0'],
  [false, 'The indentation must be 2'],
  [false, 'The oldest Python is 3.9.x'],
  [false, 'Erkläre die Installation'],
])('%s: "%s" asks for behaviour', (expected, sentence) => expect(asksForBehaviour(sentence)).toBe(expected));

test.each([
  [true, 'test/a.js > takes an empty list'],
  [true, 'tests/test_a.py::test_empty_lists'],
  [false, 'test/empty-list.js > mean > averages'],
  [false, 'test/a.js > sorts an empty list by its keys in place'],
])('%s: the sentence names %s', (expected, id) => {
  expect(namesTest('The mean of an empty list is 0', id)).toBe(expected);
});

const SOURCES = {
  js: 'const total = (all) => 1;\nexports.mean = (all) => total(all);\nexports.other = () => 2;\n',
  py: 'def total(all):\n    return 1\n\ndef mean(all):\n    return total(all)\n\ndef other():\n    return 2\n',
  go: 'func total() int {\n\treturn 1\n}\nfunc (s Set) mean() int {\n\treturn total()\n}\nfunc other() int {\n\treturn 2\n}\n',
  rs: 'fn total() -> u8 {\n    1\n}\npub fn mean() -> u8 {\n    total()\n}\npub fn other() -> u8 {\n    2\n}\n',
};

test.each(Object.entries(SOURCES))('work that goes past a named function, in %s', (ending, source) => {
  const missed = (sentence, from, ...more) =>
    missedFunctions(sentence, [change(`a.${ending}`, source, source.replace(from, '3')), ...more]);
  const proof = (code) => change(`test/a.${ending}`, '', `import mean\ncheck("mean is right", ${code})\n`, 'test');
  expect(missed('mean rounds down', '2', proof('other()'))).toEqual(['mean']);
  expect(missed('mean rounds down', '2', proof('mean()'))).toEqual([]);
  expect(missed('mean rounds down', '1')).toEqual([]);
  expect(missed('other rounds as mean does', '2')).toEqual([]);
  expect(missed('Round down', '2')).toEqual([]);
});
