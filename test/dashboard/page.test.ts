import { expect } from 'vitest';
import { long, needs } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { MARK, save, say, turns } from '../support/sample.ts';
import { open } from './browser.ts';
import { amending } from './support.ts';

const test = needs('chromium');
const HOSTILE = '<img src=x onerror=alert(1)></pre><script>alert(2)</script>\u001b[31m\u202e';
const SHOWN = '<img src=x onerror=alert(1)></pre><script>alert(2)</script>\ufffd[31m\ufffd';

long(test)('follows a live run, steers and stops it, and keeps hostile text as text', async () => {
  const tap = `echo 1..2; echo 'ok 1 - steady'; test -f mark || printf 'not '; echo 'ok 2 - ${HOSTILE}'`;
  const p = project({ cost: '9\n', 'tap.sh': `#!/bin/sh\n${tap}\n` });
  const { page, sees, press, follow, isSound } = await open(p);
  await sees('There is no run yet');
  const work = `${save({ mark: HOSTILE, cost: '5\n' })}; ${say({ hypothesis: HOSTILE })}`;
  const loop = p.loop({
    goal: `Go ${HOSTILE}`,
    checks: { tests: { run: './tap.sh', report: 'tap' } },
    metric: { run: 'cat cost', direction: 'lower', target: 1 },
    maker: turns(`until [ -e ${p.top}/go ]; do sleep 0.1; done; ${work}`, 'sleep 100'),
  });
  const { ended } = p.start(['run', loop, '--yes']);
  await follow(`Go ${SHOWN}`);
  await sees(/^Attempt 1: .* is working/);
  p.write({ '../go': '' });
  await sees('promoted', '.lines');
  await sees('The baseline has 9, and best 5');
  await sees(/^Attempt 2: .* is working/);
  await page.getByRole('heading', { name: 'Tests' }).scrollIntoViewIfNeeded();
  await sees('1 of 2 tests changed');
  expect(await page.locator('tbody tr').allTextContents()).toEqual([expect.stringMatching(/^<img.*✕✓$/), 'steady✓✓']);

  await page.getByLabel('Find a test').fill('STEADY');
  await sees('0 of 1 test changed');

  await page.getByLabel('What to tell the maker').fill('Look at the lexer');
  await page.keyboard.press('Enter');
  await sees('not read yet', '.notes');
  await page.locator('summary', { hasText: 'The preview' }).press('Enter');
  await sees('No sandbox');
  await isSound();
  await press('Stop');
  await sees('The run was stopped');
  expect((await ended).code).toBe(130);

  await follow(`Attempt 1: ${SHOWN}`);
  await sees(`+${SHOWN}`, '.diff');
  await page.getByText('Output of the maker').click();
  await isSound();
});

long(test)("shows what an item's gate decides, and approves it by a click", async () => {
  const p = project();
  const checker = { command: say({ verdict: 'pass', findings: [{ text: 'It is terse', blocking: false }] }) };
  await p.run({ ...amending(), checker, discover: { run: `echo '[{"id":"first"}]'` } });
  const { sees, press, follow, isSound } = await open(p);
  await sees('Needs you');
  await isSound();
  await follow(MARK.goal);
  await sees('+{}', '.diff');
  await follow('first');
  await follow("Answer this item's gate");
  await sees(/pawl diff --run [\d-]+\.1$/);
  await isSound();
  await press('Approve');
  await sees('success', '.lead');
  expect(await p.json('status')).toMatchObject({ outcome: 'success' });
  await follow('first');
  await follow('Attempt 1');
  await sees('It is terse');
});

long(test)(
  'a click that was meant for one action cannot reach the next, and a removed run leaves the page',
  async () => {
    const p = project();
    const body = `${'word '.repeat(40)}END`;
    const actions = ['first', 'second'].map((to) => ({ name: 'send', inputs: { to, body } }));
    const { run } = await p.run({
      ...MARK,
      actions: { send: { run: `echo $PAWL_INPUT_TO >> ${p.top}/sent`, inputs: ['to', 'body'] } },
      maker: { command: `touch mark; ${say({ actions })}` },
    });
    const { page, sees, follow, faults } = await open(p);
    await follow(MARK.goal);
    await sees(body);
    const approve = page.getByRole('button', { name: 'Approve', exact: true });
    await approve.last().click({ trial: true });
    // The page itself watches, so that a slow machine cannot miss the moment at which the second gate moves up.
    await page.evaluate(() => {
      const look = () => {
        const buttons = document.querySelectorAll('.decide .primary');
        if (buttons.length === 1) window.wasAsleep ??= buttons[0].disabled;
      };
      new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
    });
    await approve.first().click();
    await sees('was approved');
    expect(await page.evaluate(() => window.wasAsleep)).toBe(true);

    await approve.click({ trial: true });
    await page.getByLabel('Why you reject it').fill('Once is enough');
    await page.keyboard.press('Enter');
    await sees('a human rejected it: Once is enough');
    expect(await p.json('resume')).toMatchObject({ outcome: 'success' });
    expect(p.read('../sent')).toBe('first\n');

    await p.json('gc', run, '--yes');
    await page.locator('h1').waitFor({ state: 'detached' });
    await sees('There is no run yet');
    await page.close();
    expect(faults.splice(0).filter((text) => !text.includes('400'))).toEqual([]);
  },
);

test("filters an audit's ledger, and shows its flips", async () => {
  const p = project({ notes: 'one two\n' });
  const claim = (word) => ({ text: `It says ${word}`, probe: { run: 'cat notes', fail: { missing: word } } });
  const claims = [claim('one'), claim('two'), { text: HOSTILE }];
  await p.run({ goal: 'Check the notes', audit: { subject: 'notes' }, maker: { command: say({ claims }) } });
  const { page, sees, press, follow, isSound } = await open(p);
  await follow('Check the notes');
  await sees(SHOWN, '.claims');
  p.write({ notes: 'one only\n' });
  await p.json('audit', 'recheck');
  await page.getByText('flipped from confirmed').click();
  await sees('one only');
  await sees('changed the verdict on 1 claim', '.lead');
  await sees('pawl audit recheck --accept');
  expect(await page.locator('.claims dt').first().textContent()).toBe('At the recheck');
  await isSound();
  await press('confirmed 1');
  await expect
    .poll(() => page.locator('.claims .grow').allTextContents(), { timeout: 30_000 })
    .toEqual(['It says one']);
  await press('flipped 1');
  await p.json('audit', 'recheck', '--accept');
  await sees('success', '.lead');
  await sees(SHOWN, '.claims');
});
