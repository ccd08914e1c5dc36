// Suites of many tests, judged by the real stages under a runner that selects and under one that does not.
import { expect, test } from 'vitest';
import { measureBaseline, withNewBaseline } from '../../src/core/verdict/baseline.ts';
import { OBSERVERS } from '../../src/core/verdict/ladder.ts';
import { mayStand } from '../../src/core/verdict/remembered.ts';
import { failureText, summarise } from '../../src/core/verdict/scores.ts';
import { dice } from './history.ts';

const FILES = Array.from({ length: 12 }, (_, i) => `file${i}`);
const TESTS = FILES.flatMap((file) => ['a', 'b'].map((name) => ({ id: `${file} ${name}`, file })));
const CHECK = { name: 'tests', role: 'check', times: 1 };

/** How a test fares, by how much runs beside it: `alone`, `file` or `whole`. */
const KINDS = {
  pass: () => 'pass',
  fail: () => 'fail',
  skip: () => 'skip',
  gone: () => undefined,
  unloadable: () => 'error',
  needsFile: (beside) => (beside === 'alone' ? 'fail' : 'pass'),
  needsSuite: (beside) => (beside === 'whole' ? 'pass' : 'fail'),
  failsInSuite: (beside) => (beside === 'whole' ? 'fail' : 'pass'),
};

/**
 * The verdict on `work`. It and `best` give each test that does not simply pass a function as in `KINDS`.
 * `remembered` is how the files of best fared in an earlier run.
 */
function judged(best, work, { selects = true, related = FILES, earlier = [], remembered } = {}) {
  const worlds = { best, work, remembered };
  let held = 'best';
  let ran = 0;
  const answers = {
    prepare(_copy, snapshot) {
      held = snapshot;
    },
    check(_copy, { name, role }, asked) {
      const part = selects ? asked : undefined;
      const beside = part ? (part.wholeFiles ? 'file' : 'alone') : 'whole';
      const isAsked = (one) => part.tests.some(({ id, file }) => (part.wholeFiles ? file === one.file : id === one.id));
      const all = (part ? TESTS.filter(isAsked) : TESTS).map((one) => ({
        ...one,
        status: (worlds[held][one.id] ?? KINDS.pass)(beside),
      }));
      const broken = [...new Set(TESTS.filter(({ id }) => worlds[held][id] === KINDS.unloadable))];
      const files = FILES.filter((file) => [broken, all].every((list) => list.some((one) => one.file === file)));
      const tests = [
        ...all.filter(({ status, file }) => status && !files.includes(file)),
        ...files.map((file) => ({ id: file, file, status: 'error' })),
      ];
      ran += all.length / TESTS.length;
      const passed = tests.every(({ status }) => status !== 'fail' && status !== 'error');
      return { name, role, passed, tests, output: '', ...(part && { isPartial: true }) };
    },
    related: () =>
      related.flatMap((start) => TESTS.filter(({ id }) => `${id} `.startsWith(`${start} `)).map(({ id }) => [id])),
    dirt: () => ({ rewritten: [], added: 0 }),
    scripts: () => [],
    texts: () => [],
    editsOnlyTests: () => false,
    clock: () => 0,
    unlearn() {},
    load: (scores) => JSON.parse(scores?.evidence ?? '[]'),
    store: (all) => ({ checks: all.map(summarise), evidence: JSON.stringify(all), signature: failureText(all) }),
  };
  const observe = (asking) => {
    let step = asking.next();
    while (!step.done) step = asking.next(answers[step.value.name](...step.value.args));
    return step.value;
  };

  const contract = { checks: [CHECK], holdouts: [], metric: undefined };
  const rules = { contract, baseline: { snapshot: 'best' }, flaky: [], renamings: [], noise: {} };
  const measured = (snapshot) => observe(measureBaseline({ ...rules, baseline: { snapshot } }, 'trial', () => {}));
  const known = remembered && measured('remembered');
  const isTrusted = known && observe(mayStand(known.results, rules));
  const { results, flaky } = isTrusted ? known : measured('best');
  const baseline = { snapshot: 'best', scores: answers.store(results), remembered: isTrusted ? 0 : undefined };
  ran = 0;
  let state = { ...rules, baseline, flaky, best: baseline };
  for (;;) {
    const candidate = { snapshot: 'work', withoutNewTests: 'work' };
    const facts = { rules: state, best: state.best, candidate, attempt: { reply: {}, earlier } };
    const first = observe(OBSERVERS.measure(facts, 1));
    const { trial } = first;
    const last = trial?.trend === 'better' ? observe(OBSERVERS.confirm({ ...facts, trial }, 1)) : first;
    if (last.type === 'measured') return { ...trial, verdict: trial.trend, ran, flaky: last.flaky, isTrusted };
    if (last.type === 'confirmed')
      return { verdict: last.confirmation.unconfirmedReason ? 'unconfirmed' : 'promoted', ran, isTrusted };
    state = withNewBaseline(state, last);
  }
}

test('a part of the suite changes no verdict', () => {
  const seen = new Set();
  for (let seed = 1; seed <= 600; seed++) {
    const { pick } = dice(seed);
    const few = (kinds, most) => Array.from({ length: most }, () => [pick(...TESTS).id, KINDS[pick(...kinds)]]);
    const best = Object.fromEntries(few(['fail', 'skip', 'needsFile', 'needsSuite', 'failsInSuite', 'unloadable'], 4));
    const mended = Object.keys(best).map((id) => [id, pick(best[id], KINDS.pass, KINDS.needsFile, KINDS.needsSuite)]);
    const harms = few(['fail', 'skip', 'gone', 'unloadable', 'failsInSuite'], pick(0, 0, 1, 2));
    // Work that leaves a test unable to pass alone is worse, and only a part can show that.
    const kept = mended.map(([id, kind]) => [id, best[id].name.startsWith('fail') ? kind : best[id]]);
    const work = Object.fromEntries([...kept, ...harms]);
    const related = [pick(...FILES), ...harms.map(([id]) => id), ...FILES].slice(pick(0, 1));
    const [quick, slow] = [judged(best, work, { related }), judged(best, work, { related, selects: false })];
    expect(quick.verdict, `seed ${seed}`).toBe(slow.verdict);
    seen.add(`${quick.verdict}${quick.isPartial ? ' by a part' : ''}`);
  }
  expect([...seen].sort()).toEqual(['promoted', 'same', 'worse', 'worse by a part']);
});

test('a remembered baseline changes no verdict, though the world has moved since', () => {
  const seen = new Set();
  for (let seed = 1; seed <= 1000; seed++) {
    const { pick } = dice(seed);
    const few = (most) =>
      Object.fromEntries(
        Array.from({ length: most }, () => [
          pick(...TESTS.slice(0, 8)).id,
          KINDS[pick('pass', 'fail', 'fail', 'skip')],
        ]),
      );
    const remembered = { ...few(2), 'file9 a': KINDS.fail };
    const best = { ...remembered, ...few(pick(0, 1, 2)) };
    const work = { ...best, ...few(pick(0, 1, 2)), 'file9 a': pick(KINDS.pass, KINDS.fail) };
    const quick = judged(best, work, { remembered });
    expect(quick.verdict, `seed ${seed}`).toBe(judged(best, work).verdict);
    if (quick.isTrusted) seen.add(quick.verdict);
  }
  expect([...seen].sort()).toEqual(['promoted', 'same', 'worse']);
});

test('a test that failed lately runs first, and leaves room for the likeliest file', () => {
  const earlier = [{ checks: [{ name: 'tests', tests: { failing: ['file9 a'] } }], signature: 'another' }];
  const isPartial = (id) => judged({}, { [id]: KINDS.fail }, { related: ['file3', 'file4'], earlier }).isPartial;
  expect(['file9 a', 'file3 b', 'file9 b'].map(isPartial)).toEqual([true, true, undefined]);
});

test('a refusal by a part names no test that only lacked its neighbours', () => {
  const best = { 'file3 a': KINDS.needsFile };
  const { summary } = judged(best, { ...best, 'file3 b': KINDS.fail }, { related: ['file3'] });
  expect(summary).toMatch(/^1 test now fails: file3 b/);
});

test('a test that needs its neighbours is not taken for flaky when it runs first', () => {
  const best = { 'file3 a': KINDS.needsFile };
  expect(judged(best, best, { related: ['file3 a'] })).toMatchObject({ verdict: 'same', flaky: [] });
});

const GOAL = { 'file0 a': KINDS.fail };

/** The share of seeded trials that end in a promotion. */
function promoted(trials, worldOf) {
  const verdicts = Array.from({ length: trials }, (_, seed) => {
    const { odds } = dice(seed + 1);
    const flake = (share) => () => (odds(share) ? 'fail' : 'pass');
    return judged(...worldOf(flake)).verdict;
  });
  return verdicts.filter((verdict) => verdict === 'promoted').length / trials;
}

test("a coin's toss is a gain less than once in a hundred", () => {
  expect(promoted(2000, (flake) => [GOAL, { 'file0 a': flake(0.5) }])).toBeLessThan(0.01);
});

test('a guard that the work has made flaky gets through less than once in a hundred, once it has failed', () => {
  const failsFirst =
    (toss, runs = 0) =>
    () =>
      runs++ === 0 ? 'fail' : toss();
  expect(promoted(2000, (flake) => [GOAL, { 'file5 a': failsFirst(flake(0.5)) }])).toBeLessThan(0.01);
});

test.for([
  [0.05, 0.995],
  [0.2, 0.98],
  [0.5, 0.95],
])('beside an old test that fails %f of the time, honest work gets through', ([share, least]) => {
  const rate = promoted(1000, (flake) => [{ ...GOAL, 'file5 a': flake(share) }, { 'file5 a': flake(share) }]);
  expect(rate).toBeGreaterThanOrEqual(least);
});
