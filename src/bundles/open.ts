import fs from 'node:fs';
import path from 'node:path';
import type { State } from '../core/state.ts';
import { clip } from '../core/words.ts';
import { hashed } from '../run/start/freeze.ts';
import { Evidence } from '../storage/evidence.ts';
import type { Project } from '../storage/home.ts';
import { journalFile, readJournal } from '../storage/journal.ts';
import { readRun, runFolder, type StoredRun } from '../storage/runs.ts';
import { DamagedRecord, explained, messageOf, PawlError } from '../system/errors.ts';
import { lstat } from '../system/files.ts';
import { storeOf } from '../workspace/area.ts';
import { evidenceOf } from './evidence.ts';
import { forThisMachine, lacksOf } from './foreign.ts';
import { unsound } from './manifest.ts';
import { requireSound, requireSoundSnapshots, requireWhole } from './sound.ts';
import { CARRIED, PACK, stage } from './stage.ts';
import { requireListed, unpack } from './unpack.ts';

/** A run in a folder of its own, with a new store and no copies, whose hashes hold. */
export interface Opened {
  project: Project;
  state: State;
  /** The runs of a list's merged items. */
  items: State[];
  /** What the hashes cover. `hash` is the journal's last, which stands for all of it. */
  chain: { records: number; evidence: number; hash: string };
  /** What the run had, and a measurement here lacks. */
  lacks: string[];
}

export async function openRun(stored: StoredRun, dir: string): Promise<Opened> {
  await stage(stored, dir, ['holdouts']);
  const project = { ...stored.project, folder: dir };
  const [state, ...items] = partsOf(project, stored.state.run);
  await importPack(project, state);
  return { project, state, items, chain: chainOf(project, [state, ...items]), lacks: [] };
}

export async function openBundle(file: string, home: string, dir: string, setup?: string): Promise<Opened> {
  const { run, files } = await unpack(file, dir);
  const place = { root: dir, home, folder: dir };
  try {
    // The journals come first, since a chain names the very record that was changed.
    const [given, ...others] = partsOf(place, run);
    await requireListed(dir, files);
    requireSound([given, ...others]);
    const chain = chainOf(place, [given, ...others]);

    const root = path.join(dir, 'project', path.basename(given.project).replace(/^\.*$/, 'project'));
    fs.mkdirSync(path.join(dir, CARRIED), { recursive: true });
    fs.mkdirSync(path.dirname(root));
    fs.renameSync(path.join(dir, CARRIED), root);
    const project = { ...place, root };
    await importPack(project, given);
    await requireSoundSnapshots(storeOf(project, given), [given, ...others]);
    const state = await forThisMachine(project, given, setup);
    const items: State[] = [];
    for (const part of others) items.push(await forThisMachine(project, part, setup));
    return { project, state, items, chain, lacks: lacksOf(given, state) };
  } catch (error) {
    throw onBundle(error, dir);
  }
}

/** An error as a fault of the bundle in `dir`, whose files the user cannot restore. */
export function onBundle(thrown: unknown, dir: string): unknown {
  const error = explained(thrown);
  const told = (text: string): string => clip(text.replaceAll(`${dir}/`, ''), 300);
  if (error instanceof DamagedRecord) return unsound(told(error.fault));
  return error instanceof PawlError
    ? error
    : unsound(`its records are none that Pawl writes (${told(messageOf(error))})`);
}

/** The run, and then its merged items. */
function partsOf(project: Project, run: string): [State, ...State[]] {
  const read = (id: string): State => {
    if (!lstat(journalFile(runFolder(project, id)))) throw unsound(`it lacks the journal of run ${id}`);
    requireWhole(runFolder(project, id), id);
    const { state } = readRun(project, id);
    if (state.run !== id) throw unsound(`the journal of run ${id} is that of another`);
    return state;
  };
  const state = read(run);
  const ids = state.list?.items.flatMap((item) => (item.join ? String(item.run) : [])) ?? [];
  if (ids.some((id) => id.replace(/\.\d+$/, '') !== run)) throw unsound('one of its items belongs to another run');
  return [state, ...ids.map(read)];
}

function chainOf(project: Project, parts: [State, ...State[]]): Opened['chain'] {
  const chain = { records: 0, evidence: 0, hash: readJournal(runFolder(project, parts[0].run)).hash };
  for (const { run, contract, contractHash } of parts) {
    const folder = runFolder(project, run);
    const due = evidenceOf(folder).filter(({ hash, isHeld }) => !isHeld || lstat(path.join(folder, 'evidence', hash)));
    if (hashed(contract).contractHash !== contractHash)
      throw new DamagedRecord(`The frozen loop of run ${run} does not match its hash`, 'its journal');
    for (const { hash } of due) new Evidence(folder).get(hash);
    chain.records += readJournal(folder).entries.length;
    chain.evidence += due.length;
  }
  return chain;
}

/** Git hashes every object anew, so a snapshot's id vouches for its files. */
async function importPack(project: Project, state: State): Promise<void> {
  const store = storeOf(project, state);
  const pack = path.join(store.dir, 'objects/pack', PACK);
  fs.mkdirSync(path.dirname(pack), { recursive: true });
  fs.renameSync(path.join(project.folder, PACK), pack);
  await store.git(['index-pack', pack]);
}
