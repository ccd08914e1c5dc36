import { spentBudgets } from '../budget.ts';
import type { Outcome } from '../events.ts';
import { itemName, waitingGates } from '../gates.ts';
import type { List, ListItem, ListState } from '../state.ts';
import { end, type Step } from '../step.ts';
import { clip, count, some } from '../words.ts';
import { firstUncleared, isBehindGate, isFinished, lastWithRed } from './fold.ts';
import { unmetNeeds, whyUnworked } from './needs.ts';
import { foundAmong, isLastReview } from './plan.ts';

const WORST_FIRST: Outcome[] = ['exhausted', 'stalled', 'blocked', 'success', 'no-op'];

const NO_WAY_ON = 'This run can do no more. Apply what is done, see to that, and start a new one.';

/** The machine of a list: several items may be worked at once, and their results are joined one at a time. */
export function nextItems(state: ListState): Step[] {
  const { list, best, contract } = state;
  const workers = contract.discover?.workers;
  if (!list) return [{ key: 'discover', kind: 'discover' }];
  const mayOpen = spentBudgets(state).length === 0 && !list.items.some(stopsList);
  const unmet = unmetNeeds(list.items);
  // The last review pays no maker beyond the budget, and without it the whole plan would wait.
  const isDue = (item: ListItem): boolean =>
    isLastReview(item) ? list.items.every((other) => other === item || other.join) : mayOpen && !unmet.has(item.id);
  const busy = list.items.filter((item) => (item.result ? isJoinable(item) : item.run || isDue(item)));
  // An item that a gate's answer has reopened waits for a place, like any other.
  const inTurn = busy.toSorted((a, b) => Number(isUnderWay(b)) - Number(isUnderWay(a)));
  const steps = inTurn.slice(0, workers).map(({ id, result }): Step => {
    return result ? { key: 'join', kind: 'join', id } : { key: `item-${id}`, kind: 'item', id };
  });
  if (steps.length > 0) return steps;

  // A task starts from all before it, and so keeps their tests passing. Another item's checks may be all its own.
  const stale = list.items.filter(({ task, join }) => !task && join && join.heldOn !== best.snapshot);
  const rejoins = stale.slice(0, workers).map(({ id }): Step => ({ key: `rejoin-${id}`, kind: 'rejoin', id }));
  return rejoins.length > 0 ? rejoins : [ending(state, list)];
}

function isUnderWay({ run, result, isReopened }: ListItem): boolean {
  return run !== undefined && !result && !isReopened;
}

/** A later task needs an earlier one's work even while that waits at a gate. Other items do without. */
function isJoinable(item: ListItem): boolean {
  return !item.join && item.result?.work !== undefined && (isFinished(item) || item.task !== undefined);
}

function stopsList({ task, result }: ListItem): boolean {
  return result !== undefined && (result.halts || (task !== undefined && !result.work && result.gates.length === 0));
}

function ending(state: ListState, list: List): Step {
  const { items, skipped, held } = list;
  const found = foundAmong(items);
  const gated = firstUncleared(state);
  const done = found.filter((item) => isFinished(item) && !isBehindGate(item, gated)).length;
  const verb = done === 1 || found.length === 1 ? 'is' : 'are';
  const tally = `${done} of ${count(found.length, items[0]?.task ? 'task' : 'item')} ${verb} done.${shortfallOf(list)}`;
  const limits = spentBudgets(state).map(({ limit }) => limit);
  if (limits.length > 0 && items.some(({ result }) => !result || result.outcome === 'exhausted')) {
    return end('exhausted', `The budget of ${limits.join(' and ')} is spent. ${tally}`);
  }
  const outcome = WORST_FIRST.find((one) => items.some(({ result }) => result?.outcome === one));
  const isWell = !outcome || outcome === 'success' || outcome === 'no-op';
  if (isWell && shortfallOf(list)) return end('blocked', tally, { hint: NO_WAY_ON });
  const earlier = skipped + held.length;
  const why = earlier > 0 ? `: an earlier run has had ${count(earlier, 'item')}` : '';
  const { unworked = [] } = list;
  if (!outcome && unworked[0]) {
    const lines = some(
      unworked.map(({ line }) => String(line)),
      10,
    );
    return end('no-op', `No task can be worked. What looks like one is left alone, at line ${lines} of the plan.`);
  }
  if (!outcome) return end('no-op', `There is nothing to do${why}.`);
  const worst = items.find(({ result }) => result?.outcome === outcome) as Required<ListItem>;
  if (isFinished(worst)) return end(outcome, outcome === 'no-op' ? `${tally} None needed any work.` : tally);
  // Going on gives every item a new try, so a gate is asked in place only where nothing else is amiss.
  const onlyGates = items.every((item) => isFinished(item) || item.result?.gates.length || !item.run);
  const [gate] = onlyGates ? waitingGates(state) : [];
  if (gate && 'parts' in gate) return end(outcome, `${tally} ${gate.summary}`, { gate: gate.id });
  const failed = items.find((item) => item.result?.outcome === outcome && item.result.gates.length === 0) ?? worst;
  return end(outcome, `${tally} ${itemName(failed)}: ${failed.result?.reason}`, { gate: gate?.id });
}

/** What keeps a list from ending well, beside its items' own outcomes. */
function shortfallOf(list: List): string {
  const red = lastWithRed(list)?.latest?.red ?? [];
  const unworked = Array.from(whyUnworked(list.items), ([id, why]) => ` Item ${clip(id, 80)} was not worked: ${why}.`);
  return [
    red.length > 0 ? ` Tests that the plan wrote still fail, or do not run: ${some(red)}.` : '',
    ...unworked.slice(0, 5),
    unworked.length > 5 ? ` Nor were ${unworked.length - 5} more.` : '',
  ].join('');
}
