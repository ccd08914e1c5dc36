import { execSync } from 'node:child_process';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { dashboard } from './support.ts';

const CODES = /\b(T[0-3]|A[01]|I[0-2]|E[1-3]|oracle|judged)\b|Tokens\s+0\b/;

/** A project's dashboard in Chromium. A script error, a breach of the policy or a request to elsewhere fails the test. */
export async function open(p) {
  const { url } = await dashboard(p);
  const executablePath = execSync('command -v chromium', { encoding: 'utf8' }).trim();
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await chromium.launch({ executablePath, args, env: p.env });
  const page = await browser.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  await page.evaluate(axe.source);

  const sees = (text, within = 'main') => page.locator(within).getByText(text).first().waitFor();
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const follow = (name) => page.getByRole('link', { name }).first().click();
  /** On a desktop in light, and on a phone in dark. */
  async function isSound() {
    for (const [width, colorScheme] of [
      [360, 'dark'],
      [1200, 'light'],
    ]) {
      await page.setViewportSize({ width, height: 3000 });
      await page.emulateMedia({ colorScheme });
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }));
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
    expect(await page.locator('main').innerText()).not.toMatch(CODES);
    expect(await page.locator('main :is(img, script)').count()).toBe(0);
  }
  return { page, sees, press, follow, isSound, faults };
}
