// Runs a project's tests on a terminal without Pawl, and reads the runner's own summary. It shares no code with Pawl's readers.
import { typeOnTerminal } from './terminal.js';

/** Stands for the failure of a run that named no test. */
export const NO_NAME = 'the test command';

/** The sum of the numbers that a pattern captures. */
function sum(text, pattern) {
  return [...text.matchAll(pattern)].reduce((total, match) => total + Number(match[1]), 0);
}

function tally(passed, failed, skipped) {
  return { passed, failed, skipped };
}

/** For summaries such as "3 failed, 70 passed, 1 skipped". */
function worded(line) {
  return (text) => {
    const lines = (text.match(line) ?? []).join('\n');
    return tally(
      sum(lines, /(\d+) (?:tests? )?x?pass/g),
      sum(lines, /(\d+) (?:tests? )?(?:fail|error)/g),
      sum(lines, /(\d+) (?:tests? )?(?:skip|pending|ignored|todo|xfail)/g),
    );
  };
}

/** For summaries that give a total, and what did not pass. */
function fromTotal(total, failed, skipped) {
  return tally(total - failed - skipped, failed, skipped);
}

/** Of nested results, each before those inside it, only the innermost are tests. */
function innermost(results, words) {
  const leaves = results.filter(([, indent], i) => (results[i + 1]?.[1].length ?? 0) <= indent.length);
  return tally(...words.map((word) => leaves.filter((result) => result[2] === word).length));
}

const RUNNERS = {
  pytest: worded(/^=* ?\d+ (passed|failed|skipped|error).* in [\d.]+s.*$/gm),
  'Vitest or Jest': worded(/\bTests:? +\d+ (passed|failed|skipped|todo).*$/gm),
  Mocha: worded(/^ +\d+ (passing \(.*\)|failing|pending)$/gm),
  AVA: worded(/\b\d+ tests? (passed|failed|skipped|todo)$/gm),
  Bun: worded(/^ *\d+ (pass|fail|skip|todo)$/gm),
  Cargo: worded(/^test result: .*$/gm),
  // It has no summary, so this needs -v.
  Go: (text) => innermost([...text.matchAll(/^( *)--- (PASS|FAIL|SKIP): /gm)], ['PASS', 'FAIL', 'SKIP']),
  // Its summary does not tell a step from a group of steps. A group's line follows those of its steps.
  Deno: (text) => {
    const results = [...text.matchAll(/^( *)\S.* \.\.\. (ok|FAILED|ignored) \(\d.*\)$/gm)];
    return innermost(results.reverse(), ['ok', 'FAILED', 'ignored']);
  },
  // Its summary counts a test with subtests too, so this reads its TAP, where a group's line follows those inside it.
  'node:test': (text) => {
    const lines = /^# duration_ms /m.test(text)
      ? [...text.matchAll(/^( *)(ok|not ok) \d+ .*?( # (?:SKIP|TODO).*)?$/gm)]
      : [];
    const results = lines.map(([line, indent, word, directive]) => [line, indent, directive ? 'skip' : word]);
    return innermost(results.reverse(), ['ok', 'not ok', 'skip']);
  },
  // The same on a terminal, where the failures are listed once more after the summary.
  "node:test's spec": (text) => {
    const runs = text.split(/^ℹ duration_ms .*$/m).slice(0, -1);
    const lines = runs.flatMap((run) => [...run.matchAll(/^( *)([✔✖﹣⚠▶]) .* \([\d.]+ms\)( # .*)?$/gm)]);
    const results = lines.map(([line, indent, mark, directive]) => [line, indent, directive ? 'skip' : mark]);
    return innermost(results.reverse(), ['✔', '✖', 'skip']);
  },
  uvu: (text) => {
    const [total, passed] = [sum(text, /^ {2}Total: +(\d+)$/gm), sum(text, /^ {2}Passed: +(\d+)$/gm)];
    return tally(passed, total - passed, sum(text, /^ {2}Skipped: +(\d+)$/gm));
  },
  unittest: (text) => {
    const ends = (text.match(/^(OK|FAILED) \(.*\)$/gm) ?? []).join('\n');
    return fromTotal(
      sum(text, /^Ran (\d+) tests? in /gm),
      sum(ends, /(?:\(|, )(?:failures|errors)=(\d+)/g),
      sum(ends, /(?:skipped|expected failures)=(\d+)/g),
    );
  },
  CTest: (text) =>
    fromTotal(sum(text, /^\d+% tests passed.* out of (\d+)$/gm), sum(text, /(\d+) tests failed out of/g), 0),
  Maven: (text) => {
    const totals = (text.match(/Tests run: .*Skipped: \d+$/gm) ?? []).join('\n');
    return fromTotal(
      sum(totals, /run: (\d+)/g),
      sum(totals, /(?:Failures|Errors): (\d+)/g),
      sum(totals, /Skipped: (\d+)/g),
    );
  },
};

/** The lines in which runners name a test that failed. */
const FAILURES = [
  /^ *--- FAIL: (\S+)/gm,
  /^(?:FAILED|ERROR) (\S+\.py\S*)/gm,
  /^(?:FAIL|ERROR): (.+)$/gm,
  /^test (.+?)(?: \(line \d+\))? \.\.\. FAILED$/gm,
  /^ {4,}\d+\) (.+)$/gm,
  /^ *not ok \d+ (.+)$/gm,
  /^ *✖ (.+) \([\d.]+ms\)$/gm,
  /^ +FAIL +(.+)$/gm,
  /^ {2}● (?!Console$)(.+)$/gm,
  /^ *\d+ (.+?) *- *FAIL$/gm,
];

export async function byHand(project) {
  const { code, output } = await typeOnTerminal(project, project.test);
  return summaryOf(code, output);
}

/** `counts` is absent where no known runner gave a summary. `failing` is empty only for a green run. */
export function summaryOf(code, text) {
  const found = Object.values(RUNNERS)
    .map((read) => read(text))
    .filter(({ passed, failed, skipped }) => passed + failed + skipped > 0);
  const total = (key) => found.reduce((all, one) => all + one[key], 0);
  const names = FAILURES.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match[1]));
  return {
    code,
    counts: found.length > 0 ? tally(total('passed'), total('failed'), total('skipped')) : undefined,
    failing: names.length === 0 && code !== 0 ? [NO_NAME] : [...new Set(names)],
    lastLines: text.trim().split('\n').slice(-3).join(' ⏎ ').slice(-240),
  };
}
