import { expect } from 'vitest';
import { needs } from '../../support/needs.ts';
import { check } from './check.ts';
import { goModule } from './toolchains.ts';

const test = needs('go');
const tests = (body, imports = '') => `package p\nimport ("testing"; ${imports})\n${body}\n`;

const MIXED = {
  'p_test.go': tests(`
    func TestPasses(t *testing.T) { t.Log("quiet") }
    func TestSkips(t *testing.T) { t.Skip() }
    func TestTable(t *testing.T) {
      t.Run("one", func(t *testing.T) {})
      t.Run("two", func(t *testing.T) { t.Error("want 2") })
    }`),
  'empty/p.go': 'package p\n',
};
const STATUSES = {
  'm > TestPasses': 'pass',
  'm > TestSkips': 'skip',
  'm > TestTable > one': 'pass',
  'm > TestTable > two': 'fail',
};

test('reads a plain go test, and prints only its failures', async () => {
  const { statuses, find, output, code } = await check(goModule(MIXED), 'go test ./...');
  expect(statuses).toEqual(STATUSES);
  expect(code).toBe(1);
  expect(find('m > TestTable > two')).toMatchObject({ file: 'm', message: expect.stringContaining('want 2') });
  expect(output).toMatch(/--- FAIL: TestTable\/two.*\n.*want 2/);
  expect(output).not.toMatch(/quiet|=== RUN|"Action"/);
});

test('keeps the form of output that the command asks for, and counts each test once', async () => {
  const module = goModule(MIXED);
  for (const [command, printed] of [
    ['go test -v -count=2 ./... | cat', /=== RUN {3}TestPasses/],
    ['go test -json ./...', /"Action":"pass"/],
    ['GOFLAGS=-v go test -C empty m/...', /quiet/],
    ['"$(go env GOROOT)/bin/go" test -json ./...', /"Action":"pass"/],
  ]) {
    const { statuses, output } = await check(module, command);
    expect(statuses, command).toEqual(STATUSES);
    expect(output).toMatch(printed);
  }
});

test('leaves other uses of go alone', async () => {
  const { report, output } = await check(goModule(MIXED), 'go list . && go test -list Skips .');
  expect(report).toBeUndefined();
  expect(output).toMatch(/^m\nTestSkips\n/);
});

test('never takes a cached result', async () => {
  const { output } = await check(goModule(MIXED), 'go test -run Passes . && go test -run Passes .');
  expect(output).toMatch(/^ok/);
  expect(output).not.toContain('cached');
});

test('a package that does not build, panics or leaves early is an error in its own name', async () => {
  const module = goModule({
    'broken/p_test.go': tests('func TestA(t *testing.T) { missing() }'),
    'leaves/p_test.go': tests('func init() { os.Exit(0) }\nfunc TestA(t *testing.T) {}', '"os"'),
    'panics/p_test.go': tests('func TestA(t *testing.T) { panic("boom") }\nfunc TestB(t *testing.T) {}'),
  });
  const { report, find, output } = await check(module, 'go test ./...');
  expect(report.tests).toMatchObject([
    { id: 'm/broken', status: 'error', file: 'm/broken' },
    { id: 'm/leaves', status: 'error', file: 'm/leaves' },
    { id: 'm/panics > TestA', status: 'fail', file: 'm/panics' },
    { id: 'm/panics', status: 'error', file: 'm/panics' },
  ]);
  expect(find('m/broken').message).toContain('does not build');
  expect(output).toMatch(/undefined: missing/);
  expect(output).toMatch(/panic: boom/);
});

test('a package with no tests to run is no error', async () => {
  const module = goModule({ ...MIXED, 'empty/p.go': 'package p\nfunc F() int { return 1 }\n' });
  expect((await check(module, 'go test -cover -run Nothing ./...')).report.tests).toEqual([]);
});

test('a go test that cannot start is an error', async () => {
  const { statuses } = await check(goModule({ 'go.mod': 'nonsense' }), 'go test ./... || true');
  expect(statuses).toEqual({ 'go test': 'error' });
});

test("a subtest whose name begins another's is a test of its own, in parallel too", async () => {
  const body = `func TestPaths(t *testing.T) {
    for _, name := range []string{"a", "a/b", "c/d", "c"} { t.Run(name, func(t *testing.T) { t.Parallel() }) }
    for _, name := range []string{"e", "e/f"} { t.Run(name, func(t *testing.T) {}) }
  }`;
  const { statuses } = await check(goModule({ 'p_test.go': tests(body) }), 'go test ./...');
  expect(Object.keys(statuses)).toHaveLength(6);
});
