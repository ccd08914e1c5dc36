import { expect } from 'vitest';
import { claim, FILES, PORT, RETRIES, verdictsOf } from '../run/audit/sample.ts';
import { long } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { library, quoted, SAMPLE, say, spec } from '../support/sample.ts';

// Probes are confined wherever this machine can do that.
const variables = { PAWL_SANDBOX: 'auto' };

/** Builds a template, which must lint clean, and runs it. */
async function audit(p, name, maker, ...blanks) {
  const made = await p.json('new', '--template', name, ...blanks.flatMap((pair) => ['--set', pair]));
  expect(made.error ?? made).toMatchObject({ code: 0 });
  expect(await p.json('lint', name)).toMatchObject({ code: 0, findings: [] });
  const run = await p.json('run', name, '--agent-command', maker, '--yes');
  expect(run, JSON.stringify(run)).toMatchObject({ outcome: 'success' });
  return run;
}

long()('doc-claims gives each claim a verdict, and the commands of its skill notice a flip', async () => {
  const p = project(FILES, { variables });
  const { stdout } = await p.pawl('new', '--template', 'doc-claims', '--dry-run');
  expect(stdout).toMatch(/refuted: fails[\s\S]*its own FAIL/);
  expect(stdout).not.toMatch(/No FAIL was seen|verify.mjs|\/goal/);
  const run = await audit(p, 'doc-claims', say({ claims: [PORT, RETRIES] }));
  expect([verdictsOf(run), run.spend.attempts]).toEqual([['confirmed', 'refuted'], 5]);
  expect(p.read('loops/doc-claims/STATE.md')).toContain('1 confirmed, 1 refuted');

  const page = p.read('.claude/skills/doc-claims/SKILL.md');
  const [start, read, recheck, ...more] = Array.from(page.matchAll(/`pawl ([^`]+)`/g), ([, words]) => words.split(' '));
  expect([start, more]).toEqual([['start', 'doc-claims'], []]);
  expect((await p.pawl(...read)).stdout).toContain('It retries 5 times');
  p.write({ 'config.ini': 'port=80\n' });
  expect(await p.json(...recheck)).toMatchObject({ code: 3, claims: [{ flipped: true }, { flipped: false }] });
});

long()('defect-hunt calls only a reproduction a defect, and not a crash or a suspicion', async () => {
  const probe = (call, expected) =>
    `node -e ${quoted(`const got = require('./src/text.js').${call}; if (got !== '${expected}') console.log('DEFECT', got)`)}`;
  const fail = { matches: '^DEFECT' };
  const claims = [
    claim('shout gives capitals', probe("shout('a')", 'A'), fail),
    claim('first gives a letter', probe("first('ab')", 'a'), fail),
    claim('trim trims', probe("trmi(' a')", 'a')),
    claim('It is safe in threads'),
  ];
  const run = await audit(project(SAMPLE, { variables }), 'defect-hunt', say({ claims }));
  expect(verdictsOf(run)).toEqual(['defect', 'not-reproduced', 'cannot-establish', 'hypothesis']);
  expect(run.claims[0].weak).toBe(false);
});

long()('undo-change tells the tested hunks from the others, for a maker that only follows its brief', async () => {
  const p = project(
    {
      'src/old.js': library({ shout: 'text', trim: 'text' }),
      'test/text.test.js': spec('shouts', "shout('a')", 'A'),
      'maker.mjs': `import { execSync } from 'node:child_process';
        import fs from 'node:fs';
        const [list, probe] = fs.readFileSync(0, 'utf8').match(/(?<=\`)\\S*undo.mjs[^\`]+/g);
        const claims = [...String(execSync(list)).matchAll(/^(\\d+) (.*:\\d+) src/gm)].map(([, n, where]) =>
          ({ text: 'A test fails without hunk ' + n, where, probe: { run: probe + ' ' + n } }));
        console.log(JSON.stringify({ claims }));`,
    },
    { variables },
  );
  p.sh('git mv src/old.js src/text.js');
  p.write({ 'src/text.js': library() });
  p.sh(`git diff -U1 -M10 HEAD > "it's.patch"`);
  const run = await audit(p, 'undo-change', 'node maker.mjs', "patch=it's.patch", 'tests=node test/text.test.js');
  expect(run.claims).toMatchObject([
    { verdict: 'tested', weak: false, pinned: true },
    { verdict: 'untested', weak: false, pinned: true },
  ]);

  // Tests that are red anyway, a hunk that is none and a stale patch show nothing.
  const exitOf = (words) => Number(p.sh(`.claude/skills/undo-change/undo.mjs *.patch ${words} >&2; echo $?`));
  expect([exitOf('false 1'), exitOf('true 3'), exitOf('true 1 2')]).toEqual([2, 2, 1]);
  p.write({ 'src/text.js': '' });
  expect(exitOf('true 1')).toBe(2);
});
