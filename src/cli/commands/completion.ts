import path from 'node:path';
import type { Command } from 'commander';
import { KNOWN_NAMES } from '../../core/agent.ts';
import { waitingGates } from '../../core/gates.ts';
import { loopsIn } from '../../loop-file/find.ts';
import { findProject } from '../../storage/home.ts';
import { listRuns, readRun } from '../../storage/runs.ts';
import { answer, type CommonFlags } from '../output.ts';

/** Each script asks `pawl complete` for the word at hand, and offers files where that knows none. */
const SCRIPTS = {
  bash: `_pawl() {
  local IFS=$'\\n'
  COMPREPLY=($(pawl complete "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _pawl pawl
`,
  zsh: `#compdef pawl
_pawl() {
  local -a found
  found=(\${(f)"$(pawl complete "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] = _pawl ]]; then _pawl; else compdef _pawl pawl; fi
`,
  fish: `function __pawl_complete
    set -l word (commandline -ct)
    set -l found (pawl complete (commandline -opc)[2..-1] "$word" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$word"
    end
end
complete -c pawl -f -a '(__pawl_complete)'
`,
};

export function completion(shell: keyof typeof SCRIPTS, flags: CommonFlags): void {
  if (flags.json) answer(flags, { shell, script: SCRIPTS[shell] }, []);
  else process.stdout.write(SCRIPTS[shell]);
}

/** Prints what the last of `words` could become. A name that a shell would read as more than a word is not offered. */
export function complete(pawl: Command, words: string[]): void {
  const found = candidates(pawl, words).filter((word) => word.startsWith(words.at(-1) ?? '') && /^[\w.-]+$/.test(word));
  process.stdout.write(found.map((word) => `${word}\n`).join(''));
}

function candidates(command: Command, words: string[]): string[] {
  const [first, ...rest] = words;
  const inner = rest.length > 0 && command.commands.find((each) => each.name() === first);
  if (inner) return candidates(inner, rest);

  const option = command.options.find(({ long, required }) => required && long === words.at(-2));
  if (option) return option.argChoices ?? valuesOf(option.flags, words);
  if (words.at(-1)?.startsWith('-')) return [...command.options.flatMap(({ long }) => long ?? []), '--help'];
  if (command.commands.length > 0) return rest.length > 0 ? [] : command.commands.map((each) => each.name());
  return command.registeredArguments.flatMap(
    (each) => each.argChoices ?? valuesOf(`${command.name()} ${each.name()}`, words),
  );
}

/** `place` is a flag with its value's name, or a command with its argument's. */
function valuesOf(place: string, words: string[]): string[] {
  if (/^--(agent|checker) /.test(place)) return [...KNOWN_NAMES];
  try {
    const project = findProject(process.cwd());
    if (/^--run |^gc |^merge /.test(place)) return listRuns(project).reverse();
    if (/loop$/.test(place)) {
      const named = loopsIn(project.root, project.root).map(path.dirname);
      return named.filter((folder) => folder !== project.root).map((folder) => path.basename(folder));
    }
    if (!/^(approve|reject|show|diff) /.test(place)) return [];
    const { state } = readRun(project, words.includes('--run') ? words[words.indexOf('--run') + 1] : undefined);
    return place.endsWith(' n')
      ? (state.attempts ?? []).map(({ n }) => String(n))
      : waitingGates(state).map(({ id }) => id);
  } catch {
    // Outside a project, or before its first run, there is nothing to offer.
    return [];
  }
}
