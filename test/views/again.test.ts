import { expect, test } from 'vitest';
import { CLI, project } from '../support/project.ts';
import { quoted, say } from '../support/sample.ts';

const checker = ['--checker-command', say({ verdict: 'pass' })];
const maker = ['--agent-command', `cat > ~/brief\ntouch tidy; ${say({ no_test: 'It only moves code' })}`];
/** Types a line as it is printed. */
const typed = (p, line) => JSON.parse(p.sh(`pawl() { ${quoted(process.execPath)} ${quoted(CLI)} "$@"; }; ${line}`));

test("the command that a no-op suggests is the user's own, and does the work", async () => {
  const p = project({ 'sub/kept': '' });
  const goal = `Tidy Bob's "$HOME" \\n and \`it\`\n\n${'with care '.repeat(200)}to the end`;
  const { stdout } = await p.start(
    ['run', goal, '--check=test -f kept', ...maker, ...checker, '--json'],
    `${p.dir}/sub`,
  ).ended;
  expect(JSON.parse(stdout)).toMatchObject({
    outcome: 'no-op',
    next: [/^pawl run/, /--prove$/].map((one) => expect.stringMatching(one)),
  });
  const [line] = (await p.json('status')).next;
  expect(typed(p, line)).toMatchObject({ goal, outcome: 'success' });
  expect(p.read('../home/brief')).toContain('test -f kept');
});

test('it keeps a goal file, a loop file and step mode, and a rubric that is met needs none', async () => {
  const p = project({ 'the goal.md': 'Tidy it up', 'loop.yaml': 'goal: Tidy it up\nchecks: { ok: "true" }\n' });
  const next = async (...args) => (await p.json(...args)).next;
  expect((await next('start', 'the goal.md', '--check', 'true'))[0]).toBe(
    "pawl start 'the goal.md' --guard true --json",
  );
  expect(await next('run', '--agent-command', 'true', '--checker-command', 'false', '--attempts', '2')).toEqual([
    'pawl run --agent-command true --checker-command false --attempts 2 --json --prove',
  ]);
  expect(await next('run', 'Tidy it up', '--rubric', 'It is tidy', ...maker, ...checker)).toEqual([]);
});
