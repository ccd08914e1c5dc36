import { findProject } from '../../journal/home.ts';
import { readRun } from '../../journal/runs.ts';
import { attemptOf } from '../../views/receipt.ts';
import { colouredPatch } from '../../views/terminal.ts';
import { storeOf } from '../../workspace/area.ts';
import { changedFile } from '../../workspace/store.ts';
import { answer, type CommonFlags } from '../output.ts';

export async function diff(n: number | undefined, flags: CommonFlags): Promise<void> {
  const stored = readRun(findProject(process.cwd()), flags.run);
  const { run, baseline, best } = stored.state;
  const attempt = n === undefined ? undefined : attemptOf(stored, n);
  const from = attempt?.start.snapshot ?? baseline.snapshot;
  const to = attempt ? (attempt.candidate?.raw ?? from) : best.snapshot;
  const store = storeOf(stored.project, stored.state);
  const patch = await store.patch(from, to);

  if (flags.json) {
    const files = (await store.diff(from, to)).map(changedFile);
    answer(flags, { run, attempt: n ?? best.attempt, files, patch: patch.toString() }, []);
  } else if (patch.length === 0) {
    process.stderr.write(attempt ? `Attempt ${n} left no change.\n` : 'Best is still the baseline.\n');
  } else {
    // Piped, it stays a patch that git can apply, byte for byte.
    process.stdout.write(process.stdout.isTTY ? colouredPatch(patch.toString(), process.stdout) : patch);
  }
}
