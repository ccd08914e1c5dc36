import path from 'node:path';
import type { Snapshot } from '../../core/events.ts';
import { some } from '../../core/words.ts';
import { lstat, pathsIn } from '../../system/files.ts';
import { orNothing } from '../../system/git.ts';
import { holdsSecret, isSecret, secretsIn } from '../home/credentials.ts';
import { smallText } from '../home/folders.ts';
import type { Checkout } from '../ref.ts';
import type { Supplier } from '../reuse.ts';
import type { Store } from '../store.ts';
import type { History } from './history.ts';
import { outline } from './outline.ts';
import { copyObjects, sharePack, writeCommit } from './packs.ts';
import { commitsTouching, configOf, readSource, type Source } from './source.ts';

const MAX_BYTES = 2 * 1024 ** 3;
const MAX_SEARCHED = 200;
const UNREADABLE = 'git cannot read all of it';

export interface Taking {
  root: string;
  store: Store;
  /** The folder for the history's objects. */
  objects: string;
  hidden: string[];
  /** What the project has, and no snapshot. */
  ignored: string[];
  /** The file that changed last. */
  newest?: string;
  /** Where the baseline is taken from a ref. */
  checkout?: Checkout;
}

/** A repository, and why copies cannot have its old files. Where they can, those are now in the run's folder. */
export interface Repository {
  source: Source;
  obstacle: string;
  /** Where the project's files are quickest to find. */
  supplier?: Supplier;
}

/** The part of taking a history that needs no baseline. Undefined where there is none that git can read. */
export async function copyHistory(taking: Taking): Promise<Repository | undefined> {
  const { root, checkout, store, objects } = taking;
  const source = await readSource(root, checkout);
  if (!source) return undefined;
  const copy = async (): Promise<string> => {
    const obstacle = await obstacleTo(source, taking);
    if (!obstacle) await copyObjects(source, store, objects);
    return obstacle;
  };
  const obstacle = (await copy().catch(orNothing)) ?? UNREADABLE;
  if (obstacle) return { source, obstacle, supplier: isSha256(source) ? undefined : { objects: source.objects } };
  return { source, obstacle, supplier: { objects, onCopied: (pack) => sharePack(source, store, objects, pack) } };
}

/** Freezes the project's history for a run. */
export async function takeHistory(
  { source, obstacle }: Repository,
  baseline: Snapshot,
  taking: Taking,
): Promise<History | undefined> {
  const whole = obstacle ? undefined : await exact(source, baseline, taking).catch(orNothing);
  return whole ?? outlined(source, baseline, taking, obstacle || UNREADABLE).catch(orNothing);
}

function isSha256({ head }: Source): boolean {
  return head.length > 40;
}

/** Why copies cannot have the old files. Empty if they can. */
async function obstacleTo(source: Source, { root, hidden, ignored }: Taking): Promise<string> {
  // A holdout may have been cut out of any file, at any time.
  if (hidden.length > 0) return 'it may hold the holdouts';
  if (isSha256(source)) return 'it uses SHA-256';
  const bytes = pathsIn(source.dir, 'objects/pack').reduce((sum, file) => sum + (lstat(file)?.size ?? 0), 0);
  if (bytes > MAX_BYTES) return 'it is larger than 2 GB';
  const secrets = secretsAmong(root, ignored);
  if ((await commitsTouching(source, secrets)).length === 0) return '';
  return `it holds ${secrets.length > 1 ? 'one of ' : ''}${some(secrets)}, which you now ignore`;
}

function secretsAmong(root: string, ignored: string[]): string[] {
  const inside = (file: string): string[] => {
    if (lstat(file)?.isDirectory())
      return /\/\.?(secrets?|credentials|ssh|aws)$/.test(file) ? [file] : secretsIn(file, 1);
    return isSecret(file) || (!/\.log$|lock/.test(path.basename(file)) && holdsSecret(smallText(file))) ? [file] : [];
  };
  const nearest = ignored.toSorted((a, b) => a.split('/').length - b.split('/').length).slice(0, MAX_SEARCHED);
  return nearest.flatMap((file) => inside(path.join(root, file))).map((file) => path.relative(root, file));
}

async function exact(source: Source, baseline: Snapshot, taking: Taking): Promise<History> {
  const { store, objects } = taking;
  const { head, branch, shallow } = source;
  const tree = await store.treeOf(baseline);
  const history = { head, branch, refs: source.refs, config: configOf(source, true), shallow, time: now() };
  if (source.tree === tree) return { ...history, committed: baseline };
  if (!(await isClean(source, taking))) return history;
  // A snapshot has a submodule's files, and those that a filter has written. They must not pass for changes.
  const commit = await source.git(['cat-file', 'commit', head]);
  const twin = writeCommit(objects, `${commit.replace(/^tree \w+/, `tree ${tree}`)}\n`);
  return { ...history, committed: baseline, refs: { ...source.refs, [`refs/replace/${head}`]: twin } };
}

async function outlined(source: Source, baseline: Snapshot, taking: Taking, why: string): Promise<History | undefined> {
  const { store, objects, hidden } = taking;
  const [tree, touching] = await Promise.all([store.treeOf(baseline), commitsTouching(source, hidden)]);
  const { head, refs } = await outline(source, { store, tree, objects, silenced: new Set(touching) });
  // A fetch would bring the old files after all.
  const config = configOf(source, false);
  return head
    ? { head, branch: source.branch, refs, config, committed: baseline, outlined: why, time: now() }
    : undefined;
}

async function isClean(source: Source, { checkout, newest }: Taking): Promise<boolean> {
  if (checkout) return true;
  const options = ['--literal-pathspecs', '-c', 'core.fsmonitor=false'];
  const status = (...paths: string[]): Promise<string | undefined> =>
    source.git([...options, 'status', '--porcelain', '--untracked-files=normal', '--', ...paths]).catch(orNothing);
  // One changed file is answer enough, and spares a scan of the tree.
  if (newest && (await status(newest))) return false;
  return (await status()) === '';
}

function now(): number {
  return Math.floor(Date.now() / 1000);
}
