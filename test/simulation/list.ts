// The world of a list. An item's own run is a loop, which has its own world, so here it only has an ending.
import assert from 'node:assert/strict';
import { answerableGates, waitingGates } from '../../src/core/gates.ts';
import { firstUncleared } from '../../src/core/list/fold.ts';
import { isLastReview, LAST_REVIEW } from '../../src/core/list/plan.ts';
import { store } from './files.ts';
import { budgetOf, spent } from './turn.ts';

/** A gate's id has no space. */
const stem = (id) => id.replace(' ', '-');

export function list(dice) {
  const { pick, odds } = dice;
  const { idOf, traitsOf, has } = store();
  const isPlan = odds(0.5);
  const workers = isPlan ? 1 : pick(1, 2, 4);
  const ids = [...'abcdef'.slice(0, pick(0, 1, 3, 4, 6, 6))];
  const items = ids.map((id, i) => {
    return { id, needs: ids.slice(0, i).filter(() => odds(0.25)), task: isPlan ? { text: id } : undefined };
  });
  // A plan that an older release began has no last review.
  const agenda = isPlan && items.length > 0 && odds(0.8) ? [...items, LAST_REVIEW] : items;
  const contract = { discover: { workers }, budget: budgetOf(dice), risk: 'T1' };
  const world = { start: { contract, baseline: { snapshot: idOf([]) } }, isCalm: false };
  const mishap = (share) => !world.isCalm && odds(share);
  /** Each piece of work is a trait, and so is its gate's id. */
  const scores = new Map();
  const lastWork = new Map();
  /** The work that leaves a test red, which only the last review mends here. */
  const reds = new Set();

  function resultOf(id, run, start) {
    const old = lastWork.get(run);
    const isKept = old && scores.get(old) !== 'rejected';
    if (!isKept && mishap(0.25)) {
      const outcome = pick('stalled', 'exhausted', 'blocked');
      return { outcome, reason: 'It failed', gates: [], halts: outcome === 'blocked' && odds(0.5) };
    }
    const isLast = id === LAST_REVIEW.id;
    const isOwed = traitsOf(start).some((trait) => reds.has(trait));
    if (isLast && !isKept && !isOwed && odds(0.7)) return { outcome: 'no-op', reason: 'Whole', gates: [], work: start };
    const trait = isKept ? old : `${stem(id)}${scores.size}`;
    if (!isKept) scores.set(trait, mishap(0.4) ? 'gated' : 'cleared');
    if (!isKept && agenda !== items && !isLast && mishap(0.2)) reds.add(trait);
    lastWork.set(run, trait);
    const gates = scores.get(trait) === 'gated' ? [{ id: trait }] : [];
    return {
      outcome: gates.length > 0 ? 'blocked' : 'success',
      reason: 'Done',
      gates,
      red: reds.has(trait) ? [trait] : isLast && isOwed ? [] : undefined,
      work: idOf([...traitsOf(start), trait]),
    };
  }

  function* perform({ kind, id }, { list, best }) {
    if (kind === 'discover') return yield { type: 'discovered', items: agenda, skipped: 0, held: [], left: 0 };
    const item = list.items.find((one) => one.id === id);
    const { run = `${id}.${list.runs + 1}`, start = best.snapshot } = item;
    if (kind === 'item') {
      yield { type: 'opened', id, run, start };
      yield spent(1);
      return yield { type: 'closed', run, result: resultOf(id, run, start) };
    }
    if (mishap(0.1))
      return yield { type: 'closed', run, result: { outcome: 'blocked', reason: 'Worse', gates: [], isVoid: true } };
    if (kind === 'rejoin') return yield { type: 'rejoined', run, snapshot: best.snapshot };
    const own = traitsOf(item.result.work).filter((trait) => !has(start, trait));
    yield { type: 'joined', run, work: item.result.work, snapshot: idOf([...traitsOf(best.snapshot), ...own]) };
  }

  return Object.assign(world, {
    perform(step, state, others) {
      const { kind, id } = step;
      if (kind !== 'item') return perform(step, state);
      const { budget, spend, list, best } = state;
      const index = list.items.findIndex((item) => item.id === id);
      const isDone = (item) => traitsOf(best.snapshot).some((trait) => trait.startsWith(stem(item.id)));
      const isWorked = ({ id, run, result }) => run && !result && others.some(({ key }) => key === `item-${id}`);
      assert(list.items.filter(isWorked).length < workers, 'More items are worked than allowed');
      if (list.items[index].run) return perform(step, state);
      const needs = items.filter((item) => list.items[index].needs?.includes(item.id));
      assert(needs.every(isDone), 'An item started before its dependencies were joined');
      assert(
        isLastReview(list.items[index]) || (spend.cost ?? 0) < (budget.cost ?? Infinity),
        'An item started beyond the cost',
      );
      assert(!isPlan || items.slice(0, index).every(isDone), 'A task started before an earlier one was done');
      return perform(step, state);
    },
    hear(gate, approved) {
      for (const { id } of gate.parts ?? [gate]) scores.set(id, approved ? 'cleared' : 'rejected');
    },
    check(before, { type, outcome }, state) {
      const { best } = state;
      const held = traitsOf(best.snapshot);
      const isLost = traitsOf(before.best.snapshot).some((trait) => !held.includes(trait));
      assert(type === 'answered' || !isLost, 'Joined work was lost');
      assert(!held.some((trait) => scores.get(trait) === 'rejected'), 'Best holds work that a human has rejected');
      const isCleared = held.every((trait) => scores.get(trait) === 'cleared');
      const waiting = answerableGates(state).map(({ id }) => id);
      const asked = waitingGates(state).filter(({ id, parts }) => parts || held.includes(id));
      assert(asked.length <= 1, 'A plan asks more than once');
      assert(
        held.every((trait) => scores.get(trait) === 'cleared' || waiting.includes(trait)),
        'Joined work is neither approved nor at a gate',
      );
      assert.equal(firstUncleared(state) === undefined, isCleared, 'Delivery misjudges what a human has approved');
      assert(isPlan || isCleared, 'An item was joined before its gate was answered');
      if (outcome !== 'success' && outcome !== 'no-op') return;
      assert(isCleared, 'No human has approved it');
      const reviewed = state.list.items.find(isLastReview)?.join?.after.snapshot;
      assert(agenda === items || reviewed === best.snapshot, 'The whole was not reviewed');
      const isMended = held.some((trait) => trait.startsWith(stem(LAST_REVIEW.id)));
      assert(isMended || !held.some((trait) => reds.has(trait)), 'A test is still red');
      assert(
        items.every(({ id }) => held.some((trait) => trait.startsWith(stem(id)))),
        "An item's work is missing",
      );
    },
  });
}
