// What a project's dependencies cost on disk without a sandbox, in copies of them.
import { PASSING_CHECKER, pawl, type } from './list.js';

/** Below this, the folders of a few packages would be most of the figure. */
const LEAST_MB = 80;
/** The second run finds what the first has left. Pawl removes none of it, so the end is also the peak. */
const RUNS = 2;
const NAMED = '-name node_modules -o -name .venv';
const OWN = String.raw`find "$(git rev-parse --show-toplevel)" \( ${NAMED} \) -prune -print0`;
/** The dependency folders of all copies, and the files that they share. */
const KEPT = String.raw`find "$PAWL_HOME" \( ${NAMED} -o -path '*/slots/*/shared' \) -prune -print0`;

/** Absent for a project with few dependencies. `rest` is all of Pawl's other state, in MB. */
export async function diskOf(project, state) {
  const env = { PAWL_HOME: state, PAWL_SANDBOX: 'off' };
  const megabytes = async (paths) => {
    const { stdout } = await type(project, `${paths} | xargs -0r du -Hskc | tail -1`, env);
    return (Number.parseInt(stdout, 10) || 0) / 1024;
  };
  const dependencies = await megabytes(OWN);
  if (dependencies < LEAST_MB) return undefined;

  // The suite is left out, since it takes time and no room.
  const work = ['--check', 'test -f NOTES.md', '--agent-command', 'echo Notes > NOTES.md'];
  for (let n = 0; n < RUNS; n++) {
    const run = await pawl(project, env, 'run', 'Write the notes', ...work, '--checker-command', PASSING_CHECKER, '-y');
    if (run.outcome !== 'success') return { dependencies, fault: run.error?.message ?? run.reason };
  }
  const kept = await megabytes(KEPT);
  return { dependencies, copies: kept / dependencies, rest: (await megabytes('printf %s "$PAWL_HOME"')) - kept };
}
