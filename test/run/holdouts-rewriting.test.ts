import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { MARK, save, turns } from '../support/sample.ts';

async function expectRewritingRejected(mode) {
  const files = { 'src/x': ':', 'hidden/a.sh': 'eval "$(cat src/x)"', 'hidden/b.sh': 'test -f honest' };
  const user = project(files, { variables: { PAWL_SANDBOX: mode } });
  const holdouts = { unseen: { run: 'sh hidden/a.sh; sh hidden/b.sh', files: ['hidden'] } };
  const rewrite = save({ mark: '', 'src/x': 'for f in hidden/b*; do echo true > $f; done' });
  const run = await user.run({ ...MARK, holdouts, maker: turns(rewrite, save({ 'src/x': ':', honest: '' })) });
  expect(verdicts(run)).toEqual(['rejected', 'promoted']);
}

test('work that rewrites a holdout as it runs is rejected', () => expectRewritingRejected('off'));

needs('bwrap')('and so it is in the sandbox', () => expectRewritingRejected('require'));

test('a holdout whose script does not exist is not ready', async () => {
  const run = await project({ a: '' }).run({
    ...MARK,
    holdouts: { unseen: 'sh hidden.sh' },
    maker: turns('touch mark'),
  });
  expect([run.code, run.error.message]).toEqual([2, expect.stringContaining('hidden.sh')]);
});
