import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Check, Draft, Scope } from '../core/contract.ts';
import { again, againWith } from '../system/command-line.ts';
import { PawlError } from '../system/errors.ts';
import { isWithin } from '../system/files.ts';
import { auditOf } from './audit.ts';
import { limitsOf } from './budget.ts';
import { testCandidates } from './candidates.ts';
import { checksOf } from './checks.ts';
import { readGoal, readLoop } from './file.ts';
import { behindLinks, findLoop, ownPath } from './find.ts';
import { type LoopFlags, withFlags } from './flags.ts';
import { findTests } from './found.ts';
import type { Loop } from './loop.ts';
import { BUDGETS, deliverOf, discoverOf, fleetOf, modeOf } from './modes.ts';
import { rolesOf } from './roles.ts';
import { loopSchema } from './schema.ts';
import { validate } from './validate.ts';

const GOAL_FILE = /\.(md|markdown|txt)$/i;

export interface Request {
  /** A goal, a goal file's or a loop file's path, a loop's name, or a loop. */
  loop: string | Loop | undefined;
  /** `loop` is a goal, whatever else it may name. */
  isGoal?: boolean;
  flags: LoopFlags;
  cwd: string;
  root: string;
}

/** Reads a loop from wherever it is given, and fills in its defaults. */
export function draftContract(request: Request): Draft {
  const { flags, cwd, root, isGoal } = request;
  const given =
    request.loop ??
    (flags.tasks === undefined ? undefined : `Work through ${path.basename(flags.tasks)}, task by task`);
  const here = path.relative(root, cwd);
  const file = typeof given === 'object' || isGoal ? undefined : findLoop(given, cwd, root);
  const isOneLiner = typeof given === 'string' && (!file || GOAL_FILE.test(file));
  const written = isOneLiner
    ? { goal: file ? readGoal(file, given) : given, dir: here || '.' }
    : file && readLoop(file, path.relative(cwd, file));
  const base = written || validate(loopSchema, given, () => 'In the loop, ');
  const loop = withFlags(base, flags, here);

  const dir = inside(root, loop.dir ?? '.', 'dir');
  const mode = modeOf(loop, flags.step);
  const discover = discoverOf(loop, (plan) => behindLinks(root, inside(root, plan, 'tasks')));
  const plan = discover && 'tasks' in discover ? [discover.tasks] : [];
  const isUnchecked = isOneLiner && !flags.check?.length && !loop.metric;
  // A task or a rubric is a goal of its own, so failures that are there already are none.
  const guessed = isUnchecked && !discover && (flags.rubric === undefined || loop.prove === true);
  const sentence = (guessed || plan.length > 0) && loop.prove === undefined;
  // A faster program is no better if it is wrong, so the project's tests guard a metric that has nothing beside it.
  const isAlone = isOneLiner && !guessed && !flags.check?.length && !flags.guard?.length;
  const { own: tests, packages } = guessed || isAlone ? findTests(cwd, root) : {};
  if (isUnchecked && loop.prove && !tests && !packages && !flags.guard?.length) {
    const named = testCandidates(cwd, root).map((command) => again(['--check', command]));
    const ways = [
      `Name the one that will run the proof with --check${named.length > 0 ? ', such as:' : '.'}`,
      ...named,
      'Or do without a proof:',
      againWith([], ['--prove']) ?? 'Leave out --prove.',
    ];
    throw new PawlError(`No test command was found in ${cwd}.`, ways.join('\n'));
  }
  const others = packages && { 'other packages': packages.flatMap(({ test }) => (test ? `(${test})` : [])).join('; ') };
  const found = {
    checks: { ...loop.checks, ...(tests && guessed && { tests }) },
    guards: { ...loop.guards, ...(tests && !guessed && { tests }), ...others },
  };
  const checking = checksOf({ ...loop, ...found }, (glob) => inside(root, glob, 'files'), sentence);
  const marked = (check: Check): Check => {
    if (others && check.name in others) return { ...check, found: true, packages };
    return tests && check.name === 'tests' ? { ...check, found: true, optional: isAlone && !discover } : check;
  };
  const carry = [loop.carry ?? []]
    .flat()
    .map((entry) =>
      path.isAbsolute(entry) && !isWithin(root, entry) ? `~/${path.relative(os.homedir(), entry)}` : entry,
    );
  // Installers link one skill folder to the other, and the link and its target are both the loop.
  const paths = file ? [...new Set([file, fs.realpathSync(file)])] : [];
  const own = paths.map((each) => path.relative(root, ownPath(each))).filter((mine) => !isWithin('..', mine));
  // The loop file tells what the holdouts run, so it is as hidden as they are.
  const loopFiles = paths.map((each) => path.relative(root, each)).filter((mine) => !isWithin('..', mine));
  const hidden = [...checking.holdouts.flatMap((holdout) => holdout.files), ...loopFiles];
  const roles = rolesOf(loop, root);
  const bins = [...roles.makers, roles.checker, ...roles.council].flatMap((agent) =>
    agent && 'agent' in agent && agent.bin && isWithin(root, agent.bin) ? path.relative(root, agent.bin) : [],
  );
  return {
    mode,
    name: file && !isOneLiner && ownPath(file) !== file ? path.basename(ownPath(file)) : undefined,
    discover,
    audit: auditOf(loop, (glob) => inside(root, glob, 'subject')),
    file: isOneLiner ? undefined : file,
    goal: loop.goal.trim(),
    not: loop.not?.trim(),
    dir,
    ...checking,
    checks: checking.checks.map(marked),
    prove: loop.prove ?? plan.length > 0,
    guessed,
    sentence,
    from: loop.from,
    deliver: deliverOf(loop),
    setup: loop.setup,
    carry: {
      files: carry.filter((entry) => !/^(\$|~\/)/.test(entry)).map((entry) => inside(root, entry, 'carry')),
      variables: carry.filter((entry) => entry.startsWith('$')).map((entry) => entry.replace(/[${}]/g, '')),
      home: carry.filter((entry) => entry.startsWith('~/')).map((entry) => path.join(entry.slice(2), '.')),
      nothing: loop.carry?.length === 0,
    },
    scope: {
      ...scopeOf(loop, root),
      frozen: [...own, ...bins, ...plan],
      hidden: checking.holdouts.length > 0 ? hidden : [],
    },
    keep: loop.keep ?? 'repair',
    ...roles,
    model: roles.makers.length === 0 ? flags.model : undefined,
    ...(flags.step && { makers: [], candidates: undefined, takesSubAgent: !roles.checker && !roles.checkerDeclined }),
    fleet: fleetOf(flags),
    budget: { ...BUDGETS[mode], ...limitsOf(loop.budget) },
  };
}

function scopeOf({ scope = {} }: Loop, root: string): Omit<Scope, 'frozen' | 'hidden'> {
  const pick = (globs: string | string[] = [], negated: boolean): string[] =>
    [globs]
      .flat()
      .filter((glob) => glob.startsWith('!') === negated)
      .map((glob) => inside(root, glob.replace(/^!/, ''), 'scope') || '**');
  return {
    edit: pick(scope.edit, false),
    protect: [...pick(scope.protect, false), ...pick(scope.edit, true)],
    release: pick(scope.protect, true),
  };
}

/** A path or glob as snapshots spell it: from the root, with no `./` before and no `/` after. */
function inside(root: string, written: string, key: string): string {
  const relative = path.relative(root, path.resolve(root, written.trim()));
  if (isWithin('..', relative)) {
    throw new PawlError(`"${key}" names ${written}, which lies outside the project.`, `Write it relative to ${root}.`);
  }
  return relative;
}
