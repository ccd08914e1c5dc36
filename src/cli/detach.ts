import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Project } from '../storage/home.ts';
import { writerOf } from '../storage/journal.ts';
import { readRun, runFolder } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { jsonOf } from '../views/run.ts';
import { readView } from '../views/seen.ts';
import { answer, type CommonFlags } from './output.ts';

/** Hands a run to a process that outlives this terminal, and returns once that process has it. */
export async function detach(project: Project, run: string, flags: CommonFlags): Promise<void> {
  const folder = runFolder(project, run);
  const file = path.join(folder, 'detached.log');
  const output = fs.openSync(file, 'w');
  const args = [process.argv[1] ?? '', 'resume', '--run', run, '--yes'];
  const child = spawn(process.execPath, args, { detached: true, stdio: ['ignore', output, output] });
  const isAlive = (): boolean => child.exitCode === null && child.signalCode === null;
  while (isAlive() && writerOf(folder) !== child.pid) await delay(25);
  child.unref();

  const { state, running } = readRun(project, run);
  if (!running && !state.end) {
    const said = fs.readFileSync(file, 'utf8').trim().slice(-500);
    throw new PawlError(`The run could not go on in the background: ${said}`, `Go on here: pawl resume --run ${run}`);
  }
  const document = jsonOf(readView({ project, state }));
  answer(flags, document, [
    ['Detached', `Run ${run} goes on as process ${child.pid}. You can close this terminal.`],
    ['Next', ...document.next],
  ]);
}
