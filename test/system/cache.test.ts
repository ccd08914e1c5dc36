import { expect, test } from 'vitest';
import { readAssignments, writeAssignments } from '../../src/storage/assignments.ts';
import { project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';

test('a cache that is cut short, altered or of another shape counts as absent', () => {
  const user = project({ notes: '' });
  const assignments = [{ worker: null, run: 'run', step: 'measuring' }];
  writeAssignments(user.dir, assignments);
  expect(readAssignments(user.dir)).toEqual(assignments);
  const whole = user.read('duties.json');
  for (const damaged of ['', 'null', '{}', whole.slice(0, 20), whole.replace('step', 'stop')]) {
    user.write({ 'duties.json': damaged });
    expect(readAssignments(user.dir)).toEqual([]);
  }
});

test('setup runs again when its record is damaged', async () => {
  const user = project({ '.gitignore': 'made\n' });
  const loop = { ...MARK, setup: 'touch made', maker: { command: 'test -f made && touch mark' } };
  await user.run(loop);
  user.sh('for file in "$PAWL_HOME"/projects/*/slots/*/setup.json; do test -f "$file" && echo { > "$file"; done');
  expect((await user.run(loop)).outcome).toBe('success');
});
