import fs from 'node:fs';
import path from 'node:path';
import type { Candidate, Snapshot } from '../../core/events.ts';
import { disputedIn, givenTests } from '../../core/loop/vetoes.ts';
import type { LoopState } from '../../core/state.ts';
import type { TestFile } from '../../core/verdict/review.ts';
import { lstat } from '../../system/files.ts';
import type { Capture } from '../../workspace/candidate.ts';
import { hasRoom } from '../../workspace/dependencies.ts';
import type { Store } from '../../workspace/store.ts';

// The checker's tests lie in a maker's folder on top of its start, and are frozen there.

export async function withFiles(store: Store, base: Snapshot, files: TestFile[]): Promise<Snapshot> {
  const edits = [];
  for (const { path, text } of files) edits.push({ path, blob: await store.put(text, '100644') });
  return edits.length > 0 ? store.write(base, edits) : base;
}

/** Writes those that a workspace lacks. */
export function giveTests(dir: string, state: LoopState): void {
  for (const test of givenTests(state)) {
    const file = path.join(dir, test.path);
    if (!hasRoom(dir, test.path) || lstat(file)) continue;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, test.text);
  }
}

/** Whether a workspace holds `given`, with no more than the checker's tests on top. */
export async function isAsGiven(raw: Snapshot, given: Snapshot, state: LoopState, store: Store): Promise<boolean> {
  return raw === given || raw === (await withFiles(store, given, givenTests(state)));
}

/** Makes a candidate by `filter`, with the checker's tests as they were given. With `amends`, an edit to one disputes it. */
export async function keepingTests(
  capture: Capture,
  state: LoopState,
  store: Store,
  amends: boolean,
  filter: (capture: Capture) => Promise<Candidate>,
): Promise<Candidate> {
  if (!state.vetoTests) return filter(capture);
  const { raw } = capture;
  const whole = await withFiles(store, raw, givenTests(state));
  const changes = await store.diff(raw, whole);
  const edited = givenTests(state).flatMap(({ path }) => (changes.some((change) => change.path === path) ? path : []));
  // A maker that changed nothing has made nothing new.
  const isUntouched = edited.length === 0 && (await isAsGiven(raw, state.start.snapshot, state, store));
  const kept = isUntouched ? state.start.snapshot : amends ? raw : whole;
  const candidate = await filter({ ...capture, raw: kept });

  const why = "the checker's test, which is a part of the goal";
  const dropped = amends ? [] : edited.map((path) => ({ path, kind: 'amendment' as const, why }));
  const disputed = [...disputedIn(state, state.start.attempt), ...(amends ? edited : [])];
  const told = { ...candidate, raw: isUntouched ? kept : raw, dropped: [...candidate.dropped, ...dropped] };
  if (disputed.length === 0) return told;
  if (!amends) return { ...told, disputed };
  const amended = [...new Set([...(candidate.amended ?? []), ...disputed])].sort();
  return { ...told, disputed, amended, withoutNewTests: candidate.snapshot };
}
