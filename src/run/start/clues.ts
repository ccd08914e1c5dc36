import path from 'node:path';
import type { Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { simpleCommands } from '../../loop-file/shell.ts';
import { isWithin, real, which } from '../../system/files.ts';
import { orNothing } from '../../system/git.ts';
import { kindsFor } from '../../workspace/kinds.ts';
import type { Context } from '../context.ts';
import { scriptsOf } from './scripts.ts';

const COMMENT = /^\s*(#(?!!)|\/\/|\/?\*)/;
const TASK_RUNNER = /\b(npm|pnpm|yarn|bun|make)\b/;
const TASK_FILE = /(^|\/)(package\.json|Makefile)$/;

/** What points from a command of the loop at the user's own tree. A clue is no proof. */
export type FindClue = (command: string, result?: Partial<Result>) => string | undefined;

/** `copy` is a folder that holds the baseline. */
export async function clueFinder(state: State, { store }: Context, copy: string): Promise<FindClue> {
  const { project, contract, baseline } = state;
  const kindOf = kindsFor(contract.scope);
  const patterns = spellings(project).flatMap((spelling) => ['-e', spelling]);
  const found = await store.git(['grep', '-IFz', ...patterns, baseline.snapshot]).catch(orNothing);
  const rows = String(found ?? '').split('\n');
  // The tests, scripts and manifests that name the project's path outside a comment.
  const naming = rows.flatMap((row) => {
    const [file = '', line = ''] = row.slice(baseline.snapshot.length + 1).split('\0');
    return !COMMENT.test(line) && names(project, line) && kindOf(file).kind !== 'work' ? [file] : [];
  });

  return (command, { output = '', tests } = {}) => {
    if (names(project, command)) return `its command names ${project}`;

    const programs = simpleCommands(command).flatMap(([program]) => program ?? []);
    const linked = programs.find((program) => isLinkOnPath(project, program));
    if (linked) return `${linked} on your PATH is a link into ${project}`;

    // A test runner may load any test or configuration. Another command reads only what it calls.
    const scripts = scriptsOf(command, copy, contract.dir);
    const isCalled = (file: string): boolean =>
      scripts.includes(file) || command.includes(file) || (TASK_RUNNER.test(command) && TASK_FILE.test(file));
    const file = naming.find((one) => tests || isCalled(one));
    if (file) return `${file} names ${project}`;

    const link = baseline.links.find((one) => (tests || isCalled(one)) && leadsInto(project, path.join(project, one)));
    if (link) return `${link} is a link into ${project}`;

    const printed = [output, ...(tests ?? []).map((test) => test.message ?? '')];
    return printed.some((text) => text.includes(`${project}/`)) ? `its output names ${project}` : undefined;
  };
}

/** How a command or a file may spell the project's path. */
function spellings(project: string): string[] {
  const home = process.env.HOME;
  const below = home && isWithin(home, project) ? project.slice(home.length) : undefined;
  return [project, ...(below ? [`~${below}`, `$HOME${below}`] : [])];
}

/** The path as a whole: `/a/app` is in `/a/app/src`, and not in `/a/app-data`. */
export function names(project: string, text: string): boolean {
  const followers = spellings(project).flatMap((spelling) => text.split(spelling).slice(1));
  return followers.some((rest) => !/^[\w.-]/.test(rest));
}

function isLinkOnPath(project: string, program: string): boolean {
  const found = which(program, process.env.PATH);
  return found !== undefined && !isWithin(project, found) && leadsInto(project, found);
}

function leadsInto(project: string, file: string): boolean {
  return isWithin(project, real(file) ?? '');
}
