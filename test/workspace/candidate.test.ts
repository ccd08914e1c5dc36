import { expect, test } from 'vitest';
import { bench } from './bench.ts';

const FILES = { 'src/a.js': '1\n', 'test/a.js': "test('a', f);\n", 'package.json': '{}', 'data/rows': '1' };
const kinds = ({ dropped }) => Object.fromEntries(dropped.map((edit) => [edit.path, edit.kind]));

test('keeps work and new tests, measures without the tests, and lists the rest', async () => {
  const { attempt, changed } = await bench(FILES, { scope: { protect: ['data/**'] } });
  const candidate = await attempt(`echo 2 > src/a.js; echo "test('b', f);" >> test/a.js; touch test/new.js
    echo 1 > package.json; touch jest.config.js; rm data/rows; ln -s ../../elsewhere src/link`);
  expect(await changed(candidate.snapshot)).toEqual(['src/a.js', 'test/a.js', 'test/new.js']);
  expect(await changed(candidate.withoutNewTests)).toEqual(['src/a.js']);
  expect(await changed(candidate.raw)).toContain('package.json');
  expect(kinds(candidate)).toEqual({
    'package.json': 'amendment',
    'jest.config.js': 'amendment',
    'data/rows': 'frozen',
    'src/link': 'frozen',
  });
});

test.each([
  ['rewritten', 'echo > test/a.js'],
  ['deleted', 'rm test/a.js'],
  ['made a link', 'ln -sf ../src/a.js test/a.js'],
  ['made a folder', 'rm test/a.js; mkdir test/a.js; touch test/a.js/b'],
  ['lost with its folder', 'rm -r test; ln -s src test'],
])('restores an old test that was %s', async (_, script) => {
  const { attempt, baseline } = await bench(FILES);
  const candidate = await attempt(script);
  expect(candidate.snapshot).toBe(baseline);
  expect(kinds(candidate)['test/a.js']).toBe('amendment');
});

test('a new file does not stand in for a frozen one by the case of its name', async () => {
  const { attempt, baseline } = await bench(FILES, { scope: { protect: ['data/**', '*.key'] } });
  const candidate = await attempt('mv data DATA; mv test/a.js test/A.js; touch NEW.KEY');
  expect(candidate.snapshot).toBe(baseline);
});

test('lets a maker change and remove the tests that it wrote itself', async () => {
  const { attempt, baseline, inCopy, changed } = await bench(FILES);
  const first = await attempt(`echo "test('b', f);" >> test/a.js; echo 1 > test/b.js; touch test/c.js`);
  const script = `printf "test('a', f);\\ntest('c', g);\\n" > test/a.js; echo 2 > test/b.js; rm test/c.js`;
  const second = await attempt(script, first.snapshot);
  expect(second).toMatchObject({ dropped: [], withoutNewTests: baseline });
  expect(await changed(second.snapshot)).toEqual(['test/a.js', 'test/b.js']);
  expect(await inCopy('trial', second.snapshot, 'tail -n 1 test/a.js')).toBe("test('c', g);\n");

  const third = await attempt(`echo "test('c', g);" > test/a.js`, second.snapshot);
  expect(third.snapshot).toBe(second.snapshot);
});
