import { spentBudgets } from '../budget.ts';
import { lowered } from '../metric.ts';
import { withFreeAgent } from '../outage.ts';
import { type Attempt, attemptAt, type LoopState, openAttemptAt, type Race, type TurnState } from '../state.ts';
import { type Step, verdictOn } from '../step.ts';
import { median } from '../verdict/noise.ts';
import { meetsGoal, openChecks } from '../verdict/scores.ts';
import { advance } from './advance.ts';
import { isOutdated } from './lineage.ts';

/** The numbers of the attempts that are due and not handed in. */
export function awaited(state: TurnState): number[] {
  const { race, attempts } = state;
  if (!race) return [attempts.length + 1];
  const numbers = Array.from({ length: race.last - race.first + 1 }, (_, lane) => race.first + lane);
  return numbers.filter((n) => !attemptAt(state, n));
}

/** Starts attempt `n`, with as many rivals as the loop wants and the budget has left. */
export function opening({ contract, budget, begun }: LoopState, n: number): Step {
  const last = Math.min(n - 1 + (contract.candidates?.length ?? 1), budget.attempts ?? Infinity);
  if (last <= n || begun.length > 0) return { key: `make-${n}`, kind: 'make', n, maker: 0 };
  return { key: 'race', kind: 'record', event: { type: 'raced', first: n, last } };
}

/** What to do while a race lasts. Its makers work side by side, and one attempt at a time is judged. */
export function nextInRace(state: LoopState, race: Race, isWon: boolean): Step[] {
  const unjudged = state.attempts.slice(race.first - 1).filter(({ verdict }) => !verdict);
  // `resume` may have lowered the budget. Who no longer fits waits for a greater one.
  const room = Math.max(0, (state.budget.attempts ?? Infinity) - state.attempts.length);
  const due = awaited(state).slice(0, room);
  if (isWon) return [...due.map(stopping), ...unjudged.slice(0, 1).map(({ n }) => tooLate(state, n))];

  // Who is not at work costs no attempt, and goes on after `resume`.
  const stops = due.filter((n) => state.begun.some((open) => open.n === n && !open.isMissed)).map(stopping);
  // After a halt, what was handed in is judged once a human has looked.
  if (state.halted) return stops;

  const lanes = spentBudgets(state).length > 0 ? stops : due.map((n) => lane(state, n));
  const working = lanes.filter(({ kind }) => kind === 'make' || kind === 'stop');
  // An outage is the same for all that it holds up, so one of them waits.
  const idle = lanes.filter((step) => !working.includes(step)).slice(0, 1);
  const judging = judgingStep(state, unjudged, working.length > 0);
  const steps = [...working, ...idle, ...(judging ? [judging] : [])];
  const useful = steps.filter(({ key }) => key !== 'end');
  return useful.length > 0 ? useful : steps.slice(0, 1);
}

/** The maker that the loop names for attempt `n`. */
export function racerOf({ contract, race }: TurnState, n: number): number {
  return (race && contract.candidates?.[n - race.first]) ?? 0;
}

function lane(state: LoopState, n: number): Step {
  const step = { key: `make-${n}`, kind: 'make', n } as const;
  const open = openAttemptAt(state, n);
  // A turn that is under way goes on, whatever a rival's has met.
  if (open && !open.isMissed) return { ...step, maker: open.maker };
  return withFreeAgent(state, { ...step, maker: racerOf(state, n) });
}

function stopping(n: number): Step {
  return { key: `stop-${n}`, kind: 'stop', n };
}

function tooLate({ best }: LoopState, n: number): Step {
  return { ...verdictOn(n, 'no-gain', `attempt ${best.attempt} met the goal first`), key: 'judge' };
}

/** Each is measured as it comes. A gain short of the goal then waits for its rivals, since one may be greater. */
function judgingStep(state: LoopState, unjudged: Attempt[], isEarly: boolean): Step | undefined {
  const steps = unjudged
    .toSorted((a, b) => rank(state, a, b))
    .map((attempt) => ({ attempt, step: advance(state, attempt) }));
  const isMet = ({ n, confirmation }: Attempt): boolean => meetsGoal(confirmation?.best) && !isOutdated(state, n);
  const mayMeasure = !(isEarly && isTimed(state));
  const chosen =
    // A promotion would turn these into merges, and so wipe out what was found, a halt included.
    steps.find(({ step }) => isRefusal(step)) ??
    steps.find(({ attempt }) => isMet(attempt)) ??
    steps.find(({ step }) => mayMeasure && (step.kind === 'measure' || step.kind === 'confirm')) ??
    (isEarly ? undefined : steps[0]);
  const step = chosen && withFreeAgent(state, chosen.step);
  return step && step.key !== 'end' ? { ...step, key: 'judge' } : step;
}

function isRefusal(step: Step): boolean {
  return step.kind === 'record' && step.event.type === 'judged' && step.event.verdict !== 'promoted';
}

/** A metric that varies may be a timing, which makers at work on the same machine would disturb. */
function isTimed({ contract: { metric }, noise }: LoopState): boolean {
  return metric !== undefined && (metric.source === 'time' || noise.jitters.some((jitter) => jitter > 0));
}

/** The greater gain first: by checks, then tests, then diagnostics, then the metric. */
function rank({ contract: { metric } }: LoopState, a: Attempt, b: Attempt): number {
  const faults = ({ confirmation, trial }: Attempt): number[] => {
    const scores = confirmation?.best ?? trial?.scores;
    if (!scores) return [Infinity];
    const { checks } = scores;
    const tallies = checks.flatMap(({ diagnostics = [] }) => diagnostics);
    return [
      openChecks(scores).length,
      -sum(checks.map(({ tests }) => tests?.passed ?? 0)),
      ...(['blocking', 'errors', 'warnings'] as const).map((kind) => sum(tallies.map((tally) => tally[kind]))),
      metric && scores.metric ? lowered(metric, median(scores.metric.samples)) : 0,
    ];
  };
  const theirs = faults(b);
  const differences = faults(a).map((fault, i) => fault - (theirs[i] ?? 0));
  return differences.find(Boolean) ?? a.n - b.n;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, one) => total + one, 0);
}
