import { type Answers, commandLine, nameOf } from '../../builder/answers.ts';
import { install, requireFree, staged } from '../../builder/folder.ts';
import { interview } from '../../builder/interview.ts';
import { budgetText, filesOf, statePage, useLines } from '../../builder/pages.ts';
import { type Plan, planOf } from '../../builder/plan.ts';
import { templatesFor } from '../../builder/templates.ts';
import { carrying, type Trial, trialRun } from '../../builder/trial.ts';
import { hostWarnings } from '../../builder/triggers.ts';
import { clip } from '../../core/words.ts';
import type { Loop } from '../../loop-file/loop.ts';
import { findProject, type Project } from '../../storage/home.ts';
import { PawlError } from '../../system/errors.ts';
import { orNothing, userGit } from '../../system/git.ts';
import { printable } from '../../text/terminal.ts';
import type { Row } from '../../views/text.ts';
import { ask, asker, declined, willAsk } from '../ask.ts';
import { watched } from '../follow.ts';
import { answer, type CommonFlags } from '../output.ts';

interface Modes extends CommonFlags {
  list?: boolean;
  dryRun?: boolean;
}

export async function create(name: string | undefined, all: Answers & Modes): Promise<void> {
  const { list, dryRun, json, yes, ...given } = all;
  const flags = { dryRun, json, yes };
  const project = findProject(process.cwd());
  if (list) return listTemplates(project, flags);
  if (name !== undefined) requireFree(nameOf(name), project.root);
  if (!willAsk(flags)) return build({ ...given, name }, project, flags);

  const answers = await interview({ ...given, name }, await asker(flags), project.root);
  await build(answers, project, flags).catch((error: unknown) => {
    if (!(error instanceof PawlError)) throw error;
    throw new PawlError(
      error.message,
      `${error.hint}\nYour answers, to mend and repeat:\n${commandLine(answers)} --yes`,
    );
  });
}

async function build(answers: Answers, project: Project, flags: Modes): Promise<void> {
  const { root } = project;
  const plan = planOf(answers, root);
  const { name, folder, launch } = plan;
  requireFree(name, root);
  // A baseline lacks what git ignores, and what a ref does not have yet.
  const isAbsent = plan.loop.from ?? (await userGit(['check-ignore', `${folder}/x`], { cwd: root }).catch(orNothing));
  const loop = isAbsent && Object.keys(plan.scripts).length > 0 ? carrying(plan.loop, folder) : plan.loop;

  const check = await watched(project, flags, async (observer, live) => {
    const trial = await trialRun(answers, plan, project, observer);
    live.pause();
    live.print([...planRows(plan, trial), ...trialRows(plan, trial)], '\n');
    const isSure = trial.failed || laterFail(loop) !== undefined;
    const question = isSure ? `Write ${folder}?` : `You have seen no FAIL. Can it happen? Yes writes ${folder}.`;
    if (!flags.dryRun && willAsk(flags) && !(await ask(question, flags, observer.signal, isSure))) throw declined();
    observer.signal.throwIfAborted();
    return trial;
  });

  const files = filesOf({ ...plan, loop });
  if (!flags.dryRun)
    await staged(root, files, (stage) => install(root, stage, folder, statePage(plan, check.baseline)));
  const paths = [...Object.keys(files).map((file) => `${folder}/${file}`), `loops/${name}/STATE.md`];
  const shown = Object.fromEntries(planRows(plan, check).map(([label, ...lines]) => [label.toLowerCase(), lines]));
  const { failed, baseline, output } = check;
  const document = { name, folder, written: !flags.dryRun, files: paths, loop, launch };
  answer(flags, { ...document, plan: shown, check: { failed, baseline, output } }, [
    [flags.dryRun ? 'Would write' : 'Files', ...paths],
    ['Next', ...(flags.dryRun ? ['Repeat this without --dry-run.'] : [`pawl run ${name}`])],
    ['Launch', ['After one good run by hand.', ...hostWarnings(launch)].join(' ')],
  ]);
  // Outside the rows, which would wrap a line that is to be copied.
  if (!flags.json) for (const { where, line } of launch) console.log(printable(`\n${where}:\n  ${line}`));
}

function planRows(plan: Plan, { done }: Trial): Row[] {
  const { deliver, from } = plan.loop;
  return [
    ['Goal', clip(plan.goal, 600)],
    ['Manual', ...(plan.byHand ? [plan.byHand] : [])],
    ['Trigger', plan.trigger.text],
    ['Discovery', plan.find],
    ['Action', plan.action],
    ['Verification', ...done],
    ['State', `loops/${plan.name}/STATE.md`, ...(plan.state ? [plan.state] : [])],
    ['Gates', plan.gates.join(', ')],
    ['Delivery', ...(deliver ? [`${deliver}: each success is pushed unasked, to a new branch off ${from}`] : [])],
    ['Conventions', ...plan.conventions],
    ['Budget', budgetText(plan)],
    ['Reuses', ...useLines(plan)],
    ['Pattern', plan.pattern],
  ];
}

function trialRows({ loop }: Plan, { failed, baseline, output }: Trial): Row[] {
  const green =
    laterFail(loop) ?? 'No FAIL was seen. Break something on purpose and run pawl preview, before you trust this loop.';
  // A check with nothing to count has shown its last lines already.
  const isShown = output.every((line) => baseline.some((one) => one.trim() === line.trim()));
  const shown = isShown ? [] : output.map((line) => `> ${line}`);
  return [failed ? ['FAIL', ...baseline, ...shown] : ['Today', ...baseline, green]];
}

/** Some loops have no FAIL to show before a maker has worked. */
function laterFail({ audit, prove, discover }: Loop): string | undefined {
  if (audit) return 'Each claim will bring its own FAIL, and Pawl runs the probe.';
  return (prove ?? discover?.tasks) ? 'The FAIL will be the new test, which must fail on these files.' : undefined;
}

function listTemplates({ root }: Project, flags: CommonFlags): void {
  const templates = Object.entries(templatesFor(root)).map(([name, { summary, blanks }]) => ({
    name,
    summary,
    blanks: Object.entries(blanks).map(([name, { ask, draft = null }]) => ({ name, ask, draft })),
  }));
  const lines = templates.flatMap(({ name, summary, blanks }) => [
    `${name}: ${summary}`,
    ...blanks.map(({ name, ask, draft }) => `  ${name}: ${ask}${draft ? ` (${draft})` : ''}`),
  ]);
  answer(flags, { templates }, [
    ['Templates', ...lines],
    ['Next', 'pawl new --template NAME --set BLANK=VALUE'],
  ]);
}
