import { expect } from 'vitest';
import { scriptedModel, TOKENS_PER_STEP } from '../support/model.ts';
import { long, needs } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { BROKEN, FIX, HALF_FIX, MARK, RIGHT, SUITE, save, say, turns } from '../support/sample.ts';
import { isAlive } from '../system/alive.ts';
import { open } from './browser.ts';

const test = long(needs('chromium'));
const after = (p, file) => `until [ -e ${p.top}/${file} ]; do sleep 0.1; done`;

test('a night is finished on the page: go on, read the diff, answer the gate, apply and undo', async () => {
  const p = project();
  const extra = save({ 'src/text.js': `${RIGHT}\n\n\n\nexports.last = (text) => text.at(-1);\n` });
  const amends = `${extra}; echo {} > tsconfig.json; ${say({ amend: 'It needs settings' })}`;
  await p.run({ ...SUITE, maker: turns(HALF_FIX, amends), budget: { attempts: 1 } });
  const { page, sees, press, follow, isSound, faults } = await open(p);
  await sees('It is unfinished, with gains');
  await follow(SUITE.goal);
  await sees('does not pass', 'section:has(h2:text-is("Not done"))');
  await press('Go on, up to 2 attempts');
  await sees('It needs settings');
  await sees('Untested: the tests concerned also pass without this change.', '.diff');
  expect(await page.locator('.diff .good.untested').allTextContents()).toContain(
    '+exports.last = (text) => text.at(-1);\n',
  );
  await isSound();
  await press('Approve');
  await sees('success', '.lead');
  expect(await page.evaluate(() => document.activeElement.id)).toBe('status');

  p.write({ 'src/text.js': 'mine\n' });
  await press('Apply to your files');
  await sees('Nothing was changed: your work conflicts');
  expect(faults.splice(0)).toEqual([expect.stringContaining('400')]);
  p.write({ 'src/text.js': BROKEN });
  await press('Apply to your files');
  await sees('Changed 2 files');
  expect(p.read('src/text.js')).toContain('exports.last');
  await sees(/^applied$/, '.lead');
  await isSound();
  await press('Undo the apply');
  await sees('Put back 2 files');
  expect(p.sh('git status --short')).toBe('');
});

test('the commands that take the nearest attempt are in plain sight', async () => {
  const p = project({ kept: '' });
  await p.run({
    ...MARK,
    guards: { kept: 'test -f kept' },
    maker: turns('touch mark; rm kept'),
    budget: { attempts: 1 },
  });
  const { page, sees, follow } = await open(p);
  await follow(MARK.goal);
  await sees('Attempt 1 can be taken as it is');
  expect(await page.getByText('pawl apply --attempt 1').first().isVisible()).toBe(true);
});

test('the test that caused a refusal comes first and whole, and a red cell and a point lead to it', async () => {
  const old = 'for i in $(seq 30); do echo "not ok $i - old $i"; done';
  const lines = 'echo "  ---"; echo "  message: |"; seq -f "    line %g" 40; echo "  ..."';
  const last = `if [ -f bad ]; then echo "not ok 31 - steady"; ${lines}; else echo "ok 31 - steady"; fi`;
  const p = project({ cost: '0.002\n', 'tap.sh': `echo 1..31; ${old}; ${last}\n` });
  const costs = ['9', '0.0011', '0.0011; touch bad', '0.0012'].map((cost) => `exec > cost; echo ${cost}`);
  const { run } = await p.run({
    goal: 'Make it cheap',
    guards: { tests: { run: 'sh tap.sh', report: 'tap' } },
    metric: { run: 'cat cost', direction: 'lower', target: 0.001 },
    maker: turns(...costs),
    budget: { attempts: 4 },
  });
  expect((await p.pawl('show', '3')).stdout).toMatch(/^Cause +steady: now fails\n[\s\S]*line 40\n[\s\S]*old 1\n/m);
  const { page, sees, follow, isSound } = await open(p);
  await page.getByLabel('Find a run').fill('dear');
  await sees('0 runs found');
  await page.getByLabel('Find a run').fill(run);
  await sees('1 run found');
  await isSound();
  await follow('Make it cheap');
  for (const text of ['baseline 0.002', 'target 0.001', '↑ 9', 'no score', 'attempt'])
    await sees(text, 'svg > :not(a), .mark');
  const height = async (name) => (await page.getByRole('link', { name }).locator('circle').boundingBox()).y;
  expect((await height(/^Attempt 2, promoted/)) - (await height(/^The baseline: /))).toBeGreaterThan(100);
  await page.getByLabel('Find a test').focus();
  await sees('1 of 31 tests changed');
  await isSound();

  await page.setViewportSize({ width: 1200, height: 600 });
  await page.getByRole('button', { name: 'Next', exact: true }).click();
  await page.locator('tr', { hasText: 'old 30' }).getByRole('link').first().click();
  await sees('old 30', '.failure');
  await page.goBack();
  await sees('26–31 of 31');
  await expect.poll(() => page.evaluate(() => scrollY), { timeout: 10_000 }).toBeGreaterThan(500);
  await follow(/^Attempt 3, regressed/);
  await sees('against attempt 2');
  expect(await page.locator('.card').first().innerText()).toMatch(
    /^Why it was refused\s+steady now fails[\s\S]*line 40$/,
  );
  await isSound();
});

test('a reason that is being typed outlives a promotion, and a rejection stays on record', async () => {
  const p = project({});
  const amends = `touch a tsconfig.json; ${say({ amend: 'It needs settings' })}`;
  const maker = turns(
    amends,
    `${after(p, 'second')}; touch b`,
    `${after(p, 'third')}; touch c`,
    `${after(p, 'fourth')}; touch a b c`,
  );
  const checks = { a: 'test -f a', b: 'test -f b', c: 'test -f c' };
  const { page, sees, press, follow } = await open(p);
  const { ended } = p.start(['run', p.loop({ goal: 'Leave marks', checks, maker }), '--yes']);
  await follow('Leave marks');
  await page.getByLabel('Why you reject it').fill('No set');
  p.write({ '../second': '' });
  await sees('Attempt 2 builds on attempt 1, which amends tsconfig.json');
  await page.keyboard.type('tings');
  await sees(/^Attempt 3: .* is working/);
  await press('Reject');
  await sees('not read yet', '.notes');
  p.write({ '../third': '' });
  await sees(/^read$/, '.notes');
  await page.getByLabel('What to tell the maker').fill('Too late');
  await press('Steer');
  await sees('Too late', '.notes');
  p.write({ '../fourth': '' });
  await sees('never read', '.notes');
  expect((await ended).code).toBe(0);
  expect((await p.json('show', '4')).brief).not.toContain('promoted');
  await follow(/^Attempt 1$/);
  await sees('You rejected it at a gate: No settings', '.lead');
  expect(await page.locator('.lead .badge').textContent()).toBe('rejected');
});

test('shows who is still at work in a race, and what became of each', async () => {
  const p = project();
  const maker = turns(`${after(p, 'go')}; ${FIX}`, `${after(p, 'go')}; sleep 100`, `${after(p, 'go')}; sleep 100`);
  const { page, sees, follow, isSound } = await open(p);
  const { ended } = p.start(['run', p.loop({ ...SUITE, maker, candidates: 3 }), '--yes']);
  await follow(SUITE.goal);
  await sees('3 makers are racing');
  await isSound();
  p.write({ '../go': '' });
  await sees('success', '.lead');
  expect((await ended).code).toBe(0);
  expect(await page.locator('main').innerText()).not.toMatch(/racing|is working|being checked/);
});

long(needs('chromium', 'claude'))(
  "shows a real agent's usage limit, activity, tokens and cost, and stops it",
  async () => {
    const p = project({});
    const wait = `echo $$ > ${p.top}/pid; exec sleep 600`;
    const steps = [{ limitMs: 86_400_000 }, { run: 'touch half' }, { run: wait }];
    Object.assign(p.env, await scriptedModel('claude', p.home, steps));
    const maker = { agent: 'claude', env: { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'made-up' } };
    const { page, sees, press, follow, isSound } = await open(p);
    page.setDefaultTimeout(60_000);
    const { ended } = p.start(['run', p.loop({ ...MARK, maker, checker: 'none', budget: { wait: '48h' } }), '--yes']);
    await follow(MARK.goal);
    await sees(/^Waiting until .* from now/);
    await sees('usage limit', '.lead');
    await isSound();
    await press('Stop');
    expect((await ended).code).toBe(130);

    await press('Go on with the run');
    await sees('$ touch half', '.activity');
    await sees('exec sleep 600', '.activity');
    await expect.poll(() => p.has('../pid'), { timeout: 30_000 }).toBe(true);
    await sees(/^\d{3}$/, '.gauges');
    await isSound();
    await press('Stop');
    await sees('The run was stopped', '.lead');
    const { spend } = await p.json('status');
    expect(spend.tokens).toBe(2 * TOKENS_PER_STEP);
    await sees(String(spend.tokens), '.gauges');
    await sees(/\$0\.\d*[1-9]/, '.gauges');
    expect(isAlive(Number(p.read('../pid')))).toBe(false);
  },
);
