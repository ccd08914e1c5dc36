import path from 'node:path';
import { number, type ScoreLabel, withUnit } from '../core/metric.ts';
import type { State } from '../core/state.ts';
import type { CheckScore, Scores } from '../core/verdict/scores.ts';
import { clip, count, some } from '../core/words.ts';
import { testCandidates } from '../loop-file/candidates.ts';
import { again } from '../system/command-line.ts';
import { present } from '../text/rows.ts';
import { carryHint } from '../workspace/hint.ts';
import { flakyNames, refusedLines, rememberedText } from './notes.ts';
import { scoresText } from './text.ts';

const SHOWN_FAILING = 5;
const SHOWN_BENCHMARKS = 12;

/** What the preview says of the files that a run starts from. */
export function baselineLines(state: State, scores: Scores): string[] {
  const { baseline, contract } = state;
  const source = contract.from ?? 'your working tree';
  return present([
    `${count(baseline.files, 'file')} from ${source}: ${scoresText(scores, contract.metric)}.`,
    rememberedText(state),
    ...findingLines(state, scores),
  ]);
}

/** What measuring them has brought to light. A plain, green baseline has none. */
export function findingLines(state: State, scores: Scores): string[] {
  const { baseline, contract, flaky = [] } = state;
  const skipped = scores.checks.reduce((sum, { tests }) => sum + (tests?.skipped ?? 0), 0);
  const isUnrun = baseline.hasTests && contract.sentence && scores.checks.length === 0;
  return present([
    ...benchmarkLines(scores.metric?.label),
    skipped > 0 && `${count(skipped, 'test')} ${skipped === 1 ? 'is' : 'are'} skipped.`,
    ...(isUnrun ? unrunLines(state) : []),
    ...[...scores.checks, ...(baseline.held?.checks ?? [])].flatMap(failingLines),
    ...refusedLines(state),
    flaky.length > 0 && `Flaky: ${some(flakyNames(flaky))}`,
    ...lackingLines(scores),
  ]);
}

function unrunLines({ project, contract }: State): string[] {
  const commands = testCandidates(path.join(project, contract.dir), project);
  const cure = commands.length > 0 ? 'If one of these runs them:' : 'If they have one, add it with --guard.';
  return [
    `The project has test files, but Pawl found no command for them, so none will run. ${cure}`,
    ...commands.map((command) => again(['--guard', command])),
  ];
}

/** What was read in the metric's output. */
function benchmarkLines(label: ScoreLabel | undefined): string[] {
  const { tool, unit, parts = [], unread = [] } = label ?? {};
  const several = parts.length > 1 ? parts : [];
  const more = several.length - SHOWN_BENCHMARKS;
  return present([
    several.length > 0 && `In the first sample, ${tool} reported:`,
    ...several
      .slice(0, SHOWN_BENCHMARKS)
      .map(({ name, value }) => `  ${clip(name, 100)}: ${withUnit(number(value), unit)}`),
    more > 0 && `  and ${more} more`,
    several.length > 0 && 'None of them may get worse or go. To move one alone, name it with --metric-name.',
    unread.length > 0 && `Without a result, and so left out: ${some(unread)}`,
  ]);
}

function failingLines({ name, role, passed, why, tests, lastLines }: CheckScore): string[] {
  if (passed) return [];
  const blind = lastLines ? '. It has nothing to count, so it could get worse unseen' : '';
  const tolerated = role === 'guard' ? `, which is tolerated${blind}` : '';
  const failing = tests?.failing.slice(0, SHOWN_FAILING) ?? [];
  const more = (tests?.failed ?? 0) - failing.length;
  const shown = [...failing, ...(more > 0 ? [`and ${more} more`] : []), ...(lastLines ?? [])];
  return [`${name}: ${why}${tolerated}`, ...shown.map((line) => `  ${clip(line, 160)}`)];
}

function lackingLines({ checks }: Scores): string[] {
  const short = checks.filter(({ lacking }) => lacking);
  const lacking = short[0]?.lacking;
  if (!lacking) return [];
  const effect = short.some(({ passed }) => !passed) ? 'it is red' : 'tests are skipped';
  return [`Copies lack these ignored paths, which may be why ${effect}: ${some(lacking, 8)}.`, ...carryHint(lacking)];
}
