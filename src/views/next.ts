import { spentBudgets } from '../core/budget.ts';
import { isApplied } from '../core/delivery.ts';
import { answerTo, waitingGates } from '../core/gates.ts';
import { isFinished } from '../core/list/fold.ts';
import { type Attempt, isFinal, isPushed, needsDelivery, type State } from '../core/state.ts';
import { mostPromising } from '../core/taking.ts';
import { clip } from '../core/words.ts';
import type { Asked } from '../storage/asked.ts';
import type { Typed } from '../storage/typed.ts';
import { againCommands } from './again.ts';

export function command(words: string, run: string, isAlone: boolean): string {
  return `pawl ${words}${isAlone ? '' : ` --run ${run}`}`;
}

/** Whether `pawl diff N`, which shows one maker's edits, is also what `pawl apply --attempt N` would deliver. */
export function isDiffAsApplied({ baseline }: State, { start, candidate }: Attempt): boolean {
  return start.snapshot === baseline.snapshot && candidate?.raw === candidate?.snapshot;
}

/** The most promising of the attempts that were not promoted, unless the user has it already. */
function offerOf(state: State): Attempt | undefined {
  const offer = mostPromising(state);
  const isOpen = offer?.candidate && !isApplied(state, { attempt: offer.n, snapshot: offer.candidate.snapshot });
  return isOpen ? offer : undefined;
}

/** What is wrong with the attempt that `commands` offer to take, if they offer one. */
export function offerText(state: State, commands: string[]): string | undefined {
  const offer = commands.some((one) => one.startsWith('pawl apply --attempt')) && offerOf(state);
  if (!offer) return undefined;
  const why = clip(offer.summary ?? '', 160);
  return `Attempt ${offer.n} can be taken as it is, though its verdict is ${offer.verdict}: ${why}`;
}

/** How to read and to take that attempt. */
export function offerCommands(state: State, isAlone: boolean): string[] {
  const offer = offerOf(state);
  if (!offer) return [];
  const diff = `diff ${offer.n}${isDiffAsApplied(state, offer) ? '' : ' --as-applied'}`;
  return [diff, `apply --attempt ${offer.n}`].map((words) => command(words, state.run, isAlone));
}

/** In step mode an item can run out of time before its list has, since only the item counts the chat's. */
function roomForItem({ contract, budget: { attempts, timeMs } }: State): string {
  if (contract.mode !== 'step') return ` --attempts ${2 * (attempts ?? 5)}`;
  return `${attempts === null ? '' : ` --attempts ${2 * attempts}`}${timeMs === null ? '' : ` --time ${Math.ceil(timeMs / 30_000)}m`}`;
}

/** The last attempt or, if that only repeats the files of an earlier one, that one, which has the cause. */
function lastTelling(attempts: Attempt[]): number {
  const { verdict, candidate, start } = attempts.at(-1) ?? {};
  if (verdict !== 'repeat' || !candidate || candidate.snapshot === start?.snapshot) return attempts.length;
  return (
    attempts.findLast((one) => one.verdict !== 'repeat' && one.candidate?.snapshot === candidate.snapshot)?.n ??
    attempts.length
  );
}

export function nextCommands(
  state: State,
  seen: { running: boolean; alone: boolean; typed?: Typed; asked?: Asked },
): string[] {
  const { end, best, baseline, attempts = [], run } = state;
  const pawl = (words: string): string => command(words, run, seen.alone);
  const { mode, item } = state.contract;
  if (item) {
    const offer = end && !isFinal(state) && !end.gate ? offerCommands(state, false) : [];
    return [`pawl show ${attempts.length} --run ${run}`, `pawl status --run ${run.split('.')[0]}`, ...offer];
  }
  const gates = waitingGates(state);
  const which = gates.length > 1 ? '--all' : gates[0]?.id;
  const decide = which ? [pawl(`approve ${which}`), pawl(`reject ${which} --why "…"`)] : [];
  // A process that asks at a gate goes on once that is answered elsewhere.
  if (seen.running && (!end || (end.gate && answerTo(state, end.gate))))
    return [...decide, pawl('log --follow'), pawl('stop')];
  if (!end && mode === 'step') {
    const { asked } = seen;
    const reviewing = asked && [pawl('review'), pawl(`review ${asked.snapshot.slice(0, 12)} --reply FILE`)];
    return [...(reviewing ?? [pawl(state.ledger ? 'evaluate --claims FILE' : 'evaluate')]), ...decide];
  }

  const more = spentBudgets(state).map(({ key, more }) => ` --${key} ${more}`);
  const hasWork = best.snapshot !== baseline.snapshot || baseline.earlier;
  const hasBest = isApplied(state, best);
  const deliver = hasWork && !hasBest ? [pawl('diff'), pawl('apply')] : [];
  const read = which && hasWork ? [pawl('diff')] : [];
  if (state.ledger) {
    const goOn = end?.outcome === 'success' ? [] : [pawl(`resume${more.join('')}`)];
    return [pawl('audit export'), pawl('audit keep'), ...goOn, pawl('audit recheck')];
  }
  if (needsDelivery(state)) return [pawl('diff'), pawl('resume')];
  if (end?.outcome === 'success') return isPushed(state) && !hasBest ? [pawl('diff')] : deliver;
  if (end?.outcome === 'no-op') return [...deliver, ...againCommands(state, seen.typed)];
  const failed = state.list?.items.find((item) => item.result && !isFinished(item) && !item.result.gates.length);
  if (failed) {
    const limits = failed.result?.outcome === 'exhausted' ? roomForItem(state) : '';
    // Only the item's own run knows its most promising attempt, and its status offers that.
    const offer = failed.result?.attempts ? [`pawl status --run ${failed.run}`] : [];
    return [...decide, `pawl log --run ${failed.run}`, pawl(`resume${more.join('') || limits}`), ...deliver, ...offer];
  }
  // Only an answer gets past this gate, and that says what comes next.
  if (gates.some(({ id }) => id === end?.gate)) return [...read, ...decide];
  const look = end?.outcome === 'stalled' ? [pawl(`show ${lastTelling(attempts)}`)] : [];
  const needsOne = end?.outcome === 'blocked' && !state.checker && state.risk >= 'T2' ? ' --checker claude' : '';
  const take = which ? [] : [...deliver, ...offerCommands(state, seen.alone)];
  return [...read, ...decide, ...look, pawl(`resume${more.join('')}${needsOne}`), ...take];
}
