import { findProject } from '../../storage/home.ts';
import { readRun } from '../../storage/runs.ts';
import { receiptOf, receiptRows } from '../../views/receipt.ts';
import { printable } from '../../views/terminal.ts';
import { answer, type CommonFlags } from '../output.ts';

export async function show(n: number, flags: CommonFlags & { brief?: boolean }): Promise<void> {
  const receipt = await receiptOf(readRun(findProject(process.cwd()), flags.run), n);
  if (flags.brief && !flags.json) process.stdout.write(printable(receipt.brief));
  else answer(flags, receipt, receiptRows(receipt));
}
