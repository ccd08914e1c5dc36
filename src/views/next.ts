import { spentBudgets } from '../core/budget.ts';
import { waitingGates } from '../core/gates.ts';
import { isFinished } from '../core/list/fold.ts';
import { isPushed, needsDelivery, type State } from '../core/state.ts';

export function command(words: string, run: string, isAlone: boolean): string {
  return `pawl ${words}${isAlone ? '' : ` --run ${run}`}`;
}

export function nextCommands(state: State, seen: { running: boolean; alone: boolean }, isApplied: boolean): string[] {
  const { end, best, baseline, attempts = [], begun = [], run } = state;
  const pawl = (words: string): string => command(words, run, seen.alone);
  const { mode, item } = state.contract;
  if (item) return [`pawl show ${attempts.length} --run ${run}`, `pawl status --run ${run.split('.')[0]}`];
  const gates = waitingGates(state);
  const which = gates.length > 1 ? '--all' : gates[0]?.id;
  const decide = which ? [pawl(`approve ${which}`), pawl(`reject ${which} --why "…"`)] : [];
  if (seen.running && !end) return [...decide, pawl('log --follow'), pawl('stop')];
  if (!end && mode === 'step') {
    const last = attempts.at(-1);
    const learning = last?.verdict && last.verdict !== 'promoted' ? ' --lesson "…"' : '';
    const isPending = begun.length > 0 || (last && !last.verdict);
    return [pawl(isPending ? 'evaluate' : `begin --hypothesis "…" --approach "…"${learning}`), ...decide];
  }

  const more = spentBudgets(state).map(({ key, more }) => ` --${key} ${more}`);
  const hasWork = best.snapshot !== baseline.snapshot || baseline.earlier;
  const deliver = hasWork && !isApplied ? [pawl('diff'), pawl('apply')] : [];
  if (state.ledger) {
    const goOn = end?.outcome === 'success' ? [] : [pawl(`resume${more.join('')}`)];
    return [pawl('audit export'), pawl('audit keep'), ...goOn, pawl('audit recheck')];
  }
  if (needsDelivery(state)) return [pawl('diff'), pawl('resume')];
  if (end?.outcome === 'success') return isPushed(state) && !isApplied ? [pawl('diff')] : deliver;
  const prove = `pawl ${mode === 'step' ? 'start' : 'run'} "GOAL" --prove`;
  if (end?.outcome === 'no-op') return state.list || mode === 'ops' ? deliver : [...deliver, prove];
  const failed = state.list?.items.find((item) => item.result && !isFinished(item) && !item.result.gates.length);
  if (failed) {
    const attempts = failed.result?.outcome === 'exhausted' ? ` --attempts ${2 * (state.budget.attempts ?? 5)}` : '';
    return [...decide, `pawl log --run ${failed.run}`, pawl(`resume${more.join('') || attempts}`), ...deliver];
  }
  const look = end?.outcome === 'stalled' ? [pawl(`show ${attempts.length}`)] : [];
  const needsOne = end?.outcome === 'blocked' && !state.checker && state.risk >= 'T2' ? ' --checker claude' : '';
  return [...decide, ...look, pawl(`resume${more.join('')}${needsOne}`), ...(which ? [] : deliver)];
}
