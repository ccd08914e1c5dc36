import fs from 'node:fs';
import path from 'node:path';
import type { Extra } from '../../bundles/stage.ts';
import { size } from '../../core/words.ts';
import { findProject } from '../../storage/home.ts';
import { chooseRun, readRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { asMarkdown, reportOf } from '../../views/report/report.ts';
import { answer, type CommonFlags } from '../output.ts';

type Flags = CommonFlags & { format: 'md' | 'html'; bundle?: string; include?: Extra[] };

export async function report(flags: Flags): Promise<void> {
  if (flags.bundle !== undefined) return bundle(path.resolve(flags.bundle), flags);
  if (flags.include) throw new PawlError('--include is for a bundle.', 'Add --bundle FILE.');
  const stored = readRun(findProject(process.cwd()), flags.run);
  const rows = await reportOf(stored);
  const text =
    flags.format === 'md' ? asMarkdown(rows) : await (await import('../../views/report/page.ts')).asPage(rows, stored);
  if (flags.json) answer(flags, { run: stored.state.run, format: flags.format, text }, []);
  else process.stdout.write(text);
}

async function bundle(file: string, flags: Flags): Promise<void> {
  const stored = chooseRun(findProject(process.cwd()), flags.run);
  const { run, contract } = stored.state;
  const { include = [] } = flags;
  const hash = await (await import('../../bundles/bundle.ts')).writeBundle(stored, file, include);
  const held: Record<string, unknown[]> = { holdouts: contract.holdouts, carried: contract.carry.files };
  const had = (['holdouts', 'carried'] as const).filter((extra) => held[extra]?.length);
  const without = had.filter((extra) => !include.includes(extra));
  const bytes = fs.statSync(file).size;
  const notes = {
    holdouts: "The holdouts' files, commands, tests and output: --include holdouts adds them.",
    carried: 'Carried files: --include carried adds them.',
  };
  answer(flags, { run, file, bytes, without }, [
    ['Bundle', `${file}, ${size(bytes)}`],
    ['Holds', `Every file of the baseline and of best. The journal of run ${run}, with its briefs, outputs and paths.`],
    ['Without', ...without.map((extra) => notes[extra])],
    ['Hash', hash],
    ['To verify', `pawl verify ${path.basename(file)}`],
  ]);
}
