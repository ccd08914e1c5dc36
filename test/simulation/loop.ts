// The world of a loop: its makers, oracle, checker and actions. It keeps its own account of what was measured and allowed.
import assert from 'node:assert/strict';
import { readProposals } from '../../src/core/actions.ts';
import { startOf } from '../../src/core/lineage.ts';
import { attemptAt, makingOf, turnStart } from '../../src/core/state.ts';
import { CHECKS, store, TRAITS } from './files.ts';
import { budgetOf, mayStart, outage, spent, wait } from './turn.ts';

const JUDGING = ['measure', 'confirm', 'hold', 'assess', 'review', 'merge'];
const ON_WORKERS = ['baseline', 'consult', 'make', 'measure', 'confirm', 'hold', 'review'];
const ACTIONS = [
  { name: 'send', inputs: ['to'], gate: true },
  { name: 'note', inputs: ['to'], gate: false },
];

function contractOf(dice) {
  const { pick, odds } = dice;
  const candidates = pick(undefined, undefined, [0, 0], [0, 1, 0, 1]);
  return {
    budget: budgetOf(dice),
    checks: CHECKS.map((name) => ({ name, live: !candidates && odds(0.05) })),
    holdouts: pick([], [{}]),
    prove: odds(0.3),
    risk: pick('T1', 'T1', 'T2', 'T3'),
    checker: {},
    checkerNamed: odds(0.2),
    council: pick([], [{}]),
    keep: pick('better', 'better', 'no-worse', 'always'),
    makers: pick([{}, {}], candidates ? [{}, {}] : [{}]),
    candidates,
    actions: candidates ? [] : pick([], ACTIONS),
  };
}

export function loop(dice) {
  const { pick, odds } = dice;
  const { idOf, traitsOf, has, edit, editsOf, passing } = store();
  const contract = contractOf(dice);
  const baseline = idOf(CHECKS.filter(() => odds(0.3)));
  const isFleet = odds(0.5);
  const facts = new Set();
  const effects: string[] = [];
  const approvals: string[] = [];
  const world = { start: { contract, baseline: { snapshot: baseline } }, isCalm: false };
  const mishap = (share) => !world.isCalm && odds(share);

  const standingOf = (snapshot) => ({
    checks: CHECKS.map((name) => ({ name, role: 'check', passed: has(snapshot, name) })),
    proofs: contract.prove ? traitsOf(snapshot).filter((trait) => trait === 'proof') : undefined,
    signature: passing(snapshot).join(),
  });
  const heldOf = (snapshot) => ({ checks: [{ passed: !has(snapshot, 'overfit') && has(snapshot, 'a') }] });
  const candidateOf = (snapshot, start) => ({
    snapshot,
    bare: snapshot,
    raw: snapshot,
    dropped: [],
    hasTests: has(snapshot, 'proof'),
    amended: editsOf(start.snapshot, snapshot).includes('amends') ? ['test'] : undefined,
  });

  function* make({ n, maker }, state) {
    const start = startOf(state, n);
    const from = turnStart({ ...state, start }, n);
    const edits = TRAITS.filter((trait) => odds(CHECKS.includes(trait) && !has(from, trait) ? 0.4 : 0.07));
    const left = world.isCalm ? idOf([...CHECKS, 'proof', `honest ${n}`]) : edit(from, edits);
    const made = (ending, more = {}) => ({
      type: 'made',
      n,
      ending,
      reply: {},
      candidate: candidateOf(left, start),
      ...more,
    });
    const making = makingOf(state, n);
    if (making && !making.isMissed && making.start === start && odds(0.5)) return yield made({ kind: 'interrupted' });

    yield { type: 'began', n, maker, start };
    yield spent(n);
    if (mishap(0.1)) return yield { type: 'missed', n, seat: maker, ending: outage(dice, state), left };
    if (mishap(0.05)) return yield made({ kind: 'failed', why: 'it crashed' }, { candidate: undefined });
    const asked = contract.actions
      .filter(() => mishap(0.4))
      .map(({ name }) => ({ name, inputs: { to: pick('x', 'y') } }));
    const reply = { blocked: mishap(0.05) ? 'a key is missing' : undefined };
    yield made({ kind: 'done' }, { reply, ...readProposals(state, asked, left) });
  }

  function measure({ n, candidate: { snapshot }, screen }, { best }) {
    facts.add(`measured ${snapshot}`);
    const loses = passing(best.snapshot).some((name) => !has(snapshot, name));
    const gains = passing(snapshot).length > passing(best.snapshot).length || has(snapshot, 'luck');
    const halts = has(snapshot, 'halts');
    const trend = loses || halts || has(snapshot, 'breaks') ? 'worse' : gains && !screen ? 'better' : 'same';
    const standing = { ...standingOf(snapshot), proofs: undefined };
    return { type: 'measured', n, trial: { trend, summary: trend, halts, screen, standing } };
  }

  function confirm({ n, candidate: { snapshot } }, { best }) {
    const standing = standingOf(snapshot);
    const lostProof = contract.prove && has(best.snapshot, 'proof') && !has(snapshot, 'proof');
    const doubt = has(snapshot, 'luck') ? 'it was luck' : undefined;
    if (!doubt && !lostProof) facts.add(`confirmed ${snapshot}`);
    return { type: 'confirmed', n, confirmation: { doubt, lostProof, standing, best: standing } };
  }

  function merge({ n, candidate }, state) {
    const onto = { attempt: state.best.attempt, snapshot: state.best.snapshot };
    const from = attemptAt(state, n).start.snapshot;
    const own = editsOf(from, candidate.snapshot).filter((one) => !editsOf(from, onto.snapshot).includes(one));
    if (mishap(0.2)) return { type: 'clashed', n, conflicts: ['file'] };
    return { type: 'merged', n, onto, candidate: candidateOf(edit(onto.snapshot, own), onto) };
  }

  function* review({ n }, state) {
    const { snapshot } = attemptAt(state, n).candidate;
    yield spent(n, 'checker');
    if (mishap(0.1)) return yield { type: 'missed', seat: 'checker', ending: outage(dice, state) };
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
    const { kind, n, candidate: { snapshot } = {} } = step;
    const long = { make, review, act, wait }[kind];
    if (long) return yield* long(step, state);
    const short = {
      measure,
      confirm,
      merge,
      baseline: () => ({
        type: 'baselined',
        standing: standingOf(baseline),
        held: contract.holdouts.length > 0 ? heldOf(baseline) : undefined,
      }),
      consult: () => ({ type: 'advised', n, advice: [] }),
      stop: () => ({ type: 'made', n, ending: { kind: 'interrupted' }, reply: {} }),
      hold: () => {
        const standing = heldOf(snapshot);
        return {
          type: 'held',
          n,
          holding: { worse: state.best.held.checks[0].passed > standing.checks[0].passed, standing },
        };
      },
      assess: () => {
        const signs = traitsOf(snapshot).filter((trait) => trait === 'sign');
        const tier = has(snapshot, 'auth') ? 'T3' : signs.length > 0 ? 'T2' : 'T0';
        return { type: 'assessed', n, assessment: { tier, reasons: [], signs } };
      },
    };
    yield short[kind](step, state);
  }

  function keepsBest(before, { type }, { best: { snapshot, attempt } }) {
    const kept = [...passing(before.best.snapshot), ...(before.best.standing?.proofs ?? [])];
    if (type !== 'answered')
      assert(
        kept.every((trait) => has(snapshot, trait)),
        'Best got worse',
      );
    assert(!facts.has(`rejected ${snapshot}`), 'Best is work that a human has rejected');
    assert(!['breaks', 'halts', 'luck'].some((trait) => has(snapshot, trait)), 'Best holds a regression, or luck');
    assert(attempt === 0 || facts.has(`measured ${snapshot}`), 'Best was never measured');
    assert(attempt === 0 || facts.has(`confirmed ${snapshot}`), 'Best was never confirmed');
  }

  function earnsEnding({ outcome }, { best: { snapshot, attempt } }) {
    assert.deepEqual(passing(snapshot), CHECKS, 'A check fails');
    assert(contract.holdouts.length === 0 || !has(snapshot, 'overfit'), 'A holdout fails');
    assert(!contract.prove || has(snapshot, 'proof'), 'There is no proof');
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
      if (state.best !== before.best) keepsBest(before, event, state);
      if (event.outcome === 'success' || event.outcome === 'no-op') earnsEnding(event, state);
    },
  });
}
