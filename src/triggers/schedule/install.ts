import path from 'node:path';
import { clip } from '../../core/words.ts';
import { draftContract } from '../../loop-file/contract.ts';
import { readLoop } from '../../loop-file/file.ts';
import type { Project } from '../../storage/home.ts';
import { amendRecord, keepNotify, type TriggerTarget } from '../../storage/ticks.ts';
import { PawlError } from '../../system/errors.ts';
import { readText, remove, sha256, writeAtomic } from '../../system/files.ts';
import { dueAfter } from '../trigger.ts';
import { cron } from './cron.ts';
import { gitHook } from './git-hook.ts';
import { github } from './github.ts';
import { forget, type Installed, installedIn, remember } from './installed.ts';
import { launchd } from './launchd.ts';
import { launcherOf } from './launcher.ts';
import { diskAccessNotes } from './mac.ts';
import { managed } from './managed.ts';
import type { Piece, Scheduler, Subject } from './scheduler.ts';
import { systemd } from './systemd.ts';

const HOOKS = ['post-commit', 'post-merge', 'post-checkout', 'post-rewrite'];
const SCHEDULERS = new Map<string, Scheduler>([
  ...Object.entries({ cron, systemd, launchd, github, managed }),
  ...HOOKS.map((name) => [name, gitHook(name)] as const),
]);

export interface Proposal {
  on: string;
  subject: Subject;
  pieces: Piece[];
  launcher?: Piece;
  notes: string[];
}

export function schedulerOf(on: string): Scheduler {
  const scheduler = SCHEDULERS.get(on);
  if (scheduler) return scheduler;
  throw new PawlError(`"${clip(on, 60)}" is no scheduler.`, `--on takes one of: ${[...SCHEDULERS.keys()].join(', ')}`);
}

/** All that an installation would write. */
export async function propose(project: Project, target: TriggerTarget, on: string): Promise<Proposal> {
  const scheduler = schedulerOf(on);
  const draft = draftContract({ loop: target.file, flags: {}, cwd: project.root, root: project.root });
  const { trigger } = readLoop(target.file, target.loop);
  const subject = { project, target, draft, trigger, launcher: path.join(target.folder, 'tick.sh') };
  // A line break would end a scheduler's line, and crons differ in what they make of a backslash.
  if (scheduler.local && /[\p{Cc}\\]/u.test(subject.launcher)) {
    const message = "The path of Pawl's state folder has a control character or a backslash.";
    throw new PawlError(message, 'Set PAWL_HOME to another.');
  }
  const pieces = await scheduler.pieces(subject);
  if (!scheduler.local) return { on, subject, pieces, notes: scheduler.notes };
  const keys =
    'A tick gets no key from this shell: log your agent in, or export keys in the file "env" beside tick.sh.';
  const access = scheduler.local === 'clock' ? diskAccessNotes(subject, on) : [];
  return { on, subject, pieces, launcher: launcherOf(subject, on), notes: [...access, ...scheduler.notes, keys] };
}

export async function applyProposal({ on, subject, pieces, launcher }: Proposal): Promise<Installed> {
  const { target, trigger, draft } = subject;
  const { write, start, local } = schedulerOf(on);
  const files = pieces.map((piece) => piece.path);
  const hashes = local ? undefined : pieces.map(({ text }) => sha256(text));
  const installed = { target, on, files, hashes, isTimed: local === 'clock' };
  const isNew = !installedIn(target.folder).some((other) => other.on === on);
  // These lie in the project, and are there to be edited.
  const edited = !local && pieces.find((piece) => (readText(piece.path) ?? piece.text) !== piece.text);
  if (edited) throw new PawlError(`${edited.path} is there already, and differs.`, 'Move it away first.');

  if (launcher) writeAtomic(launcher.path, launcher.text);
  try {
    for (const piece of pieces) await (write ? write(piece, target.key) : writeAtomic(piece.path, piece.text));
    await start?.(target.key, files);
  } catch (error) {
    if (isNew && !write) for (const file of files) remove(file);
    throw error;
  }
  remember(installed);
  keepNotify(target, draft);
  if (installed.isTimed) amendRecord(target, { due: dueAfter(trigger, Date.now()) });
  return installed;
}

export async function uninstall(installed: Installed): Promise<void> {
  const { stop, erase } = schedulerOf(installed.on);
  const { target, files, hashes } = installed;
  const isEdited = (text?: string): boolean => text !== undefined && hashes?.includes(sha256(text)) === false;
  const edited = files.find((file) => isEdited(readText(file)));
  if (edited) throw new PawlError(`${edited} has your edits.`, 'Delete it yourself, and then repeat this.');
  await stop?.(target.key);
  for (const file of files) await (erase ? erase(file, target.key) : remove(file));
  forget(installed);
}
