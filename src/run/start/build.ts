import path from 'node:path';
import type { Check } from '../../core/contract.ts';
import { named, type Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { isFailing } from '../../core/verdict/scores.ts';
import { buildSteps } from '../../loop-file/builds.ts';
import { readCache, writeCache } from '../../system/cache.ts';
import { isWithin, lstat, remove, sha256 } from '../../system/files.ts';
import { fields, orNothing } from '../../system/git.ts';
import type { Role } from '../../workspace/copies.ts';
import { BUILT, possiblyNeeded } from '../../workspace/hint.ts';
import { isTest } from '../../workspace/kinds.ts';
import type { Context } from '../context.ts';
import { measureCheck } from '../observe/check.ts';
import { looksBuilt } from '../observe/dependencies.ts';
import { isAskedFor } from './ready.ts';
import { chainOf } from './scripts.ts';

// Tests that work in the user's shell may need what a build has left there. A copy must make its own.

const KEPT_ANSWERS = 10;
const NATIVE = /\.(so|node)$/;

/** A copy of the baseline, in which checks have just run. */
export interface Trial {
  state: State;
  context: Context;
  copy: Role;
  tree: string;
  /** The folder whose tests they are, from the root. */
  dir: string;
  /** The ignored products that a test names. */
  named: string[];
}

/** For each of the last few questions, how many steps of the build helped. And what all of them made. */
interface Answers {
  kept: [key: string, steps: number][];
  made: string[];
}

export async function trialIn(copy: Role, dir: string, state: State, context: Context): Promise<Trial> {
  return {
    state,
    context,
    copy,
    dir,
    tree: context.copies.copy(copy).dir,
    named: await productsNamed(dir, state, context),
  };
}

/** The paths that may be why tests fail or skip in the copy. A product that was built once to no effect is not. */
export function suspectedPaths(trial: Trial): string[] {
  const made = readCache<Answers>(recordOf(trial))?.made ?? [];
  return lackingIn(trial.tree, trial.state).filter((file) => !made.includes(file));
}

/** The ignored paths that the user's tree has, and a copy still lacks. */
function lackingIn(tree: string, { baseline, contract }: State): string[] {
  return contract.carry.nothing ? [] : possiblyNeeded(baseline.ignored).filter((file) => !lstat(path.join(tree, file)));
}

/** A test may look for a product and go on without it, with nothing failed or skipped. */
async function productsNamed(dir: string, { baseline }: State, { store }: Context): Promise<string[]> {
  const products = baseline.ignored.filter((file) => BUILT.test(file) && isWithin(`/${dir}`, `/${file}`));
  const stemOf = (file: string): string => path.basename(file).match(/\.?[\w-]+/)?.[0] ?? '';
  const stems = new Set<string>();
  for (const stem of new Set(products.map(stemOf).slice(0, 20))) {
    const pattern = stem.startsWith('_') ? stem : `["'/]${stem}["'/.]`;
    const found = await store
      .git(['grep', '-IlzE', '-e', pattern, baseline.snapshot, '--', '*test*', '*spec*'])
      .catch(orNothing);
    if (found && fields(found).some((file) => isTest(file.slice(baseline.snapshot.length + 1)))) stems.add(stem);
  }
  return products.filter((file) => stems.has(stemOf(file)));
}

/** The checks with their build, where an earlier start on the very same files found that they need it. */
export function withKnownBuild(checks: Check[], trial: Trial): Check[] | undefined {
  const guard = readCache<Check>(recordOf(trial, 'built'), filesKey(checks, trial));
  return guard && [guard, ...checks];
}

const onTrial = new WeakMap<Context, (results: Result[]) => Check[] | undefined>();

/** The checks to go back to, where these first results show that a build on trial has not helped. */
export function withoutNeedlessBuild(results: Result[], { context }: Trial): Check[] | undefined {
  const decide = onTrial.get(context);
  onTrial.delete(context);
  return decide?.(results);
}

function filesKey(checks: Check[], { state: { baseline, contract } }: Trial): string {
  const { dir, setup, carry, holdouts, network } = contract;
  return sha256(JSON.stringify([baseline.snapshot, baseline.ignored, checks, dir, setup, carry, holdouts, network]));
}

/** The question whether the tests need the project's build. It is asked by trying, and the answer is remembered. */
export class BuildTrial {
  private readonly lacking: string[];
  private readonly checks: Check[];
  private readonly results: Result[];
  private readonly steps: string[];
  /** The user's own build would stand in for each candidate's. */
  private readonly carriesProduct: boolean;

  constructor(
    private readonly all: Check[],
    results: Result[],
    private readonly trial: Trial,
  ) {
    const { state, tree, dir } = trial;
    const { contract, project } = state;
    this.lacking = lackingIn(tree, state);
    this.checks = all.filter(({ live, packages }) => !live && !packages);
    this.results = results.filter((result) => this.checks.some(({ name }) => name === result.name));
    this.carriesProduct = contract.carry.files.some((file) => looksBuilt(project, file));
    // Holdouts have a copy of their own, which the build would not reach.
    const isOpen = !contract.carry.nothing && contract.holdouts.length === 0 && !all.some(({ isBuild }) => isBuild);
    const steps = isOpen && this.hasCause() ? buildSteps({ tree, project, dir, from: contract.dir }, this.lacking) : [];
    this.steps = steps.filter((step) => !this.checks.some(({ run }) => hasStep(run, step)));
  }

  get isDue(): boolean {
    return this.steps.length > 0 && this.remembered() !== 0;
  }

  /**
   * The checks with the build before them. Undefined where no more tests run or pass with it. With `otherwise`, the
   * checks to go back to, the answer may be left to `withoutNeedlessBuild`.
   */
  async answer(otherwise?: Check[]): Promise<Check[] | undefined> {
    const kept = this.carriesProduct ? this.steps.length : (this.remembered() ?? (await this.stepsThatHelp(otherwise)));
    if (kept === 0) return undefined;
    const guard = this.guard(this.steps.slice(0, kept));
    writeCache(recordOf(this.trial, 'built'), guard, filesKey(this.all, this.trial));
    return [guard, ...this.all];
  }

  private async stepsThatHelp(otherwise?: Check[]): Promise<number> {
    const { copy, tree, state, context } = this.trial;
    const run = (check: Check): Promise<Result> => measureCheck(copy, check, state, context);
    let [kept, broken, best, lacking] = [0, 0, this.results, this.lacking];
    for (const [i, step] of this.steps.entries()) {
      const built = await run(this.guard([step]));
      if (!built.passed) broken = i + 1;
      const left = lackingIn(tree, state);
      if (left.length === lacking.length && !best.some(cannotLoad)) continue;
      if (built.passed && lacking.some((file) => !left.includes(file) && this.isUsedUnseen(file))) kept = i + 1;
      lacking = left;
      if (otherwise && kept + broken === 0 && i === this.steps.length - 1) {
        this.leaveToBaseline(lacking, otherwise);
        return i + 1;
      }
      const results: Result[] = [];
      for (const check of this.checks) results.push(await run(check));
      if (reach(results) > reach(best)) [kept, best] = [i + 1, results];
      if (kept > 0 && !best.some(fallsShort)) break;
    }
    // The failure of a build that the tests ask for is the thing to show.
    const isMissed = lacking.some((file) => best.some((result) => isAskedFor(file, result)));
    if (broken > 0) return isMissed ? Math.max(kept, broken) : kept;
    this.remember(kept, lacking);
    return kept;
  }

  /** The baseline is about to be measured with the whole build, which is trial enough. */
  private leaveToBaseline(lacking: string[], otherwise: Check[]): void {
    onTrial.set(this.trial.context, (all) => {
      const helps = reach(all.filter((result) => named(this.checks, result))) > reach(this.results);
      this.remember(helps ? this.steps.length : 0, lacking);
      if (!helps) remove(recordOf(this.trial, 'built'));
      return helps ? undefined : otherwise;
    });
  }

  private remember(kept: number, lacking: string[]): void {
    const made = this.lacking.filter((file) => !lacking.includes(file));
    const earlier = readCache<Answers>(recordOf(this.trial))?.kept.slice(-KEPT_ANSWERS) ?? [];
    writeCache(recordOf(this.trial), { kept: [...earlier, [this.key(), kept]], made } satisfies Answers);
  }

  private hasCause(): boolean {
    const { checks, results, lacking, trial } = this;
    const isFound = checks.some(({ found }) => found);
    if (this.carriesProduct && checks.length > 0) return true;
    if (isFound && trial.state.baseline.hasTests && results.some(cannotLoad)) return true;
    const runsTests = isFound || results.some(({ tests }) => tests);
    return lacking.some(
      (file) => results.some(fallsShort) || (runsTests && (trial.named.includes(file) || NATIVE.test(file))),
    );
  }

  /** No count shows that code falls back from a compiled extension, or what a command without a report leaves out. */
  private isUsedUnseen(file: string): boolean {
    return NATIVE.test(file) || (this.trial.named.includes(file) && !this.results.some(({ tests }) => tests));
  }

  private guard(steps: string[]): Check {
    const { tree, state } = this.trial;
    const { network, dir } = state.contract;
    // A compiler that finds errors often writes its output all the same.
    const run = steps.join('; ');
    const name = this.all.some((check) => check.name === 'build') ? run : 'build';
    const plain = { exit: [0], report: 'auto' as const, times: 1, live: false, halt: false, files: [] };
    return { ...plain, name, role: 'guard', run, network, chain: chainOf(run, tree, dir), found: true, isBuild: true };
  }

  private remembered(): number | undefined {
    return new Map(readCache<Answers>(recordOf(this.trial))?.kept).get(this.key());
  }

  /** All that the answer rests on. */
  private key(): string {
    const short = this.results.map(({ passed, tests = [] }) => [
      passed,
      tests.filter(({ status }) => status !== 'pass').map(({ id, status }) => `${status} ${id}`),
    ]);
    const runs = this.checks.map(({ run }) => run);
    return sha256(JSON.stringify([this.steps, runs, this.lacking, this.trial.named, short]));
  }
}

/** `npm run build:types` is not `npm run build`. */
function hasStep(command: string, step: string): boolean {
  return command.split(step).some((rest, i) => i > 0 && !/^[\w:.-]/.test(rest));
}

function recordOf({ context, dir }: Trial, name = 'builds'): string {
  return path.join(context.project.folder, `${name}-${sha256(dir).slice(0, 8)}.json`);
}

export function fallsShort({ passed, tests = [] }: Result): boolean {
  return !passed || tests.some(({ status }) => status === 'skip');
}

function cannotLoad({ passed, tests = [] }: Result): boolean {
  const asksForFile = /cannot find|no such file|no module named|failed to (load|resolve)/i;
  const failures = tests.filter(isFailing);
  return (
    !passed && (failures.length === tests.length || failures.some(({ message = '' }) => asksForFile.test(message)))
  );
}

/** One point for each test that ran, and one for each test and check that passed. */
function reach(results: Result[]): number {
  const points = { pass: 2, fail: 1, skip: 0, todo: 0, error: 0 };
  return results.reduce(
    (sum, { passed, tests = [] }) => tests.reduce((own, { status }) => own + points[status], sum + Number(passed)),
    0,
  );
}
