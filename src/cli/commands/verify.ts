import path from 'node:path';
import { type Opened, onBundle, openBundle, openRun } from '../../bundles/open.ts';
import type { Finding } from '../../bundles/reprobe.ts';
import { withScratch } from '../../bundles/scratch.ts';
import { commandsOf, findingsOf, uncoveredBy } from '../../bundles/verify.ts';
import { clip } from '../../core/words.ts';
import { sandboxFor } from '../../run/start/confining.ts';
import { findProject, realHome } from '../../storage/home.ts';
import { chooseRun } from '../../storage/runs.ts';
import { PawlError } from '../../system/errors.ts';
import { EXIT } from '../../system/exit.ts';
import type { Choice } from '../../system/sandbox/sandbox.ts';
import { marked } from '../../text/rows.ts';
import { Live } from '../../views/live.ts';
import { headRows } from '../../views/text.ts';
import { interrupts, requireYes } from '../ask.ts';
import { answer, type CommonFlags, progressStream } from '../output.ts';

type Flags = CommonFlags & { setup?: string };

interface Call {
  live: Live;
  signal: AbortSignal;
  flags: Flags;
}

export async function verify(bundle: string | undefined, flags: Flags): Promise<void> {
  if (bundle === undefined ? flags.setup : flags.run) {
    throw new PawlError('--setup is for a bundle, and --run for a run of this project.', 'Leave that flag out.');
  }
  const source = bundle === undefined ? chooseRun(findProject(process.cwd()), flags.run) : path.resolve(bundle);
  const home = realHome();
  const live = new Live(progressStream(flags));
  const signal = interrupts(() => {});
  await withScratch(home, async (dir) => {
    if (typeof source !== 'string') return examine(await openRun(source, dir), true, { live, signal, flags });
    const opened = await openBundle(source, home, dir, flags.setup);
    // A malformed part of a stranger's run shows only when it is used.
    await examine(opened, false, { live, signal, flags }).catch((error: unknown) =>
      Promise.reject(error instanceof TypeError || error instanceof PawlError ? onBundle(error, dir) : error),
    );
  }).finally(() => live.pause());
}

async function examine(opened: Opened, isOwn: boolean, { live, signal, flags }: Call): Promise<void> {
  const { project, state, chain } = opened;
  const choice = await sandboxFor(project, state.contract);
  const outcome = state.end?.outcome ?? null;
  live.print([
    ...headRows(state),
    ['Recorded', state.end ? marked(state.end.outcome, clip(state.end.reason, 600)) : 'It has not ended.'],
  ]);
  // An audit's probes are an agent's commands.
  if (!isOwn || (state.ledger?.sandboxed && !choice.sandbox)) await requireConsent(opened, choice, live, flags);
  signal.throwIfAborted();

  const findings: Finding[] = [];
  for await (const finding of findingsOf(opened, { signal, onActivity: live.onActivity }, choice.sandbox)) {
    signal.throwIfAborted();
    findings.push(finding);
    live.print([[finding.what, marked(finding.holds ? 'ok' : 'differs', finding.text)]]);
  }
  live.pause();
  const verified = findings.every(({ holds }) => holds);
  const uncovered = await uncoveredBy(opened);
  const good =
    findings.length > 1 ? 'What was recorded holds here too.' : 'Only the hashes: nothing in it can be measured again.';
  const told = findings.map(({ what, holds, text }) => ({ name: what, passed: holds, message: text }));
  answer(flags, { run: state.run, outcome, verified, hash: chain.hash, findings: told, uncovered }, [
    verified ? ['Verified', good] : ['Not verified', 'What was recorded does not hold on this machine.'],
    ['Hash', chain.hash],
    ['Not covered', ...uncovered],
  ]);
  if (!verified) process.exitCode = EXIT.attention;
}

async function requireConsent(opened: Opened, choice: Choice, live: Live, flags: Flags): Promise<void> {
  const commands = commandsOf(opened);
  if (commands.length === 0) return;
  if (!choice.sandbox && choice.hint) {
    throw new PawlError(
      `These are not your own commands, and there is no sandbox: ${choice.problem}.`,
      `${choice.hint}\nOr, on a machine that you can throw away: PAWL_SANDBOX=off`,
    );
  }
  const reach = choice.sandbox
    ? `${choice.sandbox.name}. The commands and the code that they run see your toolchains and caches, but not the rest of your home folder, and write only to their copy.`
    : 'None. The commands and the code that they run will have your rights, your files and the network.';
  live.print(
    [
      ['Commands', ...commands],
      ['Sandbox', reach],
    ],
    '\n',
  );
  await requireYes('Run them?', 'run', flags);
}
