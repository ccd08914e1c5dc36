import { type Gate, isTakeGate, unvouched, waitingGates } from '../core/gates.ts';
import { isLastReview } from '../core/list/plan.ts';
import { amendmentsOf } from '../core/loop/lineage.ts';
import { asLoop, attemptAt, type State } from '../core/state.ts';
import { amenderOf } from '../core/taking.ts';
import { reviewerOf } from '../core/verdict/review.ts';
import { RISK } from '../core/verdict/risk.ts';
import type { Project } from '../storage/home.ts';
import { readRun } from '../storage/runs.ts';
import type { Row } from '../text/rows.ts';
import { storeOf } from '../workspace/area.ts';

/** Exactly what a gate decides. Nothing in it is cut short. */
export interface Decision {
  rows: Row[];
  patch: string;
}

export async function decisionOf(project: Project, state: State, gate: Gate): Promise<Decision> {
  const { rows, patch } = await detailsOf(project, state, gate);
  return { rows: [['Gate', gate.id, gate.summary], ...lastReviewRows(project, state), ...rows], patch };
}

function lastReviewRows(project: Project, { list }: State): Row[] {
  const { run, latest } = list?.items.findLast(isLastReview) ?? {};
  if (!run || !latest) return [];
  const { best, reviews } = readRun(project, run).state;
  return [['Last review', latest.reason, ...(reviews?.[best.snapshot]?.findings.map(({ text }) => text) ?? [])]];
}

export async function detailsOf(project: Project, state: State, gate: Gate): Promise<Decision> {
  if ('parts' in gate) {
    const parts = await Promise.all(gate.parts.map((part) => detailsOf(project, state, part)));
    const rows = gate.parts.flatMap(({ id, summary }, i): Row[] => [['Part', id, summary], ...(parts[i]?.rows ?? [])]);
    return { rows, patch: parts.map(({ patch }) => patch).join('') };
  }
  if ('run' in gate) {
    const own = readRun(project, gate.run).state;
    const inner = waitingGates(own).find(({ id }) => id === gate.id);
    return inner ? detailsOf(project, own, inner) : { rows: [], patch: '' };
  }
  if ('index' in gate) {
    const proposal = attemptAt(state, gate.n)?.proposals?.[gate.index];
    const action = state.contract.actions.find(({ name }) => name === proposal?.name);
    const inputs = Object.entries(proposal?.inputs ?? {}).flatMap(([name, text]) => [
      `${name}:`,
      ...text.split('\n').map((line) => `  | ${line}`),
    ]);
    const where = `Outside the sandbox, with your credentials. It can read the candidate: pawl diff ${gate.n} --run ${state.run}`;
    // An action can deliver the candidate before the work's own gate is asked.
    const amends = amendmentsOf(state, gate.n).map(({ paths, why }) => `${paths.join(', ')}: ${why}`);
    const runs: Row = ['Runs', ...(action?.run.split('\n') ?? []), where];
    return { rows: [runs, ['Inputs', ...inputs], riskRow(state), ['Amendments', ...amends]], patch: '' };
  }

  const isToTake = isTakeGate(gate.id);
  const amendments = amendmentsOf(state, isToTake ? amenderOf(asLoop(state)) : state.best.attempt);
  const review = state.reviews?.[gate.snapshot];
  const isT3 = state.risk === 'T3';
  // T3, the lack of a test, or taking an attempt is a yes to all of the work. An amendment is a yes to the amended files alone.
  const isWhole = isT3 || isToTake || unvouched(state, state.best.scores).length > 0;
  const paths = isWhole ? undefined : [...new Set(amendments.flatMap((amendment) => amendment.paths))];
  const patch = await storeOf(project, state).patchOf(
    state.baseline.earlier?.first ?? state.baseline.snapshot,
    gate.snapshot,
    paths,
  );
  const rows: Row[] = [
    riskRow(state),
    // The summary quotes a short reason whole.
    ['Reason', ...amendments.flatMap(({ why }) => (gate.summary.includes(`"${why}"`) ? [] : why))],
    ['Tests gone', ...amendments.flatMap(({ gone }) => gone)],
    [
      'Checker',
      ...(review
        ? [
            `${review.bySubAgent ? `${reviewerOf(review)} ` : ''}${review.passed ? 'passed' : 'vetoed'} it`,
            ...review.findings.map(({ text }) => text),
          ]
        : []),
    ],
    patch.length > 0
      ? ['Below', isWhole ? 'The whole diff.' : `The amendments alone. For the rest: pawl diff --run ${state.run}`]
      : ['Below'],
  ];
  return { rows, patch: patch.toString() };
}

function riskRow({ risk, riskReasons }: State): Row {
  return risk === 'T3' ? ['Risk', RISK.T3, ...riskReasons.map((reason) => `  ${reason}`)] : ['Risk'];
}
