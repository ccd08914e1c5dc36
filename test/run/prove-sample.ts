// A green project whose `first` is wrong for an empty text, and a loop that needs a proof of the fix.
import { project } from '../support/project.ts';
import { library, RIGHT, SAMPLE, SUITE, save, say, spec, turns } from '../support/sample.ts';

export const GREEN = { ...SAMPLE, 'src/text.js': RIGHT };
export const OLD_TESTS = SAMPLE['test/text.test.js'];
export const MEND = save({ 'src/text.js': library({ first: "text[0] ?? ''" }) });
export const PROOF = save({ 'test/empty.test.js': spec('takes nothing', "first('')", '') });
export const AMEND = say({ amend: 'The goal changes it' });
export const CHECKER = { command: say({ verdict: 'pass' }) };
export const PROVE = { goal: 'Handle an empty text', guards: SUITE.checks, prove: true, checker: CHECKER };

/** Runs a loop for as many attempts as its maker has turns. */
export async function tried(loop, scripts, files = GREEN, options = {}) {
  const user = project(files, options);
  const maker = turns(...scripts);
  const full = typeof loop === 'function' ? loop(user) : loop;
  const run = await user.run({ ...full, maker, budget: { attempts: scripts.length, stall: 10 } });
  const brief = async (n) => (await user.pawl('show', String(n), '--brief')).stdout;
  return { user, run, brief };
}
