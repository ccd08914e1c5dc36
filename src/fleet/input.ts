import type { Check } from '../core/contract.ts';
import type { Hash, Snapshot } from '../core/events.ts';
import { testBaseOf } from '../core/loop/lineage.ts';
import { named } from '../core/results.ts';
import type { Attempt, LoopState, State } from '../core/state.ts';
import { hiddenFolder } from '../run/context.ts';
import { BRANCHES } from '../run/steps/make.ts';
import { Evidence } from '../storage/evidence.ts';
import type { Project } from '../storage/home.ts';
import { runFolder } from '../storage/runs.ts';
import { otherCheckouts } from '../workspace/access.ts';
import { packFiles } from './files.ts';
import type { Job, JobInput } from './protocol.ts';

const JUDGES_BY_HOLDOUTS: Job['kind'][] = ['baseline', 'hold', 'loss'];

/** What a worker is given for one job: no more of the run than that job reads. */
export function inputFor(job: Job, whole: State, project: Project): Omit<JobInput, 'isSandboxed'> {
  const hasHoldouts = JUDGES_BY_HOLDOUTS.includes(job.kind);
  const lean = whole.kind === 'loop' ? withoutHistory(job, whole) : whole;
  const state = hasHoldouts ? lean : withoutHoldouts(lean);
  const { carry, uses } = state.contract;
  const evidence = new Evidence(runFolder(project, state.run));
  return {
    job,
    state,
    evidence: evidenceOf(state).map((hash) => evidence.get(hash)),
    carried: packFiles(project.root, [...carry.files, ...(uses.length > 0 ? ['.mcp.json'] : [])]),
    holdouts: packFiles(hiddenFolder(project, state.run), hasHoldouts ? (state.baseline.hidden?.paths ?? []) : []),
    variables: Object.fromEntries(carry.variables.map((name) => [name, process.env[name]])),
    originals: [project.root, project.home, ...otherCheckouts(project.root)],
  };
}

/** The snapshots that a job may read. */
export function snapshotsFor({ job, state }: Pick<JobInput, 'job' | 'state'>): Snapshot[] {
  const { baseline, best, start = best, attempts = [], begun = [] } = state;
  const full = attempts.filter(({ output }) => output);
  return [
    [baseline.snapshot, baseline.earlier?.first, best.snapshot, start.snapshot, testBaseOf(state, start.attempt)],
    full.flatMap(({ n, start, candidate }) => [
      start.snapshot,
      candidate?.snapshot,
      candidate?.withoutNewTests,
      testBaseOf(state, n),
    ]),
    begun.flatMap(({ start, left }) => [start.snapshot, testBaseOf(state, start.attempt), left]),
    job.kind === 'make'
      ? attempts.slice(-BRANCHES).flatMap(({ candidate }) => [candidate?.snapshot, candidate?.raw])
      : [],
    job.kind === 'loss' ? [job.snapshot] : [],
  ].flatMap((some) => some.filter((snapshot) => snapshot !== undefined));
}

/** Measurements are most of a long run's state, and a job reads those of a few attempts. */
function withoutHistory(job: Job, state: LoopState): LoopState {
  const { contract, best, start, attempts } = state;
  const recent = attempts.filter(({ verdict }) => verdict).slice(-(contract.candidates?.length ?? 1));
  const read = [best.attempt, start.attempt, 'n' in job ? job.n : 0, ...recent.map(({ n }) => n)];
  const lean = (attempt: Attempt): Attempt => {
    if (read.includes(attempt.n)) return attempt;
    const trial = attempt.candidate?.amended || attempt.trial?.isPartial ? attempt.trial : undefined;
    return {
      ...attempt,
      output: '',
      trial,
      confirmation: undefined,
      planting: undefined,
      holdoutResult: undefined,
      assessment: undefined,
      takenBack: undefined,
    };
  };
  return { ...state, attempts: attempts.map(lean), signatures: [] };
}

/** A maker is told that there are holdouts, and no more. */
function withoutHoldouts(state: State): State {
  const { contract } = state;
  const unnamed = (check: Check): Check => ({
    ...check,
    name: '',
    run: '',
    task: undefined,
    fail: undefined,
    files: [],
  });
  const isVisible = ({ check }: { check: string }): boolean => !named(contract.holdouts, { name: check });
  const blank = {
    contract: { ...contract, holdouts: contract.holdouts.map(unnamed) },
    baseline: { ...state.baseline, held: undefined },
    best: { ...state.best, held: undefined },
  };
  if (state.kind !== 'loop') return { ...state, ...blank };
  return {
    ...state,
    ...blank,
    attempts: state.attempts.map((attempt) => ({ ...attempt, holdoutResult: undefined })),
    flaky: state.flaky.filter(isVisible),
    renamings: state.renamings.filter(isVisible),
  };
}

function evidenceOf({ baseline, best, attempts = [] }: State): Hash[] {
  const measured = attempts.flatMap(({ trial, confirmation }) => [trial?.scores, confirmation?.scores]);
  const hashes = [
    baseline.ignore,
    ...[baseline.scores, baseline.plan?.red?.green, best.scores, best.held, ...measured].map(
      (scores) => scores?.evidence,
    ),
    ...attempts.map(({ trial }) => trial?.output),
  ];
  return [...new Set(hashes)].filter((hash) => hash !== undefined);
}
