import path from 'node:path';
import type { Limits } from '../../checks/command.ts';
import { Outputs } from '../../checks/same.ts';
import { checkTimeout } from '../../core/budget.ts';
import type { Comparison } from '../../core/comparison.ts';
import type { Snapshot } from '../../core/events.ts';
import type { State } from '../../core/state.ts';
import type { CopyName } from '../../core/verdict/observe.ts';
import { emptyFolder } from '../../system/files.ts';
import type { Site } from '../../system/site.ts';
import type { Context } from '../context.ts';
import { measureCheck } from './check.ts';

/** Both sides run in one copy, so no path in the output can differ. */
const COPY = 'confirm';

/** Runs the loop's `same` on two snapshots, each in a copy that `prepare` has made clean. */
export async function compareOutputs(
  [before, after]: [Snapshot, Snapshot],
  seed: string,
  state: State,
  context: Context,
  prepare: (copy: CopyName, snapshot: Snapshot) => Promise<void>,
): Promise<Comparison> {
  const { contract } = state;
  const { copies, hooks, slot } = context;
  const command = contract.same ?? '';
  const limits: Limits = { timeoutMs: checkTimeout(state), signal: hooks.signal, env: { PAWL_SEED: seed } };
  const siteOf = async (snapshot: Snapshot): Promise<Site> => {
    await prepare(COPY, snapshot);
    const build = contract.checks.find(({ isBuild }) => isBuild);
    if (build) await measureCheck(COPY, build, state, context);
    hooks.onActivity('comparing what "same" prints');
    const site = copies.site(COPY, contract);
    emptyFolder(site.scratch);
    return site;
  };

  const first = await siteOf(before);
  const outputs = new Outputs(path.join(slot.dir, 'same.out'));
  try {
    const unfit = await outputs.record(command, first, limits);
    if (unfit) return context.scrub({ seed, lines: 0, fault: { side: 'before', ...unfit } });
    const second = await siteOf(after);
    const fault = await outputs.replay(command, second, limits);
    return context.scrub({ seed, ...outputs.result(second), fault: fault && { side: 'after', ...fault } });
  } finally {
    outputs.close();
  }
}
