import fs from 'node:fs';
import path from 'node:path';
import type { Draft } from '../core/contract.ts';
import { NOT_LOOKED } from '../core/stretches.ts';
import { withTakeBacks } from '../core/verdict/change.ts';
import { verdictOf } from '../core/verdict/effects.ts';
import { clip } from '../core/words.ts';
import { testCandidates } from '../loop-file/candidates.ts';
import { draftContract } from '../loop-file/contract.ts';
import type { LoopFlags } from '../loop-file/flags.ts';
import { Context, type Hooks } from '../run/context.ts';
import { environmentFor, type RunEnvironment, withChecker } from '../run/environment.ts';
import { observe } from '../run/observe/observer.ts';
import { fitForAgents } from '../run/start/confining.ts';
import { createFolder, findProject, type Project, realHome } from '../storage/home.ts';
import { newRunId, runFolder } from '../storage/runs.ts';
import { again } from '../system/command-line.ts';
import { PawlError } from '../system/errors.ts';
import { isWithin, remove } from '../system/files.ts';
import { present } from '../text/rows.ts';
import { type Checked, UNCHANGED } from '../views/check.ts';
import { untriedText } from '../views/notes.ts';
import { Store } from '../workspace/store.ts';
import { findBase } from './base.ts';
import { coverageOf } from './coverage.ts';
import { judgeSides } from './judging.ts';
import { opinionOn } from './opinion.ts';
import { takeSides } from './sides.ts';

export interface CheckRequest
  extends Pick<LoopFlags, 'from' | 'check' | 'setup' | 'carry' | 'checker' | 'checkerCommand'> {
  cwd: string;
  goal?: string;
}

/** Judges the working tree against its base. It writes nothing into the project, and leaves no run. */
export async function checkTree(project: Project, request: CheckRequest, hooks: Hooks): Promise<Checked> {
  const base = await findBase(project.root, request.from);
  const draft = draftFor(request, project);
  const hasGoal = request.goal !== undefined;
  createFolder(project);
  // The sandbox is tried out while the snapshot is taken, and a fault of it is thrown after that.
  const environment = environmentOf(project, draft, hasGoal, hooks);
  environment.catch(() => {});
  const checker = hasGoal ? (await environment).checker : undefined;
  const run = newRunId(project, true);
  let context: Context | undefined;
  try {
    hooks.onActivity('taking a snapshot of the project');
    const sides = await takeSides(project, run, { ...draft, checker: checker?.agent }, base.commit);
    const { sandbox } = await environment;
    const files = sides.changes.length;
    if (files === 0 && !checker) return { ...UNCHANGED, base: { ...base, remembered: false } };

    context = new Context(project, sides.state, hooks, sandbox.sandbox);
    const judged = await judgeSides(sides, context);
    const { state, effects, isRemembered = false } = judged;
    const { checks, notCovered } = coverageOf(judged, sides, context.scrub);
    const isIntact = effects.broke.length === 0;
    const facts = isIntact ? await observe(withTakeBacks(judged.facts), state, context) : judged.facts;
    const { untested, untried } = facts.takenBack ?? NOT_LOOKED;
    const review = checker && isIntact ? await opinionOn(facts, state, context) : undefined;
    const verdict = verdictOf(effects, review);
    return context.scrub({
      verdict,
      ...effects,
      review,
      base: { ...base, remembered: isRemembered },
      files,
      untested,
      checks,
      notCovered: present([...notCovered, untriedText(untried)]),
    });
  } catch (error) {
    // It may quote a command, and the action puts it in the job's summary.
    if (!context || !(error instanceof PawlError)) throw error;
    throw Object.assign(error, context.scrub({ message: error.message, hint: error.hint }));
  } finally {
    context?.close();
    remove(runFolder(project, run));
    new Store(project.folder, run).forget();
  }
}

/** A run's workspace is no project. */
export function projectAt(cwd: string): Project {
  const isInCopy = fs.existsSync(cwd) && isWithin(path.join(realHome(), 'projects'), fs.realpathSync(cwd));
  if (process.env.PAWL_ROLE === undefined && !isInCopy) return findProject(cwd);
  throw new PawlError(
    "pawl check does not work in a run's workspace.",
    `Run the tests yourself. The work is judged ${process.env.PAWL_ROLE ? 'when your turn ends.' : 'by: pawl evaluate'}`,
  );
}

/** The one-liner that would find the same tests, with a proof as its goal. Whoever wrote the change stands for the maker. */
function draftFor(request: CheckRequest, { root }: Project): Draft {
  const { goal, check, setup, carry, checker, checkerCommand } = request;
  if (goal !== undefined && !/\S\s+\S/.test(goal)) {
    throw new PawlError(
      `A goal is a sentence, and "${clip(goal, 60)}" is none.`,
      'To name the base: pawl check --from REF\nTo have the work reviewed: pawl check "What it is meant to do"',
    );
  }
  if (goal === undefined && (checker ?? checkerCommand) !== undefined) {
    throw new PawlError('A checker needs a goal to judge the work by.', 'Add one: pawl check "What it is meant to do"');
  }
  const cwd = fs.realpathSync(request.cwd);
  const flags = { check, setup, carry, checker, checkerCommand, step: true };
  const draft = draftContract({ loop: goal ?? 'Make nothing worse', isGoal: true, flags, cwd, root });
  if (draft.checks.length === 0) {
    const lines = testCandidates(cwd, root).map((command) => again(['--check', command]));
    const way = `Name the command that runs them with --check${lines.length > 0 ? ', such as:' : '.'}`;
    throw new PawlError(`No tests were found in ${cwd}.`, [way, ...lines].join('\n'));
  }
  return { ...draft, guessed: false, sentence: true, prove: true };
}

async function environmentOf(project: Project, draft: Draft, hasGoal: boolean, hooks: Hooks): Promise<RunEnvironment> {
  const plain = await environmentFor(project, draft);
  if (!hasGoal) return plain;
  const environment = await withChecker(plain, draft);
  if (!environment.checker) {
    throw new PawlError(
      'A goal is for a checker to judge, and no coding agent is logged in here.',
      'Leave out the goal, or name one: --checker claude, or --checker-command ./review.sh',
    );
  }
  return { ...environment, sandbox: await fitForAgents(environment.sandbox, hooks) };
}
