// What a whole run keeps on disk without a sandbox, in copies of the project's dependencies.
import { PASSING_CHECKER, pawl, type } from './list.js';

/** Below this, the copies of the source would be most of the figure. */
const LEAST_MB = 80;
const FIND = String.raw`find "$(git rev-parse --show-toplevel)" \( -name node_modules -o -name .venv \) -prune -print0`;

/** Absent for a project with few dependencies. A file that is linked, and not copied, costs nothing. */
export async function diskOf(project, state) {
  const env = { PAWL_HOME: state, PAWL_SANDBOX: 'off' };
  const megabytes = async (more) => {
    const { stdout } = await type(project, `{ ${FIND}; ${more}; } | xargs -0r du -Hskc | tail -1`, env);
    return (Number.parseInt(stdout, 10) || 0) / 1024;
  };
  const dependencies = await megabytes(':');
  if (dependencies < LEAST_MB) return undefined;

  // The suite is left out, since it takes time and no room.
  const work = ['--check', 'test -f NOTES.md', '--agent-command', 'echo Notes > NOTES.md'];
  const run = await pawl(
    project,
    env,
    'run',
    'Write the notes',
    ...work,
    '--checker-command',
    PASSING_CHECKER,
    '--yes',
  );
  if (run.outcome !== 'success') return { dependencies, fault: run.error?.message ?? run.reason };
  const kept = (await megabytes('printf %s "$PAWL_HOME"')) - dependencies;
  return { dependencies, copies: kept / dependencies };
}
