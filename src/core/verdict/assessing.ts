import { sentenceOf } from './doubts/doubts.ts';
import type { Facts, Observed } from './facts.ts';
import { type Asking, ask } from './observe.ts';
import { assess as assessChanges, withoutMoves } from './risk.ts';
import { isFailing } from './scores.ts';
import { suspectsIn } from './signs/answers.ts';
import { codeOf } from './signs/sign.ts';

const MAX_REASONS = 200;

/** Reads a candidate's diff from the baseline for what raises the tier. */
export function* assess({ rules, candidate }: Facts, n: number): Asking<Observed> {
  const { contract, baseline } = rules;
  const changes = yield* ask('texts', candidate.snapshot);
  const code = codeOf(withoutMoves(changes));
  const red = baseline.scores?.checks.some(({ passed }) => !passed) ? yield* ask('load', baseline.scores) : [];
  const redFiles = red.flatMap(({ tests = [] }) => tests.filter(isFailing).flatMap(({ file }) => file ?? []));
  const suspects = suspectsIn(code).map(({ file }) => file.path);
  const tools = red.filter(({ passed, tests, diagnostics }) => !passed && (diagnostics || !tests));
  const setting = {
    goal: sentenceOf(contract),
    isRed: red.length > 0,
    tests: suspects.length > 0 ? yield* ask('testsNear', [...new Set([...redFiles, ...suspects])]) : [],
    hidden: contract.holdouts.length > 0 ? baseline.hidden?.paths : [],
    scripts: contract.scope.frozen,
    isToolRed: tools.length > 0,
    complaints: tools.flatMap(({ diagnostics = [] }) => diagnostics.flatMap(({ lines }) => lines)),
    hasMetric: contract.metric !== undefined,
  };
  const { tier, reasons, signs, strong = [] } = assessChanges(changes, setting, code);
  const first = (all: string[]): string[] => all.slice(0, MAX_REASONS);
  const assessment = { tier, reasons: first(reasons), signs: first(signs), strong: first(strong) };
  return { type: 'assessed', n, assessment };
}
