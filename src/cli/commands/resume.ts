import { sandboxOf } from '../../agents/environment.ts';
import { canFinish } from '../../core/finishing.ts';
import { isFinal } from '../../core/state.ts';
import { type BudgetFlags, type CheckerFlags, checkerFromFlags, limitsFromFlags } from '../../loop-file/flags.ts';
import { requireHuman } from '../../run/control/human.ts';
import { resumeRun } from '../../run/open.ts';
import { requireUnaltered } from '../../run/start/sources.ts';
import { findProject } from '../../storage/home.ts';
import { chooseRun } from '../../storage/runs.ts';
import { accountLines, agentWeaknesses } from '../../views/agents.ts';
import { headRows } from '../../views/text.ts';
import { withoutSandbox } from '../../views/weaknesses.ts';
import { detach } from '../detach.ts';
import { conclude, finish, report, requireStart, watched, workOn } from '../follow.ts';
import type { CommonFlags } from '../output.ts';

export async function resume(flags: BudgetFlags & CheckerFlags & CommonFlags): Promise<void> {
  const changes = { budget: limitsFromFlags(flags), checker: checkerFromFlags(flags) };
  const stored = chooseRun(findProject(process.cwd()), flags.run);
  if (changes.checker) requireHuman('name a checker', stored.state);
  if (isFinal(stored.state)) return conclude(stored.project, stored.state, flags);
  if (canFinish(stored.state) && !stored.running && !changes.checker)
    return report(stored.project, await finish(stored, flags), flags);
  requireUnaltered(stored.state);

  const session = await watched(stored.project, flags, async (observer, live) => {
    const session = await resumeRun(stored, changes, observer);
    try {
      await session.measureBaseline();
      // A run that no maker has worked on may have been stopped before the user said yes.
      if (session.state.attempts?.length || session.state.begun?.length || session.sample.list?.runs) {
        const { state, environment } = session;
        const warnings = [
          ...withoutSandbox(state.contract, sandboxOf(environment)),
          ...agentWeaknesses(environment, state.budget),
        ];
        live.print([...headRows(state), ['Agents', ...accountLines(environment)], ['Warnings', ...warnings]], '\n');
      } else await requireStart(session, live, flags);
      if (!flags.detach) await workOn(session, stored.project, live, flags);
    } finally {
      session.close();
    }
    return session;
  });
  if (flags.detach && !session.signal.aborted) return detach(stored.project, session.state.run, flags);
  await conclude(stored.project, session.state, flags);
}
