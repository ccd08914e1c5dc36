import { expect, test } from 'vitest';
import { runCheck } from '../../src/checks/check.ts';
import { site } from '../support/folder.ts';

function check(run, more = {}, limits = {}) {
  const whole = { name: 'it', role: 'check', run, exit: [0], report: 'auto', times: 1, ...more };
  return runCheck(whole, site(), { signal: new AbortController().signal, ...limits });
}

test.each([
  ['true', {}, undefined],
  ['exit 1', {}, 'exit code 1'],
  ['exit 1', { exit: [0, 1] }, undefined],
  ['true', { exit: [1] }, 'exit code 0'],
  ['echo no MISMATCH', { fail: { matches: '^MISMATCH' } }, undefined],
  ['echo a; echo MISMATCH 3 >&2', { fail: { matches: '^MISMATCH' } }, 'it printed "MISMATCH 3"'],
  ["printf '\\033[31mBAD\\033[0m\\r\\n'", { fail: { matches: '^BAD$' } }, 'it printed "BAD"'],
  ['exit 2', { fail: { matches: 'BAD' } }, 'exit code 2'],
  ['echo BAD; exit 1', { fail: { matches: 'BAD' }, exit: [0, 1] }, 'it printed "BAD"'],
  ['seq 200000; echo BAD; seq 200000', { fail: { matches: 'BAD' } }, 'it printed "BAD"'],
  ['printf OK', { fail: { missing: '^OK$' } }, undefined],
  ['true', { fail: { missing: '^OK$' } }, 'no line matches /^OK$/'],
  ['echo 10', { fail: { equals: '0' } }, undefined],
  ['echo warning >&2; echo 0', { fail: { equals: '0' } }, 'it printed "0"'],
  ['echo', { fail: { 'any-output': true } }, undefined],
  ['echo a.go', { fail: { 'any-output': true } }, 'it printed "a.go"'],
  ["printf '1..2\\nok 1 a\\nnot ok 2 b\\n'", { report: 'tap' }, '1 of 2 tests fails'],
  ["printf '1..1\\nok 1 a\\n'; exit 1", { report: 'tap' }, 'exit code 1'],
  ["printf '1..1\\nok 1 a # SKIP\\n'", { report: 'tap' }, 'no test ran'],
])('judges %s with %j', async (run, more, why) => {
  expect(await check(run, more)).toMatchObject({ passed: why === undefined, why });
});

test.each([
  ['false\ntrue', 'exit code 1 from `false`'],
  ['true && false && true\ntrue # the end', 'exit code 1 from `true && false && true`'],
  ['(exit 3); exit 0', 'exit code 3 from `(exit 3)`'],
  ['false; echo "it gave $?"', 'from `false`'],
  ['! true\ntrue', 'from `! true`'],
  ['sh -c "exit 4" 2>&1 | tee log', 'exit code 4 from `sh -c "exit 4" 2>&1`'],
  ['true | false | cat', 'from `false`'],
  ['grep -q a /dev/null | tee log', 'from `grep'],
  ['grep a missing | wc -l', 'exit code 2'],
  ['{ echo ok; sleep 0.1; echo more; exit 5; } | grep -q ok', 'exit code 5'],
  ['false | cat || exit 1', 'from `false`'],
  ['for n in 1 0; do test $n = 0; done', 'from `test $n = 0`'],
  ['cd . && { false; true; } > log', 'from `false`'],
  ['if true; then case a in a) false;; esac; true; fi', 'from `false`'],
  ['both() { false; true; }\nboth', 'from `false`'],
  ['false\ntrue || exit $?', 'from `false`'],
  ['lint() { echo lint; false; true; }\nlint', 'from `false`'],
  ['false && out=$(echo a)\ntrue', 'from `false &&'],
  ['false & true & wait', 'from `false`'],
  ['grep -q b <<END | cat\na\nEND\ntrue', 'from `grep -q b <<END`'],
  ['set -e\nexec false | cat', 'from `exec false`'],
  ['! (echo error; exit 1) | grep -q error', 'exit code 1'],
  ['if (echo error; exit 1) | grep -q error; then exit 9; fi', 'exit code 9'],
  ['(echo error; exit 1) | grep -q error && exit 9; true', 'exit code 9'],
])('%j fails with its command', async (run, why) => {
  expect((await check(run)).why).toContain(why);
});

test.each([
  ['false || true\ntrue'],
  ['! (echo fine; exit 1) | grep -q error'],
  ['seq 500000 | grep -q 1'],
  [`node -e "for (let i = 0; i < 5e4; i++) fs.writeSync(1, 'line\\n')" | head -1`],
  ['yes | head -1'],
  ['tr -dc a < /dev/urandom | head -c 8'],
  ['[ -f .env ] && . ./.env\ntrue'],
  ['time true | cat', { exit: [0, 127] }],
  ['grep -q TODO /dev/null && echo BAD; true', { fail: { matches: 'BAD' } }],
  ['while :; do echo a; sleep 0.05; done | cat | head -1'],
  ['{ sleep 60 & echo up; } | grep -q up'],
  ['grep TODO /dev/null | wc -l | grep -qw 0'],
  ['grep -c TODO /dev/null | grep -qx 0'],
  ['echo a.md | grep js | xargs -r false'],
  ['n=$(grep -c TODO /dev/null)\n[ "$n" = 0 ]'],
  ['grep -q TODO /dev/null && { echo found; exit 1; }\ntrue'],
  ['for n in 1 2; do [ $n = 2 ] && break; done; [ $n = 2 ]'],
  ['(exit 2); test $? = 2'],
  ['sleep 60 & pid=$!\nkill $pid\nwait $pid\ntrue'],
  ['has() { test -f "$1"; }; if has it; then exit 1; fi'],
  ['a=1; cd ..; b=$(echo é); [ "$a$b" = 1é ] &&\n  true # done'],
  ['cat <<-A > a; cat <<B | grep -q b\n\ta\n\tA\nb\nB\ngrep -q a a'],
  ['grep TODO /dev/null | head; grep FIXME /dev/null; true', { fail: { 'any-output': true } }],
  ['false; false | cat', { exit: [0, 1] }],
])('%j passes', async (run, more = {}) => {
  expect(await check(run, more, { timeoutMs: 20_000 })).toMatchObject({ passed: true, why: undefined });
});

test('shell text that cannot be read is refused, and not judged by its last line', async () => {
  await expect(check('true\nif true; then')).rejects.toThrow(/no valid shell text.*line 2/);
});

test('fails a check that runs out of time, even if it then exits well', async () => {
  const result = await check("trap 'exit 0' INT; while :; do sleep 1; done", {}, { timeoutMs: 200 });
  expect(result).toMatchObject({ passed: false, cut: 'time' });
});

test('takes an interrupt for no result', async () => {
  await expect(check('true', {}, { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
});

test("keeps the copy's own path out of the output", async () => {
  expect((await check('echo "$PWD/src/a.js"')).output).toBe('src/a.js\n');
});
