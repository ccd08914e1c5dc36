import path from 'node:path';
import { named } from '../core/results.ts';
import { clip } from '../core/words.ts';
import { draftContract } from '../loop-file/contract.ts';
import type { Loop } from '../loop-file/loop.ts';
import { startRun } from '../run/open.ts';
import type { Observer } from '../run/session.ts';
import { Evidence } from '../storage/evidence.ts';
import type { Project } from '../storage/home.ts';
import { runFolder } from '../storage/runs.ts';
import { PawlError } from '../system/errors.ts';
import { previewOf } from '../views/preview.ts';
import type { Answers } from './answers.ts';
import { staged } from './folder.ts';
import { type Plan, planOf } from './plan.ts';

const SHOWN_LINES = 8;
/** Only the baseline is measured, so no agent is called and none need be installed. */
const NOBODY = { command: 'true' };

/** What the checks say of the project as it is. */
export interface Trial {
  failed: boolean;
  done: string[];
  baseline: string[];
  /** The last lines of the first check that failed. */
  output: string[];
}

/** Measures the project as a run would, in clean copies, before the loop's folder exists. */
export function trialRun(answers: Answers, plan: Plan, project: Project, observer: Observer): Promise<Trial> {
  if (Object.keys(plan.scripts).length === 0) return measure(plan.loop, project, observer);
  return staged(project.root, plan.scripts, async (stage) => {
    const folder = path.relative(project.root, stage);
    const { loop } = planOf(answers, project.root, folder);
    const trial = await measure(carrying(loop, folder), project, observer, folder);
    return JSON.parse(JSON.stringify(trial).replaceAll(folder, plan.folder));
  });
}

/** A copy has a carried folder even where git ignores it. */
export function carrying(loop: Loop, folder: string): Loop {
  return { ...loop, carry: [loop.carry ?? [], folder].flat() };
}

async function measure(written: Loop, project: Project, observer: Observer, scripts?: string): Promise<Trial> {
  const { root } = project;
  const checker = written.audit ? undefined : { ...NOBODY, rubric: Object(written.checker).rubric };
  const loop = written.maker === 'none' ? written : { ...written, maker: NOBODY, checker };
  const draft = draftContract({ loop, flags: {}, cwd: root, root });
  const session = await startRun(project, draft, { ...observer, isPreview: true });
  try {
    const { sample: state, signal } = session;
    const { scores } = state.baseline;
    signal.throwIfAborted();
    if (!scores)
      return { failed: false, done: previewOf(session).done, baseline: ['There is no item today.'], output: [] };
    const results = new Evidence(runFolder(project, state.run)).results(scores);
    const red = results.find(({ role, passed }) => role === 'check' && !passed);
    const isOurs = scripts && red && named(state.contract.checks, red)?.run.includes(scripts);
    if (isOurs && red.exit === 2) {
      const message = `The check "${red.name}" could not look, which is no FAIL: ${clip(red.output, 300)}`;
      throw new PawlError(message, 'Mend that, or fill the blanks of the template otherwise: pawl new --list');
    }
    const { done, baseline, evidence } = previewOf(session);
    if (written.audit) return { failed: false, done: [...evidence, ...done], baseline, output: [] };
    // The baseline's lines name failing tests already.
    const lines = red && !red.tests ? red.output.split('\n').filter((line) => line.trim()) : [];
    const output = lines.slice(-SHOWN_LINES).map((line) => clip(line, 200));
    return { failed: red !== undefined || scores.metric?.met === false, done, baseline, output };
  } finally {
    session.discard();
    session.close();
  }
}
