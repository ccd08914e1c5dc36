import { canFinish } from '../../core/finishing.ts';
import type { State } from '../../core/state.ts';
import type { StoredRun } from '../../storage/runs.ts';
import { type Observer, reopened, Session } from '../session.ts';
import { sandboxFor } from '../start/confining.ts';
import { requireUnaltered } from '../start/sources.ts';

/** Ends a run that `canFinish`. No agent starts, so none has to be installed or logged in. A list measures its merges. */
export async function finishRun({ project, state }: StoredRun, observer: Observer): Promise<State> {
  requireUnaltered(state);
  const environment = { sandbox: await sandboxFor(project, state.contract), makers: [], council: [] };
  const lists = state.list && (await import('../list/machine.ts'));
  const journal = reopened(project, state.run, (now) => (canFinish(now) ? [{ type: 'resumed', budget: {} }] : []));
  const session = new Session(project, journal, environment, observer, lists && ((own) => new lists.ListMachine(own)));
  try {
    // Another process may have moved the run on meanwhile.
    if (canFinish(session.state)) await session.work();
  } finally {
    session.close();
  }
  return session.state;
}
