import type { Scope } from '../core/contract.ts';
import type { Candidate, Dropped, Snapshot } from '../core/events.ts';
import { graftTests } from '../core/verdict/inner-tests.ts';
import { parents } from '../system/files.ts';
import { folded } from '../system/spelling.ts';
import type { IgnoreRules } from './ignore.ts';
import { unignored } from './ignored-work.ts';
import { declaresTests, kindsFor, matcher } from './kinds.ts';
import type { Difference, Store } from './store.ts';
import { type TestEdit, testEdits } from './test-edits.ts';

const CHANGES_TEST = 'a change to an existing test';
const CHANGES_INNER_TEST = 'a change to an existing test inside it';

/** What a maker left in its workspace. */
export interface Capture {
  raw: Snapshot;
  ignored: string[];
  /** Links that lead out of the workspace. */
  links: string[];
}

/** What decides an attempt's edits, beside the scope. */
export interface Terms {
  /** The snapshot whose tests are the existing ones. Default: the baseline. */
  testBase?: Snapshot;
  /** The maker's reply has `amend`. */
  amends?: boolean;
  testsAreWork?: boolean;
}

/** Makes candidates: snapshots that hold only the edits which a run allows. */
export class EditFilter {
  private readonly kindOf: ReturnType<typeof kindsFor>;
  private readonly isReleased: (file: string) => boolean;
  /** The folders in which holdouts lie. A link in the place of one would put other files in theirs. */
  private readonly reserved: Set<string>;

  constructor(
    private readonly store: Store,
    private readonly baseline: Snapshot,
    private readonly rules: IgnoreRules,
    scope: Scope,
    hidden: string[] = [],
  ) {
    this.kindOf = kindsFor(scope);
    this.isReleased = matcher(scope.release);
    this.reserved = new Set(hidden.flatMap(parents));
  }

  async filter(start: Snapshot, { raw, ignored, links }: Capture, terms: Terms = {}): Promise<Candidate> {
    const { testBase = this.baseline, amends = false } = terms;
    const [edits, earlier] = await Promise.all([this.store.diff(start, raw), this.store.diff(testBase, start)]);
    // "New" means against `testBase`, so a maker may change the tests that it wrote itself.
    const originals = new Map(earlier.map((change) => [change.path, change.before]));
    const sinceTestBase = edits.map((edit) =>
      originals.has(edit.path) ? { ...edit, before: originals.get(edit.path) } : edit,
    );
    const changed = amends ? [] : (await this.testEdits(sinceTestBase)).filter(({ isAddition }) => !isAddition);
    const amended = new Map(changed.map(({ path, isInner }) => [path, isInner ? CHANGES_INNER_TEST : CHANGES_TEST]));

    const refused = sinceTestBase.flatMap(({ path, before }): Dropped[] => {
      const kind = this.kindOf(path, !before);
      if ('why' in kind && (kind.kind === 'frozen' || !amends)) return [{ path, ...kind }];
      if (this.reserved.has(path)) return [{ path, kind: 'frozen', why: 'protected by the loop' }];
      if (links.includes(path)) return [{ path, kind: 'frozen', why: 'a link that leads out of the project' }];
      const why = amended.get(path);
      return why ? [{ path, kind: 'amendment', why }] : [];
    });
    const dropped = [...refused, ...inTheWay(edits, refused)];
    const gone = new Set(dropped.map((edit) => edit.path));
    const allowed = edits.filter((edit) => !gone.has(edit.path));
    const ignoring = await this.ignoredAmong(allowed, start, originals);
    const kept = allowed.filter((edit) => !ignoring.ignoredWork?.includes(edit.path));

    const snapshot = kept.length === edits.length ? raw : await this.store.write(start, kept.map(forwards));
    const isBeside = ({ path }: Difference): boolean => path.endsWith('.rs') || this.kindOf(path, true).kind !== 'work';
    const changes = [...kept, ...earlier].some(isBeside) ? await this.store.diff(testBase, snapshot) : [];
    return { snapshot, raw, dropped, ignored, ...ignoring, ...(await this.sortTests(snapshot, changes, terms)) };
  }

  isTest(file: string): boolean {
    return this.kindOf(file).kind === 'test';
  }

  /** The source files whose tests have changed, each as the baseline's work with the snapshot's tests. */
  async grafts(snapshot: Snapshot): Promise<{ path: string; mode: string; text: string }[]> {
    const changed = (await this.store.diff(this.baseline, snapshot)).flatMap(({ path, before, after }) =>
      before && after && path.endsWith('.rs') && !this.isTest(path) ? [{ path, before, after }] : [],
    );
    const texts = await this.store.read(changed.flatMap(({ before, after }) => [before, after]));
    return changed.flatMap(({ path, before: { mode } }, i) => {
      const text = graftTests(String(texts[2 * i]), String(texts[2 * i + 1]));
      return text === undefined ? [] : [{ path, mode, text }];
    });
  }

  /** The changes to tests, manifests and configuration. */
  async besideWork(from: Snapshot, to: Snapshot): Promise<Difference[]> {
    return (await this.store.diff(from, to)).filter(({ path, before }) => this.kindOf(path, !before).kind !== 'work');
  }

  /** The new files that the project ignores, by whether it still does once the `allowed` edits are made. */
  private async ignoredAmong(
    allowed: Difference[],
    start: Snapshot,
    known: Map<string, unknown>,
  ): Promise<Pick<Candidate, 'ignoredWork' | 'unignored'>> {
    const fresh = allowed.filter(({ path, before }) => !before && !known.has(path));
    const ignored = fresh.map(({ path }) => path).filter((path) => this.rules.ignores(path));
    if (ignored.length === 0) return {};
    const whole = await this.store.write(start, allowed.map(forwards));
    const letIn = await unignored(this.store, this.baseline, whole, ignored);
    return { ignoredWork: ignored.filter((path) => !letIn.includes(path)), unignored: letIn };
  }

  /** Sorts what a snapshot `changes` since the existing tests into new tests and amendments. */
  private async sortTests(
    snapshot: Snapshot,
    changes: Difference[],
    { testBase = this.baseline, testsAreWork }: Terms,
  ): Promise<Pick<Candidate, 'hasTests' | 'withoutNewTests' | 'amended' | 'extended'>> {
    const tests = changes.filter(({ path }) => this.isTest(path));
    const old = await this.testEdits(changes);
    const settings = changes.filter(({ path, before }) => this.kindOf(path, !before).kind === 'amendment');
    const mayGraft = changes.some(({ path }) => path.endsWith('.rs'));
    const hasTests =
      tests.length > 0 || testBase !== this.baseline || (mayGraft && (await this.grafts(snapshot)).length > 0);

    // An amended test may need a new helper, so then all tests are measured together, and the gate shows the helpers.
    if (settings.length > 0 || old.some(({ isAddition }) => !isAddition)) {
      const fresh = tests.flatMap(({ path, before, after }) => (!before && after ? { path, after } : []));
      const texts = await this.store.read(fresh.map(({ after }) => after));
      const helpers = fresh.filter((_, i) => !declaresTests(String(texts[i])));
      const amended = [...settings, ...old, ...helpers].map(({ path }) => path).sort();
      return { hasTests, withoutNewTests: snapshot, amended };
    }

    const extended = old.length > 0 ? old.map(({ path }) => path) : undefined;
    if (testsAreWork) return { hasTests, extended, withoutNewTests: snapshot };
    const backwards = tests.map(({ path, before }) => ({ path, blob: before }));
    for (const { path, after, withOldTests } of old) {
      if (after && withOldTests !== undefined)
        backwards.push({ path, blob: await this.store.put(withOldTests, after.mode) });
    }
    return { hasTests, extended, withoutNewTests: await this.store.write(snapshot, backwards) };
  }

  private testEdits(changes: Difference[]): Promise<TestEdit[]> {
    const sources = changes.filter(({ path }) => this.kindOf(path).kind === 'work' && !this.isReleased(path));
    return testEdits(
      this.store,
      changes.filter(({ path }) => this.isTest(path)),
      sources,
    );
  }
}

function forwards({ path, after }: Difference): { path: string; blob: Difference['after'] } {
  return { path, blob: after };
}

/** A file cannot stand where a folder must stay, nor a folder where a file must. Many disks ignore case. */
function inTheWay(edits: Difference[], refused: Dropped[]): Dropped[] {
  const dropped = new Set(refused.map((edit) => edit.path));
  const staying = edits.filter((edit) => edit.before && dropped.has(edit.path));
  const files = new Set(staying.map((edit) => folded(edit.path)));
  const folders = new Set([...files].flatMap(parents));
  const collides = (file: string): boolean =>
    folders.has(file) || [...parents(file), file].some((one) => files.has(one));
  return edits
    .filter(({ path, before, after }) => after && !before && !dropped.has(path) && collides(folded(path)))
    .map(({ path }) => ({ path, kind: 'frozen', why: 'it would replace a file that must stay' }));
}
