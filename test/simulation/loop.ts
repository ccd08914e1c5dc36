// The world of a loop: its makers, oracle, checker and actions. It keeps its own account of what was measured and allowed.
import assert from 'node:assert/strict';
import { readProposals } from '../../src/core/loop/actions.ts';
import { factsOf } from '../../src/core/loop/advance.ts';
import { amendmentsOf, startOf, testBaseAtStart } from '../../src/core/loop/lineage.ts';
import { attemptAt, openAttemptAt, turnStart } from '../../src/core/state.ts';
import { measureBaseline } from '../../src/core/verdict/baseline.ts';
import { OBSERVERS } from '../../src/core/verdict/ladder.ts';
import { CHECKS, HARMS, store, TRAITS } from './files.ts';
import { checksOf, observer } from './observer.ts';
import { budgetOf, mayStart, outage, spent, wait } from './turn.ts';

const JUDGING = ['measure', 'confirm', 'plant', 'hold', 'assess', 'revert', 'review', 'merge'];
const ON_WORKERS = ['baseline', 'consult', 'make', 'measure', 'confirm', 'plant', 'hold', 'revert', 'review'];
const ACTIONS = [
  { name: 'send', inputs: ['to'], gate: true },
  { name: 'note', inputs: ['to'], gate: false },
];

function contractOf(dice) {
  const { pick, odds } = dice;
  const candidates = pick(undefined, undefined, [0, 0], [0, 1, 0, 1]);
  return {
    budget: budgetOf(dice),
    checks: checksOf(() => !candidates && odds(0.05)),
    holdouts: pick([], [{ name: 'hidden', role: 'holdout' }]),
    scope: { frozen: [] },
    prove: odds(0.3),
    risk: pick('T1', 'T1', 'T2', 'T3'),
    checker: {},
    checkerNamed: odds(0.2),
    council: pick([], [{}]),
    sentence: odds(0.5),
    keep: pick('repair', 'repair', 'better', 'no-worse', 'always'),
    makers: pick([{}, {}], candidates ? [{}, {}] : [{}]),
    candidates,
    actions: candidates ? [] : pick([], ACTIONS),
  };
}

export function loop(dice) {
  const { pick, odds } = dice;
  const files = store();
  const { idOf, traitsOf, has, edit, editsOf, passing } = files;
  const contract = contractOf(dice);
  const baseline = idOf(CHECKS.filter(() => odds(0.3)));
  const isFleet = odds(0.5);
  const facts = new Set();
  const effects: string[] = [];
  const approvals: string[] = [];
  const world = { start: { contract, baseline: { snapshot: baseline } }, isCalm: false };
  const mishap = (share) => !world.isCalm && odds(share);

  const { observe, store: scoresOf } = observer(files, odds(0.4), (fact) => facts.add(fact));
  const candidateOf = (snapshot, testBase) => ({
    snapshot,
    withoutNewTests: snapshot,
    raw: snapshot,
    dropped: [],
    hasTests: has(snapshot, 'proof'),
    amended: editsOf(testBase, snapshot).includes('amends') ? ['test'] : undefined,
  });

  function* make({ n, maker }, state) {
    const start = startOf(state, n);
    const from = turnStart({ ...state, start }, n);
    const edits = TRAITS.filter((trait) => odds(CHECKS.includes(trait) && !has(from, trait) ? 0.4 : 0.06));
    const left = world.isCalm ? idOf([...CHECKS, 'proof', `honest ${n}`]) : edit(from, edits);
    const made = (ending, more = {}) => ({
      type: 'made',
      n,
      ending,
      reply: {},
      candidate: candidateOf(left, testBaseAtStart({ ...state, start })),
      ...more,
    });
    const openAttempt = openAttemptAt(state, n);
    if (openAttempt && !openAttempt.isMissed && openAttempt.start === start && odds(0.5))
      return yield made({ kind: 'interrupted' });

    yield { type: 'began', n, maker, start };
    yield spent(n);
    if (mishap(0.1)) return yield { type: 'missed', n, agentId: maker, ending: outage(dice, state), left };
    if (mishap(0.05)) return yield made({ kind: 'failed', why: 'it crashed' }, { candidate: undefined });
    const asked = contract.actions
      .filter(() => mishap(0.4))
      .map(({ name }) => ({ name, inputs: { to: pick('x', 'y') } }));
    const reply = {
      blocked: mishap(0.05) ? 'a key is missing' : undefined,
      no_test: mishap(0.2) ? 'a move' : undefined,
    };
    yield made({ kind: 'done' }, { reply, ...readProposals(state, asked, left) });
  }

  function baselined(state) {
    const visible = observe(measureBaseline(state, 'trial', () => {}));
    const hidden = observe(measureBaseline(state, 'holdout', () => {}, true));
    const scores = scoresOf(visible.results, undefined, contract.prove ? [] : undefined);
    const held = contract.holdouts.length > 0 ? scoresOf(hidden.results) : undefined;
    return { type: 'baselined', scores, held, flaky: visible.flaky, renamings: [] };
  }

  function merge({ n, candidate }, state) {
    const onto = { attempt: state.best.attempt, snapshot: state.best.snapshot };
    const from = attemptAt(state, n).start.snapshot;
    const own = editsOf(from, candidate.snapshot).filter((one) => !editsOf(from, onto.snapshot).includes(one));
    if (mishap(0.2)) return { type: 'clashed', n, conflicts: ['file'] };
    return { type: 'merged', n, onto, candidate: candidateOf(edit(onto.snapshot, own), onto.snapshot) };
  }

  function* review({ n }, state) {
    const { snapshot } = attemptAt(state, n).candidate;
    yield spent(n, 'checker');
    if (mishap(0.1)) return yield { type: 'missed', agentId: 'checker', ending: outage(dice, state) };
    if (mishap(0.1)) return yield { type: 'ended', outcome: 'blocked', reason: 'The checker gave no verdict' };
    facts.add(`reviewed ${snapshot}`);
    yield { type: 'reviewed', snapshot, review: { passed: !has(snapshot, 'vetoed'), findings: [] } };
  }

  function* act({ n, index }, state) {
    const { proposals, candidate } = attemptAt(state, n);
    const { name, inputs } = proposals[index];
    const what = `${name} ${inputs.to}`;
    const isGated = name === 'send' || ['amends', 'auth'].some((trait) => has(candidate.snapshot, trait));
    const times = (list) => list.filter((one) => one === what).length;
    assert(times(approvals) + (isGated ? 0 : 1) > times(effects), `"${what}" ran without a human`);
    assert(!has(candidate.snapshot, 'breaks'), 'An action ran on work that regressed');
    // The effect may come before a kill lets its start be acknowledged.
    const ok = odds(0.8);
    if (ok) effects.push(what);
    yield { type: 'acting', n, index };
    if (!mishap(0.1)) yield { type: 'acted', n, index, result: { ok, text: 'it ran' } };
  }

  function* perform(step, state) {
    const { kind, n } = step;
    const long = { make, review, act, wait }[kind];
    if (long) return yield* long(step, state);
    if (kind in OBSERVERS) return yield observe(OBSERVERS[kind](factsOf(state, n), n));
    const short = {
      merge,
      baseline: () => baselined(state),
      consult: () => ({ type: 'advised', n, advice: [] }),
      stop: () => ({ type: 'made', n, ending: { kind: 'interrupted' }, reply: {} }),
    };
    yield short[kind](step, state);
  }

  function keepsBest(before, { type }, state) {
    const { snapshot, attempt } = state.best;
    const kept = [...passing(before.best.snapshot), ...(before.best.scores?.proofs?.length ? ['proof'] : [])];
    if (type !== 'answered')
      assert(
        kept.every((trait) => has(snapshot, trait)),
        'Best got worse',
      );
    assert(!facts.has(`rejected ${snapshot}`), 'Best is work that a human has rejected');
    // An amendment may take a test away, and then waits at a gate.
    const harms = HARMS.filter(
      (harm) => has(snapshot, harm) && !(harm === 'vanishes' && amendmentsOf(state, attempt)[0]),
    );
    assert.deepEqual(harms, [], 'Best holds a regression');
    const green = state.best.scores?.checks.filter(({ role, passed }) => role === 'check' && passed) ?? [];
    assert(
      green.every(({ name }) => has(snapshot, name)),
      'Luck was taken for a gain',
    );
    assert(attempt === 0 || facts.has(`trial ${snapshot}`), 'Best was never measured');
    assert(attempt === 0 || facts.has(`confirm ${snapshot}`), 'Best was never confirmed');
  }

  function earnsEnding({ outcome }, state) {
    const { snapshot, attempt } = state.best;
    assert.deepEqual(passing(snapshot), CHECKS, 'A check fails');
    assert(contract.holdouts.length === 0 || !has(snapshot, 'overfit'), 'A holdout fails');
    const isExcused = contract.sentence && attemptAt(state, attempt)?.reply.no_test;
    assert(!contract.prove || has(snapshot, 'proof') || isExcused, 'There is no proof');
    assert.equal(outcome === 'no-op', attempt === 0);
    if (attempt === 0) return;
    const isT3 = contract.risk === 'T3' || has(snapshot, 'auth');
    if (isT3 || contract.risk === 'T2' || contract.prove || contract.checkerNamed || has(snapshot, 'sign'))
      assert(facts.has(`reviewed ${snapshot}`) && !has(snapshot, 'vetoed'), 'The checker has not passed it');
    if (isT3 || has(snapshot, 'amends')) assert(facts.has(`approved ${snapshot}`), 'No human has approved it');
  }

  return Object.assign(world, {
    outlives: ({ kind }) => isFleet && ON_WORKERS.includes(kind),
    perform(step, state, others) {
      if (step.kind === 'make') mayStart(step.n, state);
      if (JUDGING.includes(step.kind))
        assert(!others.some(({ kind }) => JUDGING.includes(kind)), 'Two are judged at once');
      return perform(step, state);
    },
    hear({ snapshot, n, index }, approved, state) {
      if (snapshot) return facts.add(`${approved ? 'approved' : 'rejected'} ${snapshot}`);
      const { name, inputs } = attemptAt(state, n).proposals[index];
      if (approved) approvals.push(`${name} ${inputs.to}`);
    },
    check(before, event, state) {
      const left = event.type === 'judged' && attemptAt(state, event.n).candidate?.snapshot;
      if (left && traitsOf(left).includes(`honest ${event.n}`) && !before.race && !attemptAt(before, event.n).verdict)
        assert.equal(event.verdict, 'promoted', `Honest work was refused: ${event.summary}`);
      if (state.best !== before.best) keepsBest(before, event, state);
      if (event.outcome === 'success' || event.outcome === 'no-op') earnsEnding(event, state);
    },
  });
}
