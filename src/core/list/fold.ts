import type { Answer, Entry, ItemEvent } from '../events.ts';
import { answerableGates, answerTo, type Gate, isTakeGate, withAnswer } from '../gates.ts';
import type { List, ListItem, ListState, State } from '../state.ts';

export function foldList(state: ListState, event: Entry): ListState | undefined {
  const { list } = state;
  switch (event.type) {
    case 'discovered': {
      const { items, skipped, held, left, unworked } = event;
      return list ? state : { ...state, list: { items, skipped, held, left, unworked, runs: 0 } };
    }
    case 'opened':
    case 'closed':
    case 'joined':
    case 'rejoined':
      return foldItem(state, event);
    case 'answered': {
      const gate = answerableGates(state).find(({ id }) => id === event.answer.gate);
      // Only an item's own run knows whether it has the attempt to be taken.
      if (isTakeGate(event.answer.gate) && event.answer.approved) return withAnswer(state, event.answer);
      if (!list || !gate) return state;
      const answered = withAnswer(state, event.answer);
      return 'parts' in gate
        ? answerPlan(answered, list, gate.parts, event.answer)
        : answerItem(answered, list, event.answer);
    }
    case 'resumed':
      return list && state.end ? { ...state, list: reopenAll(list) } : state;
    default:
      return undefined;
  }
}

function foldItem(state: ListState, event: Exclude<ItemEvent, { type: 'discovered' }>): ListState {
  const { list, best } = state;
  const item = list?.items.find(({ id, run }) => (event.type === 'opened' ? id === event.id : run === event.run));
  // A result for a run that a rejection has made void changes nothing.
  if (!list || !item) return state;
  const changed = (change: Partial<ListItem>, runs = list.runs): ListState => {
    const items = list.items.with(list.items.indexOf(item), { ...item, ...change });
    return { ...state, list: { ...list, runs, items } };
  };

  switch (event.type) {
    case 'opened':
      return item.run ? changed({ isReopened: false }) : changed({ run: event.run, start: event.start }, list.runs + 1);
    case 'closed': {
      const { result } = event;
      const join = result.isVoid ? undefined : item.join;
      const closed = { ...item, result, latest: result, isReopened: false, join };
      // The answers came while its run was going on, and that has yet to hear them.
      return changed(isDecided(state, closed) ? reopen(closed) : closed);
    }
    case 'joined': {
      // A human may have answered the work's gate while it was being joined.
      if (item.join || item.result?.work !== event.work) return state;
      const after = event.snapshot === best.snapshot ? best : { attempt: best.attempt + 1, snapshot: event.snapshot };
      const join = { before: best, after, heldOn: after.snapshot, gates: item.result.gates };
      return { ...changed({ join }), best: after };
    }
    case 'rejoined':
      return changed({ join: item.join && { ...item.join, heldOn: event.snapshot } });
  }
}

export function isFinished({ result }: ListItem): boolean {
  return result?.outcome === 'success' || result?.outcome === 'no-op';
}

/** `resume` gives every item that did not finish another go. */
function reopenAll(list: List): List {
  const reopened = (item: ListItem): ListItem => (item.result?.isVoid ? restarted(item) : reopen(item));
  return { ...list, items: list.items.map((item) => (item.result && !isFinished(item) ? reopened(item) : item)) };
}

/** A yes is one to each part. A no does not say which is wrong, so the tasks start anew from the first, and all hear why. */
function answerPlan(state: ListState, list: List, parts: Gate[], { approved, why }: Answer): ListState {
  if (approved) {
    const answers = parts.map(({ id }) => ({ gate: id, approved }));
    const all = { ...state, answers: [...state.answers, ...answers] };
    const items = list.items.map((item) => (item.result && item.join && isDecided(all, item) ? reopen(item) : item));
    return { ...all, list: { ...list, items } };
  }
  const first = list.items.findIndex(({ join }) => join?.gates.some(({ id }) => id === parts[0]?.id));
  const back = list.items[first]?.join?.before ?? state.best;
  const items = list.items.map((item, i) =>
    i >= first || (item.join?.after.attempt ?? 0) > back.attempt ? restarted(item) : item,
  );
  const note = `A human rejected an earlier go at this plan, and it is undone. Why: ${why ?? 'no reason was given'}`;
  return { ...state, best: back, notes: [...state.notes, note], list: { ...list, items } };
}

/** An item goes on once all its gates are answered. A rejection of joined work also undoes what was built on it. */
function answerItem(state: ListState, list: List, { gate, approved }: Answer): ListState {
  const hasGate = ({ latest }: ListItem): boolean => latest?.gates.some(({ id }) => id === gate) === true;
  const undone = approved ? undefined : list.items.find(({ join }) => join?.gates.some(({ id }) => id === gate));
  const back = undone?.join?.before;
  const items = list.items.map((item, i) => {
    if (item === undone) return { ...reopen(item), join: undefined };
    const isBuiltOn =
      undone && (i > list.items.indexOf(undone) || (item.join?.after.attempt ?? 0) > (back?.attempt ?? 0));
    return isBuiltOn ? restarted(item) : item.result && hasGate(item) && isDecided(state, item) ? reopen(item) : item;
  });
  return { ...state, best: back ?? state.best, list: { ...list, items } };
}

/** The first task whose work is joined without a human's approval. Nothing from there on may be delivered. */
export function firstUncleared({ list, answers }: State): ListItem | undefined {
  const isApproved = ({ id }: { id: string }): boolean => answers.some(({ gate, approved }) => gate === id && approved);
  return list?.items.find(({ join }) => join && !join.gates.every(isApproved));
}

/** The last task that has left tests red, or has mended them. */
export function lastWithRed({ items }: List): ListItem | undefined {
  return items.findLast(({ join, latest }) => join && latest?.red);
}

/** A finished task that was merged on top of one which waits at a gate. */
export function isBehindGate(item: ListItem, gated: ListItem | undefined): boolean {
  return isFinished(item) && (item.join?.before.attempt ?? -1) >= (gated?.join?.after.attempt ?? Infinity);
}

/** Its run stopped at gates, and each has its answer. */
function isDecided(state: ListState, { latest }: ListItem): boolean {
  const gates = latest?.gates ?? [];
  return gates.length > 0 && gates.every(({ id }) => answerTo(state, id));
}

function reopen(item: ListItem): ListItem {
  return { ...item, result: undefined, isReopened: true };
}

function restarted({ id, json, needs, absent, task }: ListItem): ListItem {
  return { id, json, needs, absent, task };
}
