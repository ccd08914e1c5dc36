import type { Draft } from '../../core/contract.ts';
import type { Item } from '../../core/list/item.ts';
import { nameOf } from '../../core/metric.ts';
import type { LoopFlags } from '../../loop-file/flags.ts';
import { withTypedTarget } from '../../loop-file/metric.ts';
import { startRun } from '../../run/open.ts';
import { findProject } from '../../storage/home.ts';
import { asker, willAsk } from '../ask.ts';
import { detach } from '../detach.ts';
import { draftOf } from '../draft.ts';
import { conclude, requireStart, watched, workOn } from '../follow.ts';
import { isTakenAsPlan } from '../offer.ts';
import type { CommonFlags } from '../output.ts';

export async function run(
  loop: string | undefined,
  flags: LoopFlags & CommonFlags & { found?: Item[]; isFresh?: boolean },
): Promise<void> {
  const project = findProject(process.cwd());
  const asked = (await isTakenAsPlan(loop, flags))
    ? draftOf(project, undefined, { ...flags, tasks: loop })
    : draftOf(project, loop, flags);
  const draft = await withTarget(await asked, flags);
  const session = await watched(project, flags, async (observer, live) => {
    live.tellGuess(draft);
    const session = await startRun(project, draft, { ...observer, found: flags.found, isFresh: flags.isFresh });
    try {
      await requireStart(session, live, flags).catch((error: unknown) => {
        session.discard();
        throw error;
      });
      if (!flags.detach) await workOn(session, project, live, flags);
    } finally {
      session.close();
    }
    return session;
  });
  if (flags.detach && !session.signal.aborted) return detach(project, session.state.run, flags);
  await conclude(project, session.state, flags);
  if (flags.step && session.state.end) process.exitCode = 0;
}

/** A target is asked for or left out, and never made up. */
async function withTarget(draft: Draft, flags: CommonFlags): Promise<Draft> {
  const { metric } = draft;
  if (!metric || metric.target !== undefined || !willAsk(flags)) return draft;
  const question = `What value of ${nameOf(metric)} is good enough? Leave it empty to go on until the budget is spent.`;
  const typed = await (await asker(flags)).text(question, '', (text) => void withTypedTarget(metric, text));
  return { ...draft, metric: withTypedTarget(metric, typed) };
}
