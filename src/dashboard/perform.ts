import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { clip, count, some } from '../core/words.ts';
import type { Project } from '../storage/home.ts';
import { PawlError, tried } from '../system/errors.ts';
import { present } from '../text/rows.ts';

/** What the page tells of a command's JSON. */
interface Printed {
  error?: { message: string; hint: string };
  files?: { path: string }[];
  branch?: string | null;
  left?: string[];
}

/** Runs one of the page's commands as a user would, so that it has every safeguard that it has in a terminal. */
export async function perform({ root }: Project, command: string): Promise<string> {
  const [, verb = '', ...flags] = command.split(' ');
  const args = [process.argv[1] ?? '', verb, ...flags, '--yes', '--json', ...(verb === 'resume' ? ['--detach'] : [])];
  const child = spawn(process.execPath, args, { cwd: root, stdio: ['ignore', 'pipe', 'pipe'] });
  const [output, complaint] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  const printed: Printed | undefined = tried(() => JSON.parse(output));
  if (!printed) throw new PawlError(`It ended with no answer: ${clip(complaint.slice(-500), 500)}`, `Try: ${command}`);
  const { error, files, branch, left = [] } = printed;
  if (error) throw new PawlError(error.message, error.hint);
  if (!files) return '';
  if (branch) return `The branch ${branch} is gone.`;
  const names = files.map(({ path }) => path);
  const changed = `${verb === 'undo' ? 'Put back' : 'Changed'} ${count(names.length, 'file')}: ${some(names, 5)}.`;
  return present([
    names.length > 0 ? changed : 'No file had to change.',
    left.length > 0 && `Your own edits stay in ${some(left, 5)}.`,
  ]).join(' ');
}
