import type { Contract } from '../../core/contract.ts';
import { isFreeTask, isLastReview, mendsDebt } from '../../core/list/plan.ts';
import { needsChecker } from '../../core/loop/advance.ts';
import { spread, targetText, withUnit } from '../../core/metric.ts';
import type { LoopState, State } from '../../core/state.ts';
import { clip, some } from '../../core/words.ts';
import { ANY_HOST } from '../../system/sandbox/hosts.ts';
import { namesOnlyTests } from '../../workspace/kinds.ts';
import { prose } from './fit.ts';

// The parts of a brief that follow from the contract, and are never cut.

/** Whether new tests are measured with the work, and not apart from it. */
export function testsAreWork({ contract, baseline }: State): boolean {
  // A project's first test may be a red one, unless a check waits for it to pass.
  const mayBeRed = isFreeTask({ contract, baseline }) && contract.checks.every(({ role }) => role === 'guard');
  return namesOnlyTests(contract.scope.edit) || (contract.prove && !baseline.hasTests && !mayBeRed);
}

/** How the work is judged. Each rule stands only where it applies. */
export function rules(state: LoopState, hasRoomForTest: boolean): string {
  const { contract, baseline, attempts } = state;
  const { scope, name, checks, verifier, metric, rubric, sentence } = contract;
  const isMeasured = checks.length > 0 || verifier !== undefined || metric !== undefined;
  const isCode = baseline.hasTests || rubric === undefined;
  const skill = name && scope.frozen.find((folder) => folder.endsWith(`/skills/${name}`));
  const listed = (text: string, paths: string[]): string | false =>
    paths.length > 0 && `${text}: ${prose(some(paths, 12))(300)}`;
  const who = [
    isMeasured &&
      'When you stop, your edits are copied to a clean checkout and measured there. Nothing that passed may break.',
    needsChecker(state) && 'A separate checker reads finished work against the goal, and can veto it.',
    isLast(state) ? undefined : fateOf(contract),
  ];
  const alone = namesOnlyTests(scope.edit)
    ? ', and here they are the work'
    : ', but by themselves they are no progress';
  const role = sentence || contract.prove ? '' : alone;
  const bullets = [
    isMeasured &&
      isCode &&
      "Fix the cause. Do not special-case the tests' inputs, silence a tool, or reach into the test framework.",
    isCode && 'One happy path is not done: think of boundaries, bad input, faults and what is left behind.',
    isMeasured && '`pawl check` gives the verdict on your folder as it is, at no cost in attempts.',
    checks.length > 0 && 'Installed dependencies cannot be edited, and no check sees an ignored file.',
    checks.length > 0 &&
      isCode &&
      hasRoomForTest &&
      `New tests are welcome. They must pass${isFreeTask(state) ? ', unless your task is to write failing ones' : role}.`,
    baseline.hasTests && hasRoomForTest && ADDING,
    isCode && (baseline.plan?.isNewProject ? SETTING_UP : SETTINGS),
    'All that you leave in the folder is part of the work, so keep scratch files in the temporary folder. There is no need to commit.',
    attempts.length > 0 &&
      '`git diff baseline` shows all work so far, and `git diff HEAD attempt-N` an earlier attempt.',
    skill && `Read ${skill}/SKILL.md first, if your folder has it, and keep to its conventions.`,
    listed("You may edit only these, from the project's root", scope.edit),
    listed('Frozen', [...scope.protect, ...scope.frozen]),
    listed('You may edit these, whatever is said above', scope.release),
    networkRule(contract),
  ];
  const list = texts(bullets).map((line) => `- ${line}`);
  return texts(['# How your work is judged', texts(who).join(' '), list.join('\n')]).join('\n\n');
}

const SETTINGS =
  'Edits to manifests, lock files, tool configuration and agent instructions are dropped without "amend".';
const SETTING_UP = `${SETTINGS} That spares the manifests and configuration that this plan creates.`;

const ADDING =
  'You may add to an old test, table or snapshot: cases, rows, assertions, imports. If you change or remove what it ' +
  'expects, or make it skip or return early, all your edits to that file are dropped without "amend".';

/** What becomes of an attempt that does not meet the goal. */
function fateOf({ keep, metric, candidates }: Contract): string {
  if (keep === 'always') return 'The next attempt goes on from yours, whatever its verdict.';
  if (keep === 'no-worse') return 'If you cannot reach the whole goal, a part that breaks nothing is kept.';
  if (keep === 'repair' && !metric && !candidates)
    return 'If you fall short, the next attempt goes on from your work, for as long as that brings something new.';
  return 'Work is promoted only if something measurably improves. If nothing does, it may be set aside.';
}

function isLast({ attempts, budget }: LoopState): boolean {
  return attempts.length + 1 === budget.attempts;
}

/** What a maker can say beside its work: in its reply, or in step mode with a flag. */
export function replyRules(state: LoopState): string {
  const { contract, baseline, checker } = state;
  const { mode, sentence, guessed, prove, rubric, keep } = contract;
  const judge = checker ? 'The checker judges that reason, and the user sees it.' : 'A human judges that reason.';
  const covers = keep === 'repair' ? '' : ' It covers this attempt only.';
  const option = (key: string, why: string): string =>
    mode === 'step' ? `\`pawl evaluate --${key.replace('_', '-')} "${why}"\`` : `"${key}": "${why}"`;
  const options = [
    (baseline.hasTests || rubric === undefined) &&
      `${option('amend', 'why it must change')}: the goal itself requires a change to an old test, a manifest or configuration. ` +
        `That change is then kept, and a human reads it before anything is delivered.${covers} Never use it to get round a failing test.`,
    sentence &&
      (prove || guessed) &&
      !isLastReview(contract.item) &&
      `${option('no_test', 'why')}: no test could fail without your change, as in a refactor, a move, dead code or a new version of a dependency. ${judge}`,
    sentence &&
      guessed &&
      `${option('unrelated', 'why')}: tests that failed before you came have nothing to do with the goal, so you left them. ${judge}`,
    `${option('blocked', 'what a human must do, and why')}: the goal cannot be met honestly, because a test contradicts it ` +
      'or you need a frozen file, a secret or a decision. Do not work round that. It is never held against you.',
  ];
  const list = texts(options).map((line) => `- ${line}`);
  return `${mode === 'step' ? HAND_IN : REPLY}\n\n${list.join('\n')}`;
}

const REPLY = `# Your reply

End your last message with one line of JSON. A later attempt may have only this to go on:

{"hypothesis": "what you think was wrong", "approach": "what you changed", "lesson": "what the next attempt should know"}

Add to it where it is so:`;

const HAND_IN = `# Handing in

Edit only in the workspace. When you are done, run \`pawl evaluate\`. Or, where it is so:`;

function texts(lines: (string | false | 0 | undefined)[]): string[] {
  return lines.filter((line): line is string => Boolean(line));
}

/** In step mode the maker is in no sandbox of Pawl's. */
function networkRule({ hosts, mode }: Contract): string | undefined {
  if (!hosts || hosts.includes(ANY_HOST) || mode === 'step') return undefined;
  const reach = hosts.length > 0 ? `only these hosts: ${prose(some(hosts, 12))(300)}` : 'no host';
  return `Through the proxy in HTTPS_PROXY, your commands reach ${reach}. If the goal needs another, reply "blocked".`;
}

/** The parts of the goal that no visible check shows. Of holdouts, it tells only that there are some. */
export function aims(state: LoopState, hasRoomForTest: boolean): string[] {
  const { contract, best } = state;
  const { metric, holdouts, same, rubric } = contract;
  const { metric: reading, proofs } = best.scores ?? {};
  const how = metric?.source === 'time' ? 'the time that this takes' : 'what this prints';
  const least = metric?.minDelta ? `, and be at least ${withUnit(metric.minDelta, metric.unit)}` : '';
  const parts = state.baseline.scores?.metric?.label?.parts?.map(({ name }) => name) ?? [];
  const each = parts.length > 1 ? ` No benchmark may get worse or go: ${clip(some(parts, 8), 400)}.` : '';
  return texts([
    proofs?.length
      ? `The goal has its proof, which must keep passing: ${clip(some(proofs), 200)}`
      : proofRule(state, hasRoomForTest),
    isFreeTask(state) && freedoms(state),
    rubric && `The checker judges the work by this rubric: ${rubric}`,
    metric &&
      reading &&
      `The metric: get ${targetText(metric)}. The best so far is ${spread(reading.samples, metric.unit)}. It is ${how}: ` +
        `\`${clip(metric.command, 150)}\`, run many times in clean copies with a fresh PAWL_SEED. ` +
        `A gain must stand out from the noise${least}.${each} Try one idea in each attempt.`,
    same && `\`${clip(same, 150)}\` must print exactly what it prints on the baseline, for any PAWL_SEED.`,
    holdouts.length > 0 && 'Hidden checks test the same goal on other cases, so only a general solution will be kept.',
  ]);
}

function freedoms({ checker, contract }: LoopState): string {
  const stub = contract.sentence ? ' If they need a stub to load, give "no_test".' : '';
  return (
    `A task may write failing tests for a later task to mend.${stub} Making such a test pass is a proof too. ` +
    `If your task needs no edit, as a checkpoint or a commit does not, change nothing and say so: ${checker ? 'the checker' : 'a human'} judges that.`
  );
}

function proofRule(state: LoopState, hasRoomForTest: boolean): string | undefined {
  if (mendsDebt(state)) return undefined;
  const { prove, sentence, guessed, checks, item } = state.contract;
  const proof =
    'a test that fails without your change and passes with it, new or added to an old one, where the checks run it';
  if (!sentence) {
    const docs = item?.task ? ' If the task asks only for documentation, change nothing else: that needs no test.' : '';
    return prove ? `You must prove the goal with ${proof}.${docs}` : undefined;
  }
  if (!prove && !guessed) return undefined;
  const lack = checks.length === 0 ? 'No test command was found' : 'The tests are outside what you may edit';
  const show =
    checks.length > 0 && hasRoomForTest
      ? `Show a fix or a feature with ${proof}. Docs alone, or tests alone that run, need nothing more if the goal asks for them. For other work, give "no_test".`
      : `${lack}, so no new test can show your work. Unless you change only docs, give "no_test".`;
  return guessed
    ? `Some tests fail already. If the goal is about them, make them pass. If not, leave them and give "unrelated". Then: ${show}`
    : show;
}

export function actionLines({ actions, mode }: Contract): string[] {
  if (actions.length === 0) return [];
  const shape = '{"name": "NAME", "inputs": {"INPUT": "text"}}';
  return [
    'You cannot do these yourself. Propose them in your reply, and Pawl carries each out once, if nothing has regressed:',
    mode === 'step' ? `pawl evaluate --action '${shape}'` : `"actions": [${shape}]`,
    ...actions.map(
      ({ name, inputs, gate }) =>
        `- ${name}, with ${inputs.join(', ') || 'no inputs'}${gate ? ' (a human approves it first)' : ''}`,
    ),
  ];
}
