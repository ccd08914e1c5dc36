import path from 'node:path';
import type { Agent } from '../../core/agent.ts';
import type { Check, Contract, Draft } from '../../core/contract.ts';
import { simpleCommands } from '../../loop-file/shell.ts';
import { PawlError } from '../../system/errors.ts';
import { lstat, rebased, sha256 } from '../../system/files.ts';
import { quoted } from '../../system/quote.ts';
import { matcher } from '../../workspace/kinds.ts';
import { chainOf, isTooling, scriptsOf } from './scripts.ts';

export const PROGRAM = /(^|\/)((src|lib|app|bin|cmd|dist|build|target)\/|(cli|main|index|app)\.\w+$)/;

/** Completes a draft with the scripts that its commands execute among the files in `tree`, a copy of `root` or itself. */
export function freeze(draft: Draft, tree: string, root = tree): Contract {
  const { scope, dir } = draft;
  if (!lstat(path.join(tree, dir))?.isDirectory()) {
    throw new PawlError(`"dir" is ${dir}, and the project has no such folder.`, "Name it from the project's root.");
  }
  const scriptsIn = (commands: (string | undefined)[]): string[] =>
    commands
      .flatMap((command) => (command ? scriptsOf(command, tree, dir) : []))
      .filter((script) => script && !scope.edit.includes(script));
  const commandOf = (agent?: Agent): string | undefined => {
    if (agent && 'command' in agent) return agent.command;
    if (agent?.agent === 'acp') return agent.acp;
    return agent?.bin && quoted(rebased(agent.bin, root, tree));
  };
  const makers = draft.makers.map((maker) => programOf(commandOf(maker) ?? ''));
  const probes = draft.uses.map((use) => use.probe);
  const others = [draft.verifier, draft.metric?.command, draft.same, draft.setup, ...makers, ...probes];
  const councilScripts = scriptsIn(draft.council.map(commandOf));
  const runs = [...draft.checks, ...draft.actions].map(({ run }) => run);
  const visible = [
    ...scriptsIn([...runs, ...others, commandOf(draft.checker), draft.notify, Object(draft.discover).run]),
    ...councilScripts,
  ];
  const unseen = scriptsIn(draft.holdouts.map((holdout) => holdout.run)).filter((script) => !visible.includes(script));
  // A holdout may well execute the program under test, which the maker has to see.
  const hidden = [...scope.hidden, ...unseen.filter((script) => !PROGRAM.test(script) || isTooling(script))];
  const isHidden = matcher(hidden);
  const frozen = [...new Set([...scope.frozen, ...visible, ...unseen])].filter((file) => !isHidden(file));
  // The brief lists what is protected, and what is hidden needs no protection.
  const protect = scope.protect.filter((glob) => !isHidden(glob));

  const chained = (check: Check): Check => ({ ...check, chain: chainOf(check.run, tree, dir) });
  const [checks, holdouts] = [draft.checks.map(chained), draft.holdouts.map(chained)];
  return { ...draft, checks, holdouts, councilScripts, scope: { ...scope, protect, frozen, hidden } };
}

/** What a maker's command runs after its own program is the maker's business. */
function programOf(command: string): string | undefined {
  const words = simpleCommands(command).find(([word]) => word !== '(');
  return words?.slice(0, 3).map(quoted).join(' ');
}

/** A contract as the journal holds it. */
export function hashed(contract: Contract): { contract: Contract; contractHash: string } {
  return { contract, contractHash: sha256(JSON.stringify(contract)) };
}
