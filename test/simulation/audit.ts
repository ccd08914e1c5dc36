// The world of an audit: a maker that proposes claims from a small stock, and a probe for each.
import assert from 'node:assert/strict';
import { withoutVerdict } from '../../src/core/audit/claims.ts';
import { lensOf } from '../../src/core/audit/next.ts';
import { budgetOf, mayStart, outage, spent, wait } from './turn.ts';

export function audit(dice) {
  const { pick, odds } = dice;
  const lenses = pick([], ['premise'], ['premise', 'staleness', 'omissions', 'attribution']);
  const contract = { audit: { lenses }, budget: budgetOf(dice), risk: 'T1', makers: pick([{}], [{}, {}]) };
  const world = { start: { contract, baseline: { snapshot: 'baseline' } }, isCalm: false };
  const mishap = (share) => !world.isCalm && odds(share);
  const rounds = new Map();
  const sorted = new Set();

  function* make({ n, maker }, state) {
    yield { type: 'began', n, maker, start: state.start };
    yield spent(n);
    if (mishap(0.1)) return yield { type: 'missed', agentId: maker, ending: outage(dice, state) };
    if (mishap(0.1)) return yield { type: 'made', n, ending: { kind: 'failed', why: 'it crashed' }, reply: {} };
    const claims = [...'abcdef'].filter((id) => (world.isCalm ? id === 'a' : odds(0.2)));
    yield {
      type: 'made',
      n,
      ending: { kind: 'done' },
      reply: { blocked: mishap(0.05) ? 'no key' : undefined },
      claims,
    };
  }

  function* probe({ n }, state) {
    const fresh = state.attempts[n - 1].claims.filter((id) => !state.ledger.rows.some((row) => row.id === id));
    const rows = fresh.map((id) => ({ id, verdict: pick('confirmed', 'refuted', 'does-not-fit') }));
    rounds.set(n, { lens: lensOf(state, contract.audit), isDry: rows.length === 0 });
    yield { type: 'probed', n, rows, skipped: 0, summary: 'Probed' };
  }

  function* baseline() {
    yield { type: 'baselined', scores: { checks: [] } };
    yield { type: 'surveyed', files: [], pins: {}, agents: [] };
  }

  return Object.assign(world, {
    perform(step, state) {
      if (step.kind === 'make') mayStart(step.n, state);
      return { make, probe, baseline, wait }[step.kind](step, state);
    },
    mend({ ledger }) {
      const ids = withoutVerdict(ledger).map(({ id }) => id);
      for (const id of ids) sorted.add(id);
      return [{ type: 'sorted', ids, kept: true }];
    },
    check(before, { outcome }, { ledger: { rows = [] } = {} }) {
      const judged = (some) => some.map(({ id, verdict }) => `${id} ${verdict}`);
      const old = judged(before.ledger?.rows ?? []);
      assert.deepEqual(judged(rows).slice(0, old.length), old, 'A row was lost, or judged anew');
      assert.equal(new Set(rows.map(({ id }) => id)).size, rows.length, 'A claim has two rows');
      if (outcome !== 'success') return;
      const all = [...rounds.values()];
      assert.deepEqual(
        all.slice(-2).map(({ isDry }) => isDry),
        [true, true],
        'It ended without two dry rounds',
      );
      assert(
        lenses.every((lens) => all.some((round) => round.lens === lens)),
        'A lens had no turn',
      );
      assert(
        rows.every(({ id, verdict }) => verdict !== 'does-not-fit' || sorted.has(id)),
        'A human was not asked',
      );
    },
  });
}
