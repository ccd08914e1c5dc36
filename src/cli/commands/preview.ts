import type { LoopFlags } from '../../loop-file/flags.ts';
import { startRun } from '../../run/open.ts';
import { findProject } from '../../storage/home.ts';
import { withCode } from '../../views/assurance.ts';
import { overviewRows } from '../../views/overview.ts';
import { previewOf, previewRows } from '../../views/preview.ts';
import { draftOf } from '../draft.ts';
import { watched } from '../follow.ts';
import { answer, type CommonFlags } from '../output.ts';

export async function preview(loop: string | undefined, flags: LoopFlags & CommonFlags): Promise<void> {
  const project = findProject(process.cwd());
  const draft = await draftOf(project, loop, flags);
  const session = await watched(project, flags, (observer, live) => {
    live.tellGuess(draft);
    return startRun(project, draft, { ...observer, isPreview: true });
  });
  session.discard();
  session.close();

  session.signal.throwIfAborted();
  const shown = previewOf(session);
  answer(flags, previewOf(session, withCode), flags.full ? previewRows(shown) : overviewRows(session, shown));
}
