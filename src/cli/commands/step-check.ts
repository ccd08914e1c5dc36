import fs from 'node:fs';
import { handoverOf } from '../../run/control/handover.ts';
import { checkInChat } from '../../run/control/step-mode.ts';
import { dryRunFlags } from '../../run/dry-run/flags.ts';
import { findProject } from '../../storage/home.ts';
import { listRuns, readableRun, type StoredRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { EXIT } from '../../system/exit.ts';
import { isWithin } from '../../system/files.ts';
import { outlookRows } from '../../text/outlook.ts';
import { answer, fail } from '../output.ts';
import { within } from './step.ts';

/** `pawl check` in the workspace of a run in step mode. */
export async function checkWorkspace(args: string[]): Promise<void> {
  try {
    const { reply, ...flags } = dryRunFlags(args);
    const outlook = await within(runAt(fs.realpathSync('.')), flags, (session) => checkInChat(session, reply));
    if (!outlook) throw new PawlError('The run has moved on, and no attempt is open.', 'See where it is: pawl status');
    answer(flags, outlook, outlookRows(outlook));
    process.exitCode = EXIT[outlook.verdict];
  } catch (error) {
    fail(error, args.includes('--json'));
  }
}

/** The folder names the run, whichever chat calls. */
function runAt(cwd: string): StoredRun {
  const project = findProject(cwd);
  for (const run of listRuns(project).toReversed()) {
    const stored = readableRun(project, run);
    const { begun } = stored ? handoverOf(project, stored.state) : {};
    if (!stored || !begun || !isWithin(begun.workspace, cwd)) continue;
    if (!stored.state.ledger) return stored;
    throw new PawlError(
      'An audit keeps no edit, so there is nothing to check.',
      'Try each probe here, and hand in the claims: pawl evaluate --claims FILE',
    );
  }
  throw new PawlError(
    "This folder is a copy of Pawl's in which no attempt is open.",
    'See where the run is: pawl status',
  );
}
