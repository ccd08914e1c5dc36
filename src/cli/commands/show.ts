import { attemptAt } from '../../core/state.ts';
import { findProject } from '../../storage/home.ts';
import { readRun, type StoredRun } from '../../storage/runs.ts';
import { colouredPatch, printable } from '../../text/terminal.ts';
import { receiptOf, receiptRows } from '../../views/receipt.ts';
import { storeOf } from '../../workspace/area.ts';
import { answer, type CommonFlags } from '../output.ts';

const PATCH_BYTES = 8000;

export async function show(n: number, flags: CommonFlags & { brief?: boolean }): Promise<void> {
  const stored = readRun(findProject(process.cwd()), flags.run);
  const receipt = await receiptOf(stored, n);
  if (flags.brief && !flags.json) process.stdout.write(printable(receipt.brief));
  else answer(flags, receipt, receiptRows(receipt));
  if (!flags.brief && !flags.json) process.stdout.write(await patchOf(stored, n));
}

async function patchOf({ project, state }: StoredRun, n: number): Promise<string> {
  const attempt = attemptAt(state, n);
  if (!attempt?.candidate) return '';
  const whole = await storeOf(project, state).patch(attempt.start.snapshot, attempt.candidate.snapshot, PATCH_BYTES);
  const isCut = whole.length >= PATCH_BYTES;
  const patch = whole.toString('utf8', 0, isCut ? whole.lastIndexOf('\n', PATCH_BYTES) + 1 : undefined);
  const rest = isCut ? `\nThe rest: pawl diff ${n} --run ${state.run}\n` : '';
  return patch && `\n${colouredPatch(patch, process.stdout)}${rest}`;
}
