import fs from 'node:fs';
import type { Check } from '../core/contract.ts';
import type { Event } from '../core/events.ts';
import { named, type Result } from '../core/results.ts';
import { attemptAt, type LoopState, type State } from '../core/state.ts';
import type { BaselineMeasurement } from '../core/verdict/baseline.ts';
import { meetsGoal } from '../core/verdict/scores.ts';
import type { Project } from '../storage/home.ts';
import { PawlError, tried } from '../system/errors.ts';
import { sha256 } from '../system/files.ts';
import { orNothing } from '../system/git.ts';
import { VERSION } from '../system/version.ts';
import { stampOfSupply } from '../workspace/dependencies.ts';
import { isManifest } from '../workspace/kinds.ts';
import { forgetIds, keepId, recallId } from '../workspace/memory.ts';
import type { Context } from './context.ts';
import { requireReady } from './start/ready.ts';
import { requireResolved } from './start/unresolved.ts';

// How the visible checks fared on some files, kept for later runs and for `pawl check`. A maker can read the store, so
// nothing of a holdout may come here.

/** The key cannot know the date, a server, git's history, or a library that is installed outside the project. */
const MAX_AGE_MS = 24 * 60 * 60_000;
/** A shell changes these by itself. */
const PASSING = /^(_|SHLVL|PWD|OLDPWD|COLUMNS|LINES)$/;

export interface Measured extends BaselineMeasurement {
  at: number;
  /** With the build and the stages that the measuring found. */
  checks: Check[];
}

/** The run whose baseline this process has measured, as it stood then. Later, its checks may turn into guards. */
const baselined = new WeakMap<Project, LoopState>();

export async function recall(state: LoopState, context: Context): Promise<Measured | undefined> {
  const id = isMemorable(state) ? recallId(context.store, keyOf(state, context)) : undefined;
  const text = id && (await context.store.git(['cat-file', 'blob', id]).catch(orNothing));
  const known: Measured | undefined = text ? JSON.parse(String(text)) : undefined;
  return known && Math.abs(Date.now() - known.at) < MAX_AGE_MS ? known : undefined;
}

/** Keeps a measurement for each of the states that would come to it. */
export async function keep(measured: Measured, states: LoopState[], context: Context): Promise<void> {
  const keys = new Set(states.filter(isMemorable).map((state) => keyOf(state, context)));
  if (keys.size === 0 || measured.results.some(({ cut }) => cut)) return;
  const { id } = await context.store.put(JSON.stringify(measured), '100644');
  for (const key of keys) keepId(context.store, key, id);
}

/** Throws where the loop would be refused, had it measured these itself. The trial copy holds the baseline. */
export function requireStartable(results: Result[], state: State, { copies }: Context): void {
  const wanted = results.filter((result) => !named(state.contract.checks, result)?.optional);
  requireResolved(state, wanted, copies.copy('trial').dir);
  requireReady(state, wanted, copies.copy('trial').dir);
}

/** The world has moved, so no memory is to be trusted. A guard that can no longer run would let any work through. */
export function unlearn(results: Result[], state: State, context: Context): void {
  forgetIds(context.store);
  try {
    requireStartable(results, state, context);
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    throw new PawlError(
      `The baseline fares worse than an earlier run remembered. ${error.message}`,
      `The maker's work is kept. Mend the cause outside the project, and go on: pawl resume --run ${state.run}`,
    );
  }
}

export function noteBaselined(state: LoopState, { project }: Context): void {
  if (isMemorable(state)) baselined.set(project, state);
}

/** Once it is applied, work that meets the goal is the next run's baseline. */
export async function keepConfirmed(event: Event, state: LoopState, context: Context): Promise<void> {
  const first = baselined.get(context.project);
  if (event.type !== 'confirmed' || first?.run !== state.run || !meetsGoal(event.confirmation.best)) return;
  const { checks, holdouts } = first.contract;
  const snapshot = attemptAt(state, event.n)?.candidate?.snapshot;
  if (!snapshot || holdouts.length > 0) return;
  // Such work was measured with an install of its own.
  if ((await context.store.diff(first.baseline.snapshot, snapshot)).some(({ path }) => isManifest(path))) return;

  const results = context.evidence
    .results(event.confirmation.scores)
    .map((result) => ({ ...result, role: named(checks, result)?.role ?? result.role }));
  const { renamings, flaky, baseline } = state;
  const learned = { flaky: [...flaky, ...(event.flaky ?? [])], renamings, rewritten: baseline.rewritten ?? [] };
  const applied = { ...first, baseline: { ...first.baseline, snapshot } };
  await keep({ at: Date.now(), checks, results, ...learned }, [applied], context);
}

/** A live check reads the world, a verifier has a fresh seed, and a worker or an item is measured on terms of its own. */
function isMemorable({ contract: { checks, verifier, fleet, item } }: LoopState): boolean {
  return checks.length > 0 && !checks.some(({ live }) => live) && !verifier && !fleet && !item;
}

/** All that the results are known to depend on. */
function keyOf({ contract, baseline }: LoopState, { sandbox, dependencies }: Context): string {
  const { checks, dir, setup, carry, scope, hosts, budget } = contract;
  const variables = Object.entries(process.env).filter(([name]) => !PASSING.test(name));
  // Installing or upgrading a program changes its folder.
  const programs = process.env.PATH?.split(':').map((folder) => tried(() => fs.statSync(folder).mtimeMs));
  return sha256(
    JSON.stringify([
      [VERSION, process.version, sandbox],
      [baseline.snapshot, baseline.ignored],
      [checks, dir, setup, carry, scope, hosts, budget.checkMs],
      [variables.sort(), programs],
      dependencies.given.map((supply) => [supply.path, stampOfSupply(supply)]),
    ]),
  );
}
