import path from 'node:path';
import type { State } from '../core/state.ts';
import type { Typed } from '../storage/typed.ts';
import { quoted, shellWord } from '../system/quote.ts';
import { present } from '../text/rows.ts';

/** After a no-op, the user's own command with the least change that makes it do the work. The likelier comes first. */
export function againCommands(state: State, given?: Typed): string[] {
  const { file, mode, rubric, metric, goal } = state.contract;
  // These have judged the goal itself, and found it met.
  if (state.kind !== 'loop' || mode === 'ops' || rubric !== undefined || metric || state.contract.guessed) return [];
  const typed = given ?? typedFor(state);
  const [verb = 'run', ...rest] = typed.args;
  const end = rest.includes('--') ? rest.indexOf('--') : rest.length;
  const line = (change: (word: string) => string, ...added: string[]): string => {
    const words = [verb, ...rest.slice(0, end).map(change), ...added, ...rest.slice(end)];
    // Standard input is gone, and the goal that it held is not.
    const command = words.map((word) => asWord(word === '-' ? goal : word)).join(' ');
    return `${typed.cwd ? `cd ${shellWord(typed.cwd)} && ` : ''}pawl ${command}`;
  };
  const asSentence = !file && line((word) => word.replace(/^--check(?=$|=)/, '--guard'));
  const asProof = line((word) => word, '--prove', ...(state.checker ? [] : ['--checker', 'claude']));
  if (!asSentence) return [asProof];
  return present([asSentence, state.checker && asProof]);
}

/** For a run that a program or a trigger started. */
function typedFor({ contract: { mode, file, goal, checks, dir }, project }: State): Typed {
  const verb = mode === 'step' ? 'start' : 'run';
  if (file) return { args: [verb, path.resolve(project, file)] };
  const args = [verb, goal, ...checks.flatMap(({ role, run }) => [`--${role}`, run])];
  return { args, cwd: dir ? path.join(project, dir) : undefined };
}

/** A command is shown on one line, so a line break is spelled out. */
function asWord(text: string): string {
  if (!text.includes('\n')) return shellWord(text);
  return `"$(printf %b ${quoted(text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n'))})"`;
}
