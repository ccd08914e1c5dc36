import path from 'node:path';
import type { Contract } from '../../core/contract.ts';
import type { Event } from '../../core/events.ts';
import { settled } from '../../core/metric.ts';
import type { LoopState } from '../../core/state.ts';
import { asGuard } from '../../core/verdict/sentence.ts';
import { again, againWith, fromHere } from '../../system/command-line.ts';
import { PawlError } from '../../system/errors.ts';
import { hasRoomForTest, isTestCode, namesOnlyTests } from '../../workspace/kinds.ts';
import type { Context } from '../context.ts';
import { noChecker } from '../environment.ts';
import { hashed } from './freeze.ts';

/** Only before the first attempt may the contract still change, and only by what the baseline or the user shows. */
export function reframed(contract: Contract): Extract<Event, { type: 'reframed' }> {
  return { type: 'reframed', ...hashed(contract) };
}

/** The contract, once the baseline is known. A metric takes its unit and direction from what was printed. */
export function afterBaseline(state: LoopState, context: Context): Event {
  const { contract, baseline } = state;
  const metric = contract.metric && settled(contract.metric, baseline.scores?.metric?.label);
  if (metric === contract.metric) return towardsProof(state, context);
  return { ...reframed({ ...contract, metric }), scores: baseline.scores };
}

/** A guessed check is not the goal: the project's tests become a guard, and the goal needs a proof. */
export function towardsProof(state: LoopState, { evidence }: Context): Event {
  const { baseline } = state;
  const contract = proving(state);
  const results = evidence.results(baseline.scores).map(asGuard);
  const event = reframed({ ...contract, checks: contract.checks.map(asGuard) });
  return { ...event, scores: evidence.putResults(results, undefined, []) };
}

/** The one-liner's contract with `prove` on. */
export function proving({ contract, checker }: LoopState): Contract {
  requireProvable(contract);
  if (!checker && !contract.sentence) throw noChecker('no test shows its goal yet, and a new test must prove it');
  return { ...contract, guessed: false, prove: true };
}

/** Refuses a run that no maker could win. `files` are the baseline's. */
export function requireProvable({ scope, sentence }: Contract, files?: string[]): void {
  if (sentence || scope.release.length > 0) return;
  if (namesOnlyTests(scope.edit)) {
    const plain = againWith([], ['--prove']);
    throw new PawlError(
      'This goal needs a test that fails until the code is changed, but only tests may be edited.',
      `If more tests are the goal, name what measures them with --metric, or leave out prove${plain ? `:\n${plain}` : '.'}`,
    );
  }
  if (!files || hasRoomForTest(scope, files)) return;
  const folder = path.dirname(files.find(isTestCode) ?? 'test/x');
  throw new PawlError(
    'This goal needs a new test as its proof, but the scope lets no test be written.',
    `Let the tests be edited, under scope.edit and scope.protect, or with:\n${again(['--edit', fromHere(folder)])}`,
  );
}
