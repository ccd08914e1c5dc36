import type { Draft } from '../core/contract.ts';
import { targetText } from '../core/metric.ts';
import { inProse } from '../core/words.ts';
import { present } from '../text/rows.ts';

// What a plan and its pages say of a loop is read from the loop, so that the two cannot differ.

export const DRAFTS = { find: 'Run the check, and take the first failure', action: 'Edit the files of this project' };

/** Each is told to the agent in the loop's skill. */
export const PATTERNS = {
  verifier: 'One change at a time, and a program decides.',
  evaluator: 'A program decides first. Then a separate checker holds the work to the rubric.',
  orchestrator: 'Pawl gives each item to a worker with its own copy and cap, and measures the merged whole.',
  ralph: 'The same prompt each time, going on from the last attempt whatever its verdict.',
};

export function patternText({ audit, mode, keep, rubric, discover }: Draft): string {
  if (audit) return 'audit: An agent proposes claims, round by round, and a probe decides each.';
  if (mode === 'ops') return 'ops: While the check fails, Pawl runs the job and checks again.';
  const fits = {
    orchestrator: (discover?.workers ?? 1) > 1,
    ralph: keep === 'always',
    evaluator: rubric !== undefined,
  };
  const name = (['orchestrator', 'ralph', 'evaluator'] as const).find((each) => fits[each]) ?? 'verifier';
  return `${name}: ${PATTERNS[name]}`;
}

/** `said` is the user's own answer, or a template's. */
export function findText({ discover, metric, prove, checks }: Draft, said?: string): string {
  if (said && said !== DRAFTS.find) return said;
  if (discover)
    return 'tasks' in discover ? `Each open task of ${discover.tasks}, in order` : `Each item of ${discover.run}`;
  if (checks.some(({ role }) => role === 'check')) return DRAFTS.find;
  if (metric) return 'Take the most promising idea that no earlier attempt has tried';
  return prove ? 'Write a test that shows what is missing' : DRAFTS.find;
}

export function actionText({ mode, audit, actions, scope }: Draft, said?: string): string {
  if (mode === 'ops') return `No agent. Pawl runs ${actions.map(({ run }) => run).join(', then ')}`;
  const own = said && said !== DRAFTS.action ? said.replace(/\.$/, '') : undefined;
  if (audit) return own ?? 'Propose claims, each with a probe, and edit no file';
  if (scope.protect.includes('**') && scope.release.length === 0) return present([own, 'No edit is kept']).join('. ');
  return present([
    own,
    scope.edit.length > 0 ? `Edit only ${scope.edit.join(', ')}` : !own && DRAFTS.action,
    scope.protect.length > 0 && `Never edit ${scope.protect.join(', ')}`,
    scope.release.length > 0 && `These may be edited in any case: ${scope.release.join(', ')}`,
  ]).join('. ');
}

/** Holdouts are left out, since the maker reads this. */
export function judgeLines({ checks, verifier, metric, same, prove, rubric, from }: Draft): string[] {
  return present([
    ...checks.map(({ role, run }) => `${role === 'guard' ? 'Must not get worse' : 'Must pass'}: ${run}`),
    verifier && `Verifier: ${verifier}`,
    same && `Same output: ${same}`,
    metric && `Metric: ${targetText(metric)}`,
    prove && 'Proof: a new test that fails without the work',
    rubric && `Rubric: ${rubric}`,
    from && `Starts from: ${from}`,
  ]);
}

/** What Pawl itself keeps for a human's yes, and what it does unasked. */
export function enforcedText({ mode, audit, actions, deliver }: Draft): string {
  if (audit) return 'An audit keeps no edit, so Pawl has nothing to hold back.';
  if (mode === 'ops') return 'This loop has no agent, and Pawl runs its job unasked, with your rights.';
  const named = (gate: boolean): string[] => actions.filter((one) => one.gate === gate).map(({ name }) => name);
  const held = [
    'applying a result',
    'changes to old tests and manifests',
    ...named(true).map((name) => `the action ${name}`),
  ];
  return present([
    `Pawl itself holds back ${inProse(held)}.`,
    named(false).length > 0 && `These actions run unasked: ${named(false).join(', ')}.`,
    deliver && 'One push needs no further yes: Pawl pushes each success to a branch of its own.',
  ]).join(' ');
}
