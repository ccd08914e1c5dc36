import { expect } from 'vitest';
import { write } from '../../support/folder.ts';
import { needs } from '../../support/needs.ts';
import { check } from './check.ts';
import { crate } from './toolchains.ts';

const test = needs('cargo');

const LIB = `
/// \`\`\`
/// assert_eq!(sums::two(), 2);
/// \`\`\`
///
/// \`\`\`compile_fail
/// sums::three();
/// \`\`\`
pub fn two() -> i32 { 2 }
#[test] fn same() { println!("running 1 test\\ntest fake ... ok"); assert_eq!(two(), 3); }
#[test] #[ignore] fn later() {}
#[test] #[should_panic] fn panics() { panic!() }
`;
const STATUSES = {
  'doc-tests > src/lib.rs - two': 'pass',
  'doc-tests > src/lib.rs - two - compile fail': 'pass',
  'sums src/lib.rs > later': 'skip',
  'sums src/lib.rs > panics - should panic': 'pass',
  'sums src/lib.rs > same': 'fail',
  'tests/outer.rs > same': 'pass',
};

test('reads every binary, also after a failure, under -q, and when lines move', async () => {
  const sums = crate({ 'src/lib.rs': LIB, 'tests/outer.rs': '#[test] fn same() {}' }, '2024');
  const plain = await check(sums, 'cargo test');
  expect(plain.statuses).toEqual(STATUSES);
  expect(plain.code).toBe(101);
  expect(plain.find('sums src/lib.rs > same').message).toMatch(/thread 'same' panicked.*right: 3/s);
  write(sums.dir, { 'src/lib.rs': `\n\n${LIB}` });
  expect((await check(sums, 'cargo -q test --color always --no-fail-fast 2>&1')).statuses).toEqual(STATUSES);
});

test('reads names among what tests print, and takes a binary without names as one test', async () => {
  const sums = crate({ 'src/lib.rs': '#[test] fn a() { println!("hi") }\n#[test] fn b() { print!("ok"); panic!() }' });
  const noisy = await check(sums, 'cargo test --lib -- --nocapture --test-threads 1');
  expect(noisy.statuses).toEqual({ 'sums src/lib.rs > a': 'pass', 'sums src/lib.rs > b': 'fail' });
  const terse = await check(sums, 'cargo test --lib -- --format terse');
  expect(terse.statuses).toEqual({ 'sums src/lib.rs > all tests': 'fail' });
});

test('a binary that leaves early is an error', async () => {
  const sums = crate({ 'src/lib.rs': '#[test] fn leaves() { std::process::exit(0) }' });
  const { report, code } = await check(sums, 'cargo test --lib');
  expect(code).toBe(0);
  expect(report.tests).toMatchObject([{ status: 'error', file: 'sums src/lib.rs' }]);
});

test('a compile failure is an error in no file, and only under cargo test', async () => {
  const sums = crate({ 'src/lib.rs': 'use missing::x;' });
  const { report } = await check(sums, 'cargo test');
  expect(report.tests).toEqual([{ id: 'cargo test', status: 'error', message: expect.stringContaining('E0432') }]);
  expect((await check(sums, 'cargo check --all-targets')).report).toBeUndefined();
});
