import path from 'node:path';
import type { Check } from '../../core/contract.ts';
import type { Result } from '../../core/results.ts';
import type { State } from '../../core/state.ts';
import { some } from '../../core/words.ts';
import { buildCandidates, testCandidates } from '../../loop-file/candidates.ts';
import { manifestIn } from '../../loop-file/detect.ts';
import { again, againWith, fromHere } from '../../system/command-line.ts';

// The ways on from a start that is refused, where Pawl cannot know the command.

const WATCH_FLAG = / --watch(All)?(?= |$)/;

/** For products that no build which Pawl knows has made. */
export function waysToBuild(products: string[], { project, contract }: State): string[] {
  const { dir, setup } = contract;
  const builds = buildCandidates(path.join(project, dir), project, products).map((build) => {
    const whole = setup ? `(${setup}) && ${build}` : build;
    return (setup && againWith([whole], [setup])) || again(['--setup', whole]);
  });
  return [
    `Pawl knows no build that makes ${some(products)}. ${builds.length > 0 ? 'If one of these does, it will run for each attempt:' : 'Name yours with --setup.'}`,
    ...builds,
    'Only if none of your source goes into it, give copies yours:',
    again(products.flatMap((file) => ['--carry', fromHere(file)])),
  ];
}

/** For a check that was cut short on the baseline. */
export function waysToEnd(check: Check | undefined, { cut }: Result, state: State): string[] {
  const others = check ? [...withoutWatching(check, state), ...otherTests(check, state)] : [];
  const instead = [...new Set(others)].flatMap((run) => withCommand(run, check as Check, state));
  const ending = instead.length > 0 ? ['If it waits for changes or for input, one of these may end:', ...instead] : [];
  if (cut === 'time') {
    return [
      ...ending,
      'If it is only slow:',
      again(['--check-time', '6h']),
      'If the hang is the bug to mend:',
      again(['--check-time', '2m']),
    ];
  }
  const quiet = check ? withCommand(`(${check.run}) > /dev/null 2>&1`, check, state, ['--check-time', '10m']) : [];
  return [...ending, 'If it only prints too much, or that is the bug to mend, go by its exit code:', ...quiet];
}

/** For a check that has nothing to run. */
export function waysToRun(check: Check | undefined, state: State): string[] {
  const instead = check ? otherTests(check, state).flatMap((run) => withCommand(run, check, state)) : [];
  return instead.length > 0 ? ['Or take a command that the project names:', ...instead] : [];
}

function otherTests({ run }: Check, { project, contract }: State): string[] {
  const plain = (command: string): string => command.replace(' run ', ' ');
  return testCandidates(path.join(project, contract.dir), project).filter((other) => plain(other) !== plain(run));
}

/** The flag may be in the command, or in the script that it calls. */
function withoutWatching({ run }: Check, { project, contract }: State): string[] {
  if (WATCH_FLAG.test(run)) return [run.replace(WATCH_FLAG, '')];
  const name = run.match(/^(?:npm|pnpm|yarn|bun)(?: run)? ([\w:-]+)$/)?.[1] ?? '';
  const script = manifestIn(path.join(project, contract.dir)).scripts?.[name] ?? '';
  return WATCH_FLAG.test(script) ? [`PATH="$PWD/node_modules/.bin:$PATH"; ${script.replace(WATCH_FLAG, '')}`] : [];
}

/** The user's command line, with `run` in place of a check's command. */
function withCommand(run: string, check: Check, { contract }: State, flags: string[] = []): string[] {
  // A check that is named and passes would leave a sentence nothing to do.
  if (check.found) return [again(['--check', run, ...(contract.guessed ? ['--prove'] : []), ...flags])];
  return [againWith([run], [check.run], flags) ?? `In the loop file, make "${check.name}" run: ${run}`];
}
