import { NoResult } from '../checks/command.ts';
import type { Check } from '../core/contract.ts';
import { asLoop, type State } from '../core/state.ts';
import { againstRun } from '../core/verdict/recheck.ts';
import { isJudged } from '../core/verdict/risk.ts';
import { noWorse, type Reproduced, verifyChecks, verifyHoldouts, verifyMetric } from '../core/verdict/verify.ts';
import { clip, count, some } from '../core/words.ts';
import { Context, type Hooks } from '../run/context.ts';
import { SetupError } from '../run/observe/dependencies.ts';
import { observe } from '../run/observe/observer.ts';
import { PawlError } from '../system/errors.ts';
import type { Sandbox } from '../system/sandbox/confinement.ts';
import { scoresText } from '../views/text.ts';
import { storeOf } from '../workspace/area.ts';
import { EditFilter } from '../workspace/candidate.ts';
import { IgnoreRules } from '../workspace/ignore.ts';
import type { Opened } from './open.ts';
import { type Finding, replayable, reprobe } from './reprobe.ts';

/** Every command that `verify` may run, whole, since a human decides on them. */
export function commandsOf({ state, items }: Opened): string[] {
  const lines = (state.list ? items : [state]).flatMap((part) => {
    const { setup, checks, holdouts, verifier, metric, same, network } = part.contract;
    const line = (label: string, command: string, isOnline = network): string =>
      `${label}${isOnline ? ', with the network' : ''}: ${command.replaceAll('\n', ' ↵ ')}`;
    const commandsOf = ({ run, packages = [] }: Check): string[] => [
      run,
      ...packages.flatMap(({ test }) => test ?? []),
    ];
    return [
      ...(setup ? [line('setup', setup, true)] : []),
      ...[...checks, ...holdouts].flatMap((check) =>
        check.live ? [] : commandsOf(check).map((run) => line(check.role, run, check.network)),
      ),
      ...(verifier ? [line('verifier', verifier)] : []),
      ...(metric ? [line('metric', metric.command)] : []),
      ...(same ? [line('same', same)] : []),
      ...replayable(part).map(({ probe }) => line('probe', probe?.run ?? '')),
    ];
  });
  return [...new Set(lines)];
}

export async function* findingsOf(opened: Opened, hooks: Hooks, sandbox: Sandbox | undefined): AsyncIterable<Finding> {
  const { project, state, items, chain } = opened;
  const hashed = `${count(chain.records, 'record')} and ${count(chain.evidence, 'piece')} of evidence match their hashes`;
  yield { what: 'Journal', holds: true, text: hashed };

  for (const part of state.list ? items : [state]) {
    const { contract, baseline } = part;
    if (!baseline.scores) continue;
    const tell = (finding: Finding): Finding =>
      state.list ? { ...finding, text: `item ${clip(contract.item?.id ?? '', 60)}: ${finding.text}` } : finding;
    const offline = { ...part, contract: { ...contract, holdouts: contract.holdouts.filter(({ live }) => !live) } };
    const context = new Context(project, offline, hooks, sandbox);
    try {
      // Dependencies that cannot be installed here are no fault of the work.
      await context.dependencies.suppliesFor(baseline.snapshot);
      for await (const finding of measured(offline, context)) yield tell(finding);
      // The last task has kept the tests of all before it passing.
      const coversMerged = state.list && (!contract.item?.task || part === items.at(-1));
      if (coversMerged && part.best.snapshot !== state.best.snapshot) {
        const merged = noWorse('Joined', againstRun(asLoop(offline), state.best.snapshot));
        yield tell(findingOf(await observe(merged, offline, context)));
      }
    } catch (error) {
      if (error instanceof SetupError)
        throw new PawlError(error.message, 'Give a command that installs the dependencies: --setup CMD');
      if (!(error instanceof NoResult)) throw error;
      yield tell({ what: 'Metric', holds: false, text: error.message });
    } finally {
      context.close();
    }
  }
}

async function* measured(state: State, context: Context): AsyncIterable<Finding> {
  const { contract, ledger } = state;
  const { audit, metric } = contract;
  if (audit && ledger) return yield* reprobe(audit, ledger, state, context);
  if (state.kind !== 'loop') return;
  for (const part of [verifyChecks(state), verifyHoldouts(state), ...(metric ? [verifyMetric(metric, state)] : [])])
    yield* (await observe(part, state, context)).map(findingOf);
}

function findingOf({ what, holds, text, scores }: Reproduced): Finding {
  return { what, holds, text: text ?? (scores ? scoresText(scores) : '') };
}

/** What a verification does not show. */
export async function uncoveredBy({ project, state, items, lacks }: Opened): Promise<string[]> {
  const { contract, baseline, best, ledger } = state;
  const live = [...contract.checks, ...contract.holdouts].flatMap(({ name, live }) => (live ? `"${name}"` : []));
  const editFilter = new EditFilter(storeOf(project, state), baseline.snapshot, new IgnoreRules(), contract.scope);
  const changes = await editFilter.besideWork(baseline.snapshot, best.snapshot);
  const plan = contract.discover && 'tasks' in contract.discover ? contract.discover.tasks : undefined;
  const edited = changes.flatMap(({ path, before }) => (before && path !== plan ? path : []));
  const outside = (ledger?.rows.filter(({ probe }) => probe).length ?? 0) - replayable(state).length;
  const isReviewed = (part: State): boolean => isJudged(part.contract) || part.best.scores?.unrelated !== undefined;
  const notes = [
    ...lacks,
    live.length > 0 && `Live checks were not run: ${some(live)}.`,
    outside > 0 && `${count(outside, 'probe')} of other versions or outside sources: pawl audit recheck runs those.`,
    edited.length > 0 && `Best also changes tests or settings that the baseline had: ${some(edited, 10)}.`,
    [state, ...items].some(isReviewed) && "The checker's verdict is on record, and was not asked for again.",
    'Whether these commands test the goal, and who wrote the work.',
  ];
  return notes.filter((note) => typeof note === 'string');
}
