import path from 'node:path';
import type { Check, Contract } from '../../core/contract.ts';
import { lastWithRed } from '../../core/list/fold.ts';
import { ownWords, type Task } from '../../core/list/item.ts';
import { type Debt, foundAmong, isLastReview, type PlanSoFar } from '../../core/list/plan.ts';
import { amendmentsOf } from '../../core/loop/lineage.ts';
import { named } from '../../core/results.ts';
import type { ListItem, State } from '../../core/state.ts';
import { higher } from '../../core/verdict/risk.ts';
import { asGuard } from '../../core/verdict/sentence.ts';
import { clip, some } from '../../core/words.ts';
import { checksOf } from '../../loop-file/checks.ts';
import { findTests } from '../../loop-file/found.ts';
import { Evidence } from '../../storage/evidence.ts';
import { readRun } from '../../storage/runs.ts';
import { isManifest } from '../../workspace/kinds.ts';
import { withFiles } from '../../workspace/lend.ts';
import type { Context } from '../context.ts';
import { shorten } from '../prompts/fit.ts';
import { MAX_PLAN_SHOWN } from '../prompts/plan.ts';
import { freeze } from '../start/freeze.ts';
import { planText } from './plan.ts';

const MAX_LESSONS = 40;
const MAX_ACCOUNTED = 200;
/** Every task's run stores its part of the plan, and a brief has no room for more. */
const PLAN_BYTES_FOR_TASK = 24_000;

type TaskItem = ListItem & { task: Task };
type Checking = Pick<Contract, 'checks' | 'scope'>;

/** What sets the run of a task apart from its list. `folder` is that run's. */
export async function taskTerms(
  item: TaskItem,
  hasTests: boolean,
  state: State,
  context: Context,
  folder: string,
): Promise<{ contract: Partial<Contract>; plan: PlanSoFar }> {
  const { contract: own, baseline, checker } = state;
  const items = state.list?.items ?? [];
  const isLast = isLastReview(item);
  const owed = debtOf(state, context, folder);
  const { checks, scope } = owed ?? (await checkingNow(item, state, context, folder));
  // The last review holds the plan to its checks, so until then they need only get no worse.
  const mayWait = owed !== undefined || (!hasTests && items.some(isLastReview));
  const roleOf = (check: Check): Check => {
    if (!isLast) return mayWait ? asGuard(check) : check;
    // Tests that the plan itself has brought have no old failures.
    const role = check.found && !baseline.hasTests && hasTests ? 'check' : named(own.checks, check)?.role;
    return { ...check, role: role ?? check.role };
  };
  // Without a checker to judge a task that says "(no test)", that is a reason like a maker's.
  const isExcused = isLast ? own.sentence : item.task.isUntestable && checker;
  const prove = (own.prove && !isExcused) || (isLast && owed !== undefined);
  const judged = prove || isLast ? [] : [`The task is done, whole: ${clip(item.task.text, 600)}`, own.rubric];
  const rubric = judged.join('\n').trim() || own.rubric;
  const learned = [...(baseline.earlier?.lessons ?? []), ...items.flatMap(({ latest }) => latest?.lessons ?? [])];
  const plan = {
    file: fileOf(own),
    ...(await textAround(item, state, context)),
    first: baseline.snapshot,
    isNewProject: !baseline.hasTests,
    lessons: learned.slice(-MAX_LESSONS),
    account: isLast ? accountOf(items) : undefined,
    amendments: isLast ? await amendedBy(items, context) : undefined,
    red: owed?.debt,
  };
  // A checker that nobody named is asked from T2 on.
  const risk = isLast && checker ? higher(own.risk, 'T2') : own.risk;
  return { contract: { goal: goalOf(item, own), prove, rubric, risk, checks: checks.map(roleOf), scope }, plan };
}

function goalOf(item: TaskItem, contract: Contract): string {
  const { text, line, hasParts, headings = [], details } = item.task;
  const file = fileOf(contract);
  if (isLastReview(item)) {
    const whole = `Every task of ${file} has been worked. Taken together, the work must do all that the plan asks, and its tests must pass.`;
    return `${contract.goal}\n\n${whole}`;
  }
  const under = headings.length > 0 ? `, under "${headings.join('" > "')}"` : '';
  const scope = hasParts
    ? 'The boxes under it are other tasks. Do only what they leave out, and change nothing if they cover it.'
    : 'Do only that task.';
  const place = `That is the task at line ${line + 1} of ${file}${under}. The plan's goal: ${contract.goal}`;
  return [text, details, `${place}\n${scope} Pawl ticks its box.`].filter(Boolean).join('\n\n');
}

function fileOf({ discover }: Contract): string {
  return discover && 'tasks' in discover ? discover.tasks : '';
}

async function textAround(
  item: TaskItem,
  { contract }: State,
  context: Context,
): Promise<Pick<PlanSoFar, 'before' | 'after'>> {
  const text = await planText(context.store, item.start ?? '', fileOf(contract));
  const lines = context.scrub(text).split(/\r\n?|\n/);
  if (isLastReview(item)) return { before: shorten(lines.join('\n'), MAX_PLAN_SHOWN), after: '' };
  const part = (from: number, to?: number): string => shorten(lines.slice(from, to).join('\n'), PLAN_BYTES_FOR_TASK);
  return { before: part(0, item.task.line), after: part(item.task.line) };
}

/** What earlier tasks have left red, with the checks by which that was measured. */
function debtOf({ list }: State, { project }: Context, folder: string): (Checking & { debt: Debt }) | undefined {
  const { run, latest } = (list && lastWithRed(list)) ?? {};
  if (!run || !latest?.red?.length) return undefined;
  const { state, folder: from } = readRun(project, run);
  const { plan, scores } = state.baseline;
  const green = plan?.red?.green ?? scores;
  if (!green) return undefined;
  new Evidence(folder).put(new Evidence(from).get(green.evidence));
  const isAmended = plan?.red?.isAmended === true || amendmentsOf(state, state.best.attempt).length > 0;
  const { checks, scope } = state.contract;
  return { checks, scope, debt: { names: latest.red, green, isAmended } };
}

/** A project that had no test command may have got one from an earlier task. */
async function checkingNow(
  { start = '' }: TaskItem,
  state: State,
  { store }: Context,
  folder: string,
): Promise<Checking> {
  const { contract, baseline } = state;
  const isDeclined = contract.file !== undefined && baseline.hasTests;
  if (contract.checks.length > 0 || contract.verifier || isDeclined || start === baseline.snapshot) return contract;
  return withFiles(store, start, folder, (tree) => {
    const tests = findTests(path.join(tree, contract.dir), tree).own;
    if (!tests) return contract;
    const { checks } = checksOf({ goal: contract.goal, guards: { tests }, network: contract.network }, String, true);
    return freeze({ ...contract, checks: checks.map((check) => ({ ...check, found: true })) }, tree, state.project);
  });
}

/** The diff of the whole does not show what one task has changed in the tests of another. */
async function amendedBy(items: ListItem[], { project, store, scrub }: Context): Promise<string> {
  const patches: string[] = [];
  for (const { id, run = '' } of items.filter(({ join }) => join?.gates.length)) {
    const { state } = readRun(project, run);
    const paths = amendmentsOf(state, state.best.attempt).flatMap(({ paths }) =>
      paths.filter((file) => !isManifest(file)),
    );
    if (paths.length > 0)
      patches.push(`Task ${id}:\n${await store.patchOf(state.baseline.snapshot, state.best.snapshot, paths)}`);
  }
  return shorten(scrub(patches.join('\n')), PLAN_BYTES_FOR_TASK);
}

/** The tasks that rest on less than a proof come first, since a long account is cut. */
function accountOf(items: ListItem[]): string[] {
  const needsLook = ({ latest }: ListItem): number =>
    Number(Boolean(latest?.outcome === 'no-op' || latest?.untested || latest?.red?.length || latest?.gates.length));
  const tasks = foundAmong(items).toSorted((a, b) => needsLook(b) - needsLook(a));
  return tasks.slice(0, MAX_ACCOUNTED).map((item) => {
    const { id, latest, join } = item;
    const red = latest?.red?.length ? ` Left failing: ${some(latest.red)}.` : '';
    const how = join?.gates.map(({ summary }) => summary).join('; ') || latest?.reason;
    return `${id}. ${clip(ownWords(item) ?? '', 80)}: ${clip(how ?? '', 400)}${red}`;
  });
}
