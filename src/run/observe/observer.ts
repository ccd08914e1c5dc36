import { randomInt } from 'node:crypto';
import { NoResult } from '../../checks/command.ts';
import { sampleMetric } from '../../checks/metric.ts';
import { checkTimeout } from '../../core/budget.ts';
import type { Check } from '../../core/contract.ts';
import type { Snapshot } from '../../core/events.ts';
import type { Metric } from '../../core/metric.ts';
import { nameOf } from '../../core/metric.ts';
import type { Part, Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import type { Asking, CopyName, Edit, Observations, Sample } from '../../core/verdict/observe.ts';
import type { FileChange } from '../../core/verdict/risk.ts';
import { stampHidden } from '../../workspace/hidden.ts';
import { isInstruction, isTest, isTestCode, namesOnlyTests } from '../../workspace/kinds.ts';
import { plantFailures } from '../../workspace/plants/plants.ts';
import { relatedTests } from '../../workspace/related/related.ts';
import type { Blob } from '../../workspace/store.ts';
import { areInert, stretchesOf, without } from '../../workspace/stretches.ts';
import type { Context } from '../context.ts';
import { unlearn } from '../memory.ts';
import { editedJudges } from '../start/judges/judges.ts';
import { withFiles } from '../turn/veto-tests.ts';
import { measureCheck } from './check.ts';
import { PackageTests } from './packages.ts';
import { compareOutputs } from './same.ts';
import { testsNear } from './tests-near.ts';
import { verify } from './verifier.ts';

const BATCH = 200;

type Answers = {
  [Name in keyof Observations]: (
    ...args: Parameters<Observations[Name]>
  ) => ReturnType<Observations[Name]> | Promise<ReturnType<Observations[Name]>>;
};

/** Answers the questions of some judging, until it has its result. Nothing here decides anything. */
export async function observe<T>(
  asking: Asking<T>,
  state: State,
  context: Context,
  observer = new Observer(state, context),
): Promise<T> {
  let step = asking.next();
  while (!step.done) {
    const { name, args } = step.value;
    const answer = async (): Promise<unknown> => Reflect.apply(observer[name], observer, args);
    step = await answer().then(
      (value) => asking.next(value),
      (error: unknown) => asking.throw(error),
    );
  }
  return step.value;
}

export class Observer implements Answers {
  private readonly prepared = new Map<
    CopyName,
    { snapshot: Snapshot; stamps: Map<string, number>; limitMs?: number }
  >();
  private readonly built = new WeakSet<object>();
  private readonly seeds: string[] = [];

  constructor(
    private readonly state: State,
    private readonly context: Context,
  ) {}

  async prepare(copy: CopyName, snapshot: Snapshot, limitMs?: number): Promise<void> {
    const { dependencies, copies, hidden, hooks } = this.context;
    const supplies = await dependencies.suppliesFor(snapshot);
    hooks.onActivity('preparing a clean copy');
    await copies.prepare(copy, snapshot, copy === 'holdout' ? [...supplies, ...hidden] : supplies);
    this.prepared.set(copy, { snapshot, stamps: this.stamps(copy), limitMs });
  }

  async check(copy: CopyName, check: Check, part?: Part): Promise<Result> {
    const { context } = this;
    const state = this.stateIn(copy);
    const prepared = this.prepared.get(copy);
    const { snapshot } = prepared ?? state.baseline;
    if (check.packages)
      return new PackageTests(check, state, context).measure(copy, snapshot, () => this.texts(snapshot));
    // A check that runs again by itself must not find a carried product in place of this snapshot's.
    const build = state.contract.checks.find(({ isBuild }) => isBuild);
    if (build && prepared && !this.built.has(prepared)) {
      this.built.add(prepared);
      if (!check.isBuild) await measureCheck(copy, build, state, context);
    }
    return measureCheck(copy, check, state, context, part);
  }

  async verifier(copy: CopyName): Promise<Result[]> {
    const { context } = this;
    const state = this.stateIn(copy);
    return (await verify(state.contract.verifier ?? '', freshSeed(), copy, state, context)).results;
  }

  async dirt(name: CopyName): Promise<{ rewritten: string[]; added: number }> {
    const { copies, editFilter, store } = this.context;
    const copy = copies.copy(name);
    const known = this.prepared.get(name);
    if (!known || !copy.exists()) return { rewritten: [], added: 0 };
    const now = this.stamps(name);
    const holdouts = [...known.stamps].flatMap(([file, stamp]) => (now.get(file) === stamp ? [] : file));
    const { touched, deleted, added } = await copy.scan();
    // A test may well write a fixture or a snapshot again, so those count only if their contents differ.
    const isData = (file: string): boolean => editFilter.isTest(file) && !isTestCode(file);
    const data = touched.filter(isData).map((path) => ({ path, file: `${copy.dir}/${path}` }));
    const altered = await store.diff(known.snapshot, await store.write(known.snapshot, data));
    const written = [...touched.filter((file) => !isData(file)), ...altered.map(({ path }) => path), ...deleted];
    const judges = (file: string): boolean =>
      editFilter.isTest(file) || this.state.contract.scope.frozen.includes(file);
    return { rewritten: [...holdouts, ...written.filter(judges)], added: added.length };
  }

  async sample(copy: CopyName, { pair, label, isBest }: Parameters<Observations['sample']>[1]): Promise<Sample> {
    const { state, context } = this;
    const metric = state.contract.metric as Metric;
    const seed = this.seeds[pair ?? -1] ?? freshSeed();
    if (pair !== undefined) this.seeds[pair] = seed;
    const timeoutMs = checkTimeout(state, undefined, state.baseline.sampleMs);
    const limits = { timeoutMs, signal: context.hooks.signal, env: { PAWL_SEED: seed } };
    const began = performance.now();
    context.hooks.onActivity(`sampling ${nameOf(metric)}`);
    try {
      const found =
        metric.source === 'verifier'
          ? { score: scoreAmong((await verify(metric.command, seed, copy, state, context)).metrics, metric) }
          : await sampleMetric(metric, context.copies.site(copy, state.contract), limits, label);
      return { ...found, ms: Math.round(performance.now() - began) };
    } catch (error) {
      if (!isBest || !(error instanceof NoResult)) throw error;
      throw new NoResult(`${error.message} That was a sample of best, not of the new work.`, error.output);
    }
  }

  same: Answers['same'] = (before, after, seed = freshSeed()) =>
    compareOutputs([before, after], seed, this.state, this.context, this.prepare.bind(this));

  scripts(copy: CopyName, snapshot: Snapshot): Promise<Edit[]> {
    const prepare = (wired: Snapshot): Promise<void> => this.prepare(copy, wired);
    return editedJudges(snapshot, copy, this.state, this.context, prepare);
  }

  async edits(from: Snapshot, to: Snapshot): Promise<Edit[]> {
    const { editFilter } = this.context;
    return (await editFilter.besideWork(from, to)).map((edit) => ({ ...edit, isTest: editFilter.isTest(edit.path) }));
  }

  async innerTests(snapshot: Snapshot): Promise<Edit[]> {
    const { editFilter, store } = this.context;
    const edits: Edit[] = [];
    for (const { path, mode, text } of await editFilter.grafts(snapshot))
      edits.push({ path, after: await store.put(text, mode), isTest: true });
    return edits;
  }

  async texts(snapshot: Snapshot): Promise<FileChange[]> {
    const { store } = this.context;
    const differences = await store.diff(this.state.baseline.snapshot, snapshot);
    const changes: FileChange[] = [];
    for (let i = 0; i < differences.length; i += BATCH) {
      const batch = differences.slice(i, i + BATCH);
      const blobs = batch.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
      const contents = await store.read(blobs);
      const text = (blob?: Blob): string => {
        const content = blob && contents[blobs.indexOf(blob)];
        return content && !isBinary(content) ? content.toString() : '';
      };
      for (const { path, before, after } of batch) {
        const kind = isInstruction(path) ? 'instruction' : isTest(path) ? 'test' : 'other';
        changes.push({ path, kind, before: text(before), after: text(after) });
      }
    }
    return changes;
  }

  testsNear: Answers['testsNear'] = (paths) => testsNear(this.context.store, this.state.baseline.snapshot, paths);

  related: Answers['related'] = (from, to, tests, only) => relatedTests(this.context.store, { from, to }, tests, only);

  stretches: Answers['stretches'] = async (snapshot) => {
    const { editFilter, store } = this.context;
    const from = this.state.baseline.snapshot;
    const beside = new Set((await editFilter.besideWork(from, snapshot)).map(({ path }) => path));
    const work = (await store.diff(from, snapshot)).filter(({ path }) => !beside.has(path));
    return stretchesOf(store, work);
  };

  isInert: Answers['isInert'] = async (snapshot) => {
    const { store } = this.context;
    return areInert(store, await store.diff(this.state.baseline.snapshot, snapshot));
  };

  without: Answers['without'] = (snapshot, stretches) =>
    without(this.context.store, this.state.baseline.snapshot, snapshot, stretches);

  clock: Answers['clock'] = () => Math.round(performance.now());

  editsOnlyTests: Answers['editsOnlyTests'] = () => namesOnlyTests(this.state.contract.scope.edit);

  write: Answers['write'] = (base, edits, side) =>
    this.context.store.write(
      base,
      edits.map((edit) => ({ path: edit.path, blob: edit[side] })),
    );

  add: Answers['add'] = (base, files) => withFiles(this.context.store, base, files);
  plant: Answers['plant'] = (snapshot, tests, place) => plantFailures(this.context.store, snapshot, tests, place);

  unlearn: Answers['unlearn'] = (results) => unlearn(results, this.state, this.context);

  load: Answers['load'] = (scores) => this.context.evidence.results(scores);

  store: Answers['store'] = (results, metric, proofs) => this.context.evidence.putResults(results, metric, proofs);

  storeText: Answers['storeText'] = (text) => this.context.evidence.put(text);

  /** The state, with the time limit of what a copy holds. */
  private stateIn(copy: CopyName): State {
    const { budget } = this.state;
    const limitMs = this.prepared.get(copy)?.limitMs;
    if (limitMs === undefined) return this.state;
    const checkMs = Math.min(typeof budget.checkMs === 'number' ? budget.checkMs : Infinity, limitMs);
    return { ...this.state, budget: { ...budget, checkMs } };
  }

  private stamps(copy: CopyName): Map<string, number> {
    const paths = copy === 'holdout' ? (this.state.baseline.hidden?.paths ?? []) : [];
    return stampHidden(this.context.copies.copy(copy).dir, paths);
  }
}

function freshSeed(): string {
  return String(randomInt(1, 2 ** 31));
}

function scoreAmong(metrics: Record<string, number>, { name }: Metric): number {
  const [only, other] = Object.entries(metrics).filter(([key]) => name === undefined || key === name);
  if (only && !other) return only[1];
  const why = other ? 'it has several metrics, and the loop names none' : `it has no metric${name ? ` "${name}"` : ''}`;
  throw new NoResult(`The verifier gave no score: ${why}.`, JSON.stringify({ metrics }));
}

/** Source may hold a NUL in a comment, so one alone does not excuse a file from being read. */
function isBinary(content: Buffer): boolean {
  return content.length > 32 * 1024 ** 2 || content.subarray(0, 8000).filter((byte) => byte === 0).length > 100;
}
