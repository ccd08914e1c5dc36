import path from 'node:path';
import type { Check } from '../../core/contract.ts';
import type { Snapshot } from '../../core/events.ts';
import { named, type Result, type TestResult } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { compare, describe, withoutRemovedTests } from '../../core/verdict/compare.ts';
import { renamingsBetween, withSteadyNames } from '../../core/verdict/renaming.ts';
import type { FileChange } from '../../core/verdict/risk.ts';
import { isFailing, unreachedAmong } from '../../core/verdict/scores.ts';
import { behindFailures, withUnreached } from '../../core/verdict/stopped.ts';
import { clip } from '../../core/words.ts';
import { buildSteps } from '../../loop-file/builds.ts';
import { inFolder, testsIn } from '../../loop-file/detect.ts';
import { workspaceAround } from '../../loop-file/workspaces.ts';
import type { Role } from '../../workspace/copies.ts';
import { isDocumentation, isManifest, isTest } from '../../workspace/kinds.ts';
import type { Context } from '../context.ts';
import { BuildTrial, trialIn } from '../start/build.ts';
import { isCountable } from '../start/ready.ts';
import { inStages } from '../start/stages.ts';
import { measureCheck } from './check.ts';
import { holds, reachedBy } from './reach.ts';

// A package's baseline is measured when a change first reaches it, so that a large workspace costs only what is touched.

const BASELINE_COPY = 'probe-0';
const SHOWN_FAILURES = 5;

/** A package's checks, and what they showed of the baseline. */
interface Known {
  checks: Check[];
  results: Result[];
}

const knownIn = new WeakMap<Context, Map<string, Known>>();

/** Tests the packages that a snapshot changes, and those that depend on them. It passes if none is worse than it was. */
export class PackageTests {
  constructor(
    private readonly guard: Check,
    private readonly state: State,
    private readonly context: Context,
  ) {}

  /** `copy` holds `snapshot`, and `texts` reads what that has changed. */
  async measure(copy: Role, snapshot: Snapshot, texts: () => Promise<FileChange[]>): Promise<Result> {
    const { name, role, packages = [] } = this.guard;
    const began = performance.now();
    const { store, copies } = this.context;
    const changes = await store.diff(this.state.baseline.snapshot, snapshot);
    const files = changes.map((change) => change.path).filter((file) => !isDocumentation(file));
    const [worse, output, unjudged]: [string[], string[], string[]] = [[], [], []];
    const seen: TestResult[][] = [];
    const tree = copies.copy(copy).dir;
    const { members = [] } = workspaceAround(path.join(tree, this.state.contract.dir), tree) ?? {};
    const names = new Map(members.map((member) => [path.relative(tree, member.dir), member.name]));
    const added = changes.filter(({ before, path: file }) => !before && isManifest(file));
    const isNew = (dir: string): boolean => names.has(dir) && !packages.some((known) => known.dir === dir);
    const untested = new Set(added.map((change) => path.dirname(change.path)).filter(isNew));
    for (const { dir, test } of await reachedBy(files, packages, { store, snapshot, names })) {
      const isOwn = holds(dir, this.state.contract.dir);
      if (!test && !isOwn && files.some((file) => holds(dir, file))) untested.add(dir);
      if (!test) continue;
      const before = await this.baselineOf(dir, test);
      // `setup` may have just run for the baseline, and the copy lies on what it leaves.
      await this.context.dependencies.suppliesFor(snapshot);
      const now = await this.marked(before.results, await this.runAll(copy, before.checks), texts);
      seen.push(now.flatMap(({ tests = [] }) => tests));
      // Only an amendment, which waits for a yes, gets an old test file changed.
      const isAmended = changes.some((change) => change.before && isTest(change.path) && holds(dir, change.path));
      const losses = await this.lossesOf(before, now, isAmended, copy);
      if (losses) {
        worse.push(`in ${dir || 'the root'}, ${losses}`);
        output.push(...now.flatMap(failuresOf));
      } else if (now.some((result) => !isCountable(result) || result.tests?.some(({ status }) => status === 'error')))
        unjudged.push(dir || '.');
    }
    for (const dir of untested) {
      const now = await this.testNew(dir, copy);
      if (!now) unjudged.push(dir);
      if (!now || now.passed) continue;
      worse.push(`in the ${isNew(dir) ? 'new' : 'newly tested'} package ${dir}, ${now.why}`);
      output.push(...failuresOf(now));
    }
    const passed = worse.length === 0;
    return {
      name,
      role,
      passed,
      why: passed ? undefined : clip(worse.join('; '), 400),
      exit: Number(!passed),
      ms: Math.round(performance.now() - began),
      formats: ['packages'],
      ...(unjudged.length > 0 && { unjudged }),
      ...unreachedAmong(seen.flat()),
      output: output.join('\n'),
    };
  }

  /** A package that the work adds, or gives its first tests, has no old failures. Undefined where it has no tests. */
  private async testNew(dir: string, copy: Role): Promise<Result | undefined> {
    const { project, contract } = this.state;
    const tree = this.context.copies.copy(copy).dir;
    const command = testsIn(path.join(tree, dir), tree);
    if (!command) return undefined;
    const measure = (run: string): Promise<Result> =>
      measureCheck(copy, { ...this.guard, name: dir, run, packages: undefined }, this.state, this.context);
    const test = inFolder(command, path.join(tree, dir), path.join(tree, contract.dir));
    const result = await measure(test);
    const steps = result.passed ? [] : buildSteps({ tree, project, dir, from: contract.dir }, []);
    if (steps.length === 0) return result;
    await measure(steps.join('; '));
    return measure(test);
  }

  private async marked(before: Result[], now: Result[], texts: () => Promise<FileChange[]>): Promise<Result[]> {
    const behind = now.flatMap((result) => behindFailures(named(before, result), result, this.state));
    const changes = behind.length > 0 ? await texts() : [];
    return now.map((result) => withUnreached(result, behind, changes));
  }

  private async lossesOf(before: Known, now: Result[], isAmended: boolean, copy: Role): Promise<string> {
    const between = (old: Result[], next: Result[]): string =>
      describe(compare(isAmended ? withoutRemovedTests(old, next).kept : old, next).losses, next);
    if (!compare(before.results, now).losses.some(({ kind }) => kind === 'missing'))
      return between(before.results, now);
    // A name with a port or a time in it is missing each time. A second run shows which those are.
    const renamings = renamingsBetween(now, await this.runAll(copy, before.checks));
    const steady = (results: Result[]): Result[] => results.map((result) => withSteadyNames(result, renamings));
    return between(steady(before.results), steady(now));
  }

  private async baselineOf(dir: string, test: string): Promise<Known> {
    const { state, context, guard } = this;
    const known = knownIn.get(context) ?? new Map<string, Known>();
    knownIn.set(context, known);
    const kept = known.get(dir);
    if (kept) return kept;

    const { copies, dependencies } = context;
    const { snapshot } = state.baseline;
    const measured = async (checks: Check[]): Promise<Known> => {
      await copies.prepare(BASELINE_COPY, snapshot, await dependencies.suppliesFor(snapshot));
      return { checks, results: await this.runAll(BASELINE_COPY, checks) };
    };
    const trial = await trialIn(BASELINE_COPY, dir, state, context);
    let found = await measured([{ ...guard, name: dir || 'the root', run: test, packages: undefined }]);
    for (;;) {
      const build = new BuildTrial(found.checks, found.results, trial);
      const built = build.isDue ? await build.answer() : undefined;
      const checks = built ?? inStages(found.checks, found.results, trial.tree, state.contract.dir);
      if (!checks) break;
      found = await measured(checks);
    }
    known.set(dir, found);
    return found;
  }

  private async runAll(copy: Role, checks: Check[]): Promise<Result[]> {
    const results: Result[] = [];
    for (const check of checks) results.push(await measureCheck(copy, check, this.state, this.context));
    return results;
  }
}

function failuresOf({ passed, tests = [], output }: Result): string[] {
  const failing = tests.filter(isFailing).slice(0, SHOWN_FAILURES);
  if (failing.length > 0) return failing.map(({ id, message = '' }) => `${id}\n${message}`);
  return passed ? [] : [output];
}
