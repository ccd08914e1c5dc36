import { execFileSync } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { github, LOGIN } from '../support/github.ts';
import { needs } from '../support/needs.ts';
import { CLI, project } from '../support/project.ts';
import { quoted } from '../support/sample.ts';

const test = needs('gh');
const REPO = 'example/example';
const FILE = ['feedback', 'file', '1', '--repo', REPO];
const ISSUES = 'https://example.invalid/issues';
// Put together here, so that no scanner takes this file for a leak.
const TOKEN = ['ghp', 'a1B2c3'.repeat(6)].join('_');
const OTHER_HOME = ['', 'Users', 'somebody'].join('/');

async function logged(text = 'apply hangs on a large file', variables = {}) {
  const p = project({}, { git: false, variables });
  const api = await github(p.home, {
    'GET /repos/:owner/:name/issues': { json: [] },
    'POST /repos/:owner/:name/issues': { status: 201, json: { html_url: `${ISSUES}/7` } },
  });
  await p.json('feedback', 'add', 'bug', text.replace('$HOME', p.home));
  const posts = () => api.requests.filter(({ method }) => method !== 'GET');
  return { ...p, ...api, posts, open: async () => (await p.json('feedback', 'list')).clusters.length };
}

test('what is filed is the redacted draft, and only once', async () => {
  const text = `Crash with ${TOKEN}\nin $HOME/a.js and ${OTHER_HOME}/b.js\n\`\`\`\n@all me@example.invalid plum-pudding`;
  const p = await logged(text, { DEPLOY_TOKEN: 'plum-pudding' });
  const { title, body, labels, account } = await p.json('feedback', 'draft', '1', '--repo', REPO);
  expect({ title, labels, account }).toEqual({ title: 'Crash with [redacted]', labels: ['bug'], account: LOGIN });
  expect(body).toContain(
    '````text\nCrash with [redacted]\nin ~/a.js and ~/b.js\n```\n@all [redacted] [redacted]\n````',
  );
  expect(p.posts()).toEqual([]);

  const { stdout } = await p.pawl(...FILE, '--yes');
  for (const shown of [REPO, LOGIN, title, body, `${ISSUES}/7`]) expect(stdout).toContain(shown);
  expect((await p.json(...FILE, '--yes')).error.message).toContain(`filed already: ${ISSUES}/7`);
  expect(p.posts()).toEqual([
    { method: 'POST', path: `/repos/${REPO}/issues`, query: {}, body: { title, body, labels } },
  ]);
});

test('without a yes, duplicates are offered and no word of the entry leaves', async () => {
  const p = await logged();
  const next = { link: `<https://api.github.com/repos/${REPO}/issues?page=2>; rel="next"` };
  const first = [{ title: 'Add a dark theme' }, { title: 'apply hangs on a large file', pull_request: {} }];
  const second = [{ title: 'Large files make apply hang', html_url: `${ISSUES}/3` }];
  p.routes['GET /repos/:owner/:name/issues'] = ({ query }) =>
    query.page ? { json: second } : { json: first, headers: next };
  const { code, stdout, stderr } = await p.pawl(...FILE);
  expect(code).toBe(2);
  expect(stderr).toContain('Nothing was sent');
  expect(stdout).toContain(`Duplicates    Large files make apply hang ${ISSUES}/3\nTitle`);
  expect(JSON.stringify(p.requests)).not.toMatch(/hang|POST/);
  expect(await p.open()).toBe(1);
});

test('a failed search does not block, and a failed filing loses nothing', async () => {
  const p = await logged();
  const created = p.routes['POST /repos/:owner/:name/issues'];
  p.routes['GET /repos/:owner/:name/issues'] = { status: 500 };
  p.routes['POST /repos/:owner/:name/issues'] = { status: 410, json: { message: 'Issues are disabled' } };
  const args = [...FILE, '--title', 'My "own": $(title)', '--body', `**Mine** ${TOKEN}`, '--yes'];
  expect((await p.json(...args)).error.message).toContain('Issues are disabled');
  expect(await p.open()).toBe(1);

  p.routes['POST /repos/:owner/:name/issues'] = created;
  expect(await p.json(...args)).toMatchObject({ code: 0, search: { failed: expect.stringContaining('500') } });
  expect(p.posts()[1].body).toMatchObject({
    title: 'My "own": $(title)',
    body: expect.stringMatching(/^\*\*Mine\*\* \[redacted\]\n/),
  });
  expect(await p.open()).toBe(0);
});

test('without a login, a link of at most 8,000 characters holds the text that was shown', async () => {
  const p = await logged(`Sums & totals #1\n${'é😀 '.repeat(3000)}`);
  p.routes['GET /user'] = { status: 401, json: { message: 'Bad credentials' } };
  const { link, title, body, account } = await p.json(...FILE, '--yes');
  expect(account).toBeNull();
  expect(link.length).toBeLessThanOrEqual(8000);
  expect(link.length).toBeGreaterThan(7980);
  expect(Object.fromEntries(new URL(link).searchParams)).toEqual({ title, body, labels: 'bug' });
  expect(body).toMatch(/\[cut to fit a link\]$/);
  expect(p.posts()).toEqual([]);
  expect(await p.open()).toBe(1);
});

test('--link, or no gh at all, gives a link', async () => {
  const p = await logged();
  const link = expect.stringContaining(`/${REPO}/issues/new?title=apply+hangs`);
  expect(await p.json(...FILE, '--link', '--yes')).toMatchObject({ link });
  p.env.PATH = p.dir;
  expect(await p.json(...FILE, '--yes')).toMatchObject({
    link,
    search: { failed: 'gh is not installed' },
  });
  expect(p.posts()).toEqual([]);
});

test("no repository is assumed, and a loop's agent cannot file", async () => {
  const p = await logged();
  const refusal = async (...args) => (await p.json('feedback', 'file', '1', '--yes', ...args)).error.message;
  expect(await refusal()).toContain('--repo');
  expect(await refusal('--repo', 'example/..')).toContain('OWNER/NAME');
  p.env.PAWL_ROLE = 'maker';
  expect(await refusal('--repo', REPO)).toContain('Only a human');
  expect(p.requests).toEqual([]);
});

needs('gh', 'tmux')('at a terminal, Enter alone is a no', async () => {
  const p = await logged();
  const options = { cwd: p.dir, env: { ...p.env, SHELL: '/bin/sh' }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', `${p.top}/tmux`, ...args], options);
  const shows = (text) => expect.poll(() => tmux('capture-pane', '-p'), { timeout: 60_000 }).toMatch(text);
  const file = `${quoted(process.execPath)} ${quoted(CLI)} ${FILE.join(' ')}; echo "exit $?"`;
  tmux('new-session', '-d', '-x', '100', '-y', '70', `${file}; ${file}; cat`);
  onTestFinished(() => void tmux('kill-server'));
  await shows(`File this in ${REPO} as ${LOGIN}?`);
  tmux('send-keys', 'Enter');
  await shows(/exit 130[\s\S]*File this in/);
  expect(p.posts()).toEqual([]);
  tmux('send-keys', 'y');
  await shows(/Filed .*\/7\nexit 0/);
  expect(p.posts()).toHaveLength(1);
});
