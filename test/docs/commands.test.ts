// Types the manual's commands, block by block.
import { expect, test } from 'vitest';
import { long } from '../support/needs.ts';
import { CHECKOUT } from '../support/project.ts';
import { blocks, read } from './pages.ts';
import { reader } from './reader.ts';

/** These wait for a person, serve until they are stopped, or reach out. The tests of their own folders run them. */
const ELSEWHERE =
  /^pawl (new\s+#|ui|serve\s+#|worker|schedule|feedback file|(approve|reject) w-|.*claude,codex)|--fleet/;

const RECIPES = 'docs/getting-started.md';
const TO_A_GATE = `pawl run "Rename median" --check "grep middle\\( src/median.js" --guard "npm test" # exits with 3`;

function succeeds({ type }, line) {
  const { status, output, code } = type(line);
  expect(status, `${line}\n${output}`).toBe(code);
  return output;
}

const sessions = Object.entries({ 'README.md': '', [RECIPES]: `cd ${CHECKOUT}` });

test.each(sessions)('the commands of %s print what it shows', (page, first) => {
  const one = reader();
  one.type(first);
  const steps = blocks('console').flatMap((block) => (block.page === page ? block.text.split(/^\$ /m).slice(1) : []));
  expect(steps).not.toEqual([]);
  for (const [line, ...shown] of steps.map((step) => step.split('\n').filter(Boolean))) {
    const output = succeeds(one, line);
    // A label stands on its first line alone, and a machine without a sandbox has more weaknesses and vouches for less.
    for (const part of shown)
      expect(output).toContain(part.replace(/^(Warnings|Not covered) +|: your files are untouched.$/, ''));
  }
});

const typed = blocks('sh')
  .map(({ page, text }) => [page, text.split('\n').filter((line) => line.startsWith('pawl ') && !ELSEWHERE.test(line))])
  .filter(([page, lines]) => lines.some((line) => page === RECIPES || !read(RECIPES).includes(`${line}\n`)));

for (const [page, lines] of typed) {
  long()(`${page}: ${JSON.stringify(lines)}`, () => {
    const isAtGate = lines[0].startsWith('pawl status');
    const isAfterRun = lines[0].startsWith('pawl report');
    const one = reader({ isRed: isAfterRun || /tests? pass/.test(lines.join()) });
    if (isAtGate) succeeds(one, TO_A_GATE);
    if (isAfterRun) succeeds(one, 'pawl run "Make the tests pass"');
    for (const line of lines) succeeds(one, line);
  });
}
