import { advance } from './advance.ts';
import { shortfalls } from './budget.ts';
import { isOutdated } from './lineage.ts';
import { lowered } from './metric.ts';
import { median } from './noise.ts';
import { staffed } from './outage.ts';
import { meetsGoal, openChecks, type Standing } from './standing.ts';
import { type Attempt, attemptAt, makingOf, type Race, type State } from './state.ts';
import { type Step, verdictOn } from './step.ts';

/** The numbers of the attempts that are due and not handed in. */
export function awaited(state: State): number[] {
  const { race, attempts } = state;
  if (!race) return [attempts.length + 1];
  const numbers = Array.from({ length: race.last - race.first + 1 }, (_, lane) => race.first + lane);
  return numbers.filter((n) => !attemptAt(state, n));
}

/** Starts attempt `n`, with as many rivals as the loop wants and the budget has left. */
export function opening({ contract, budget, begun }: State, n: number): Step {
  const last = Math.min(n - 1 + (contract.candidates?.length ?? 1), budget.attempts ?? Infinity);
  if (last <= n || begun.length > 0) return { key: `make-${n}`, kind: 'make', n, maker: 0 };
  return { key: 'race', kind: 'record', event: { type: 'raced', first: n, last } };
}

/** What to do while a race lasts. Its makers work side by side, and one attempt at a time is judged. */
export function nextInRace(state: State, race: Race, best: Standing, isWon: boolean): Step[] {
  const open = state.attempts.slice(race.first - 1).filter(({ verdict }) => !verdict);
  const isOver = isWon || state.halted !== undefined || shortfalls(state).length > 0;
  const lanes = awaited(state).map(
    (n): Step => (isOver ? { key: `stop-${n}`, kind: 'stop', n } : lane(state, race, n)),
  );
  if (isWon) return [...lanes, ...open.slice(0, 1).map(({ n }) => tooLate(state, n))];
  // After a halt, what was handed in is judged once a human has looked.
  if (state.halted) return lanes;

  const working = lanes.filter(({ kind }) => kind === 'make' || kind === 'stop');
  // An outage is the same for all that it holds up, so one of them waits.
  const idle = lanes.filter((step) => !working.includes(step)).slice(0, 1);
  const judging = judgingStep(state, best, open, working.length > 0);
  const steps = [...working, ...idle, ...(judging ? [judging] : [])];
  const useful = steps.filter(({ key }) => key !== 'end');
  return useful.length > 0 ? useful : steps.slice(0, 1);
}

function lane(state: State, { first }: Race, n: number): Step {
  const making = makingOf(state, n);
  const step = { key: `make-${n}`, kind: 'make', n, maker: state.contract.candidates?.[n - first] ?? 0 } as const;
  // A turn that is under way goes on, whatever a rival's has met.
  return making && !making.isMissed ? { ...step, maker: making.maker } : staffed(state, step);
}

function tooLate({ best }: State, n: number): Step {
  return { ...verdictOn(n, 'no-gain', `attempt ${best.attempt} met the goal first`), key: 'judge' };
}

/** Each is measured as it comes. A gain short of the goal then waits for its rivals, since one may be greater. */
function judgingStep(state: State, best: Standing, open: Attempt[], isEarly: boolean): Step | undefined {
  const steps = open
    .toSorted((a, b) => rank(state, a, b))
    .map((attempt) => ({ attempt, step: advance(state, best, attempt) }));
  const isMet = ({ n, confirmation }: Attempt): boolean =>
    confirmation?.best !== undefined && meetsGoal(confirmation.best) && !isOutdated(state, n);
  const chosen =
    steps.find(({ attempt }) => isMet(attempt)) ??
    steps.find(({ step }) => !leadsToPromotion(step)) ??
    (isEarly ? undefined : steps[0]);
  const step = chosen && staffed(state, chosen.step);
  return step && step.key !== 'end' ? { ...step, key: 'judge' } : step;
}

function leadsToPromotion(step: Step): boolean {
  if (step.kind === 'record') return step.event.type === 'judged' && step.event.verdict === 'promoted';
  return step.kind !== 'measure' && step.kind !== 'confirm';
}

/** The greater gain first: by checks, then tests, then diagnostics, then the metric. */
function rank({ contract: { metric } }: State, a: Attempt, b: Attempt): number {
  const faults = ({ confirmation, trial }: Attempt): number[] => {
    const standing = confirmation?.best ?? trial?.standing;
    if (!standing) return [Infinity];
    const { checks } = standing;
    const tallies = checks.flatMap(({ diagnostics = [] }) => diagnostics);
    return [
      openChecks(standing).length,
      -sum(checks.map(({ tests }) => tests?.passed ?? 0)),
      ...(['blocking', 'errors', 'warnings'] as const).map((kind) => sum(tallies.map((tally) => tally[kind]))),
      metric && standing.metric ? lowered(metric, median(standing.metric.samples)) : 0,
    ];
  };
  const theirs = faults(b);
  const differences = faults(a).map((fault, i) => fault - (theirs[i] ?? 0));
  return differences.find(Boolean) ?? a.n - b.n;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, one) => total + one, 0);
}
