import { expect } from 'vitest';
import { hosted, LIMITS } from '../support/github.ts';
import { long, needs } from '../support/needs.ts';
import { CHECKOUT, project } from '../support/project.ts';
import { FIX, MARK, SAMPLE, SUITE, say, turns } from '../support/sample.ts';
import { text } from './finished.ts';

const test = needs('gh');
const PRIVATE = 'a line that nobody else has seen';
const nightly = (command = 'touch mark', more = {}) => ({
  ...MARK,
  from: 'origin/main',
  deliver: 'pr',
  maker: { command },
  ...more,
});
/** Someone else's commit on a branch of the remote. */
const theirs = (branch, edit) => `rm -rf ../other; git clone -q -b ${branch} ../origin.git ../other; cd ../other
  ${edit}; git add -A; git commit -qm theirs; git push -q`;

async function setUp(files = { notes: text('old', 'old') }, options = {}) {
  const p = project(files, options);
  return { p, hub: await hosted(p) };
}

long()('one draft for a failure, updated without force, and another for another failure', async () => {
  const { p, hub } = await setUp();
  p.sh('touch diary; git tag -am private private; git config push.followTags true');
  expect((await p.json('preview', p.loop(nightly()))).risk.join()).toContain('pushed unasked');
  const first = await p.run(nightly());
  const { branch } = first.pushed;
  expect(first).toMatchObject({ code: 0, pushed: { url: hub.pulls[0].html_url } });
  expect(hub.pulls).toMatchObject([{ draft: true, base: 'main', head: branch, title: MARK.goal }]);
  expect(hub.remote(`log --format=%an --name-only main..${branch}`)).toBe('Pawl tests\n\nmark\n');
  expect(hub.remote('tag') + p.sh('git status --porcelain; git branch')).toBe('?? diary\n* main\n');

  const tip = hub.remote(`rev-parse ${branch}`);
  const same = await p.run(nightly());
  expect([hub.remote(`rev-parse ${branch}`), hub.pulls[0].body]).toEqual([tip, expect.stringContaining(same.run)]);
  p.sh(theirs('main', 'touch later'));
  await p.run(nightly('echo other > mark'));
  expect(hub.remote(`rev-parse ${branch}^`)).toBe(tip);
  expect(hub.remote(`diff --name-only main...${branch}`) + hub.remote(`show ${branch}:mark`)).toBe('mark\nother\n');
  expect(hub.pulls).toHaveLength(1);

  await p.run(nightly('touch sign', { checks: { sign: 'test -f sign' } }));
  expect(hub.pulls).toHaveLength(2);
  const asked = hub.requests.length;
  expect(await p.json('resume')).toMatchObject({ code: 0 });
  expect(hub.requests).toHaveLength(asked);
  expect((await p.json('undo')).error.message).toMatch(/cannot take back.*pull\/2.*git push origin --delete/);
});

long()(
  'what people have taken over or closed is left alone, and a merged failure that returns gets a new draft',
  async () => {
    const { p, hub } = await setUp();
    const { branch } = (await p.run(nightly())).pushed;
    const withheld = async () => (await p.run(nightly('echo 2 > mark'))).pushed.withheld;
    hub.pulls[0].draft = false;
    expect(await withheld()).toContain('marked as ready');
    hub.pulls[0].draft = true;
    p.sh(theirs(branch, 'echo mine > mark'));
    expect(await withheld()).toContain('Someone else has committed');
    hub.pulls[0].state = 'closed';
    expect(await withheld()).toContain('was closed');
    expect(hub.remote(`show ${branch}:mark`)).toBe('mine\n');

    expect(await p.json('apply', '--pr')).toMatchObject({ code: 0, branch: `${branch}-2`, url: hub.pulls[1].html_url });
    Object.assign(hub.pulls[1], { state: 'closed', merged_at: '2026-01-01T00:00:00Z' });
    expect((await p.run(nightly())).pushed.branch).toBe(`${branch}-3`);
  },
);

long()('resume finishes a delivery after a fault, a rate limit and a kill, with one commit and one draft', async () => {
  const { p, hub } = await setUp();
  const route = `POST ${hub.path}`;
  const create = hub.routes[route];
  hub.routes[route] = { status: 502, json: { message: 'Bad Gateway' } };
  expect((await p.run(nightly())).error.message).toMatch(/is not delivered.*502/);
  expect((await p.json('status')).next).toContain('pawl resume');
  hub.routes[route] = LIMITS.primary(3000);
  expect((await p.json('resume')).error.hint).toMatch(/Try again in (49|50)m/);

  const replies = [LIMITS.secondary(1)];
  hub.routes[route] = (request) => replies.pop() ?? (killed.child.kill('SIGKILL') && create(request));
  const killed = p.start(['resume']);
  await killed.ended;
  // The open one is on the second page.
  for (const number of [8, 9]) hub.pulls.push({ ...hub.pulls[0], number, state: 'closed' });
  const { pushed } = await p.json('resume');
  expect([pushed.url, hub.pulls.length]).toEqual([hub.pulls[0].html_url, 3]);
  expect(hub.remote(`rev-list --count main..${pushed.branch}`)).toBe('1\n');
});

long()(
  'apply --pr of a working tree pushes neither unpushed commits nor uncommitted work, nor a copy of them',
  async () => {
    const { p, hub } = await setUp();
    p.sh(`echo 1 > unpushed; git add unpushed; git commit -qm unpushed; echo '${PRIVATE}' > diary
    sed '$s/old/private/' notes > new; mv new notes`);
    for (const copy of ['mv diary mark', '(echo 1; cat diary) > mark']) {
      await p.run({ ...MARK, maker: { command: copy } });
      expect((await p.json('apply', '--pr', '--force')).error.message).toContain('mark would hold text from work');
    }
    await p.run({ ...MARK, checks: { mark: 'test -f mark -a -f unpushed' }, maker: { command: 'touch mark' } });
    expect((await p.json('apply', '--pr')).error.message).toContain('worse than it was measured');
    expect(hub.remote('branch')).toBe('* main\n');

    await p.run({ ...MARK, maker: { command: 'touch mark; sed 1s/old/maker/ notes > new; mv new notes' } });
    const { branch } = await p.json('apply', '--pr');
    expect(hub.remote(`log --format=%s ${branch}`)).toBe('Leave a mark\nfirst\n');
    expect(hub.remote(`ls-tree --name-only ${branch}`)).toBe('mark\nnotes\n');
    expect(hub.remote(`show ${branch}:notes`)).toBe(text('maker', 'old'));
  },
);

test('a gate holds the push, and the text is the evidence, with nothing hidden, secret or active in it', async () => {
  const key = 'made-up-key-0123456789';
  const files = { ...SAMPLE, 'unseen/check.sh': 'echo UNSEEN-OUTPUT' };
  const { p, hub } = await setUp(files, { variables: { SOME_TOKEN: key } });
  const why = `@everyone fixes #1 <img src=x> ${key} ${p.home}/notes`;
  const findings = Array.from({ length: 30 }, () => ({ text: '*'.repeat(1000), blocking: false }));
  const amend = `sed s/first/head/ package.json > new; echo >> new; mv new package.json`;
  const run = await p.run({
    ...nightly(),
    ...SUITE,
    holdouts: { unseen: { run: 'sh unseen/check.sh', files: ['unseen/**'] } },
    maker: turns('echo > test/text.test.js', `${FIX}; ${amend}; ${say({ amend: why })}`),
    checker: { command: say({ verdict: 'pass', findings }) },
  });
  expect([run.outcome, (await p.json('apply', '--pr')).code, hub.requests]).toEqual(['blocked', 2, []]);
  await p.json('approve', '--all', '--yes');
  const { pushed } = await p.json('resume');
  const [{ body }] = hub.pulls;
  for (const part of ['1 of 3 tests pass', '3 of 3 tests pass; 1 of 1 holdouts', 'promoted: 1', 'Amended package.json'])
    expect(body).toContain(part);
  expect(body).toMatch(
    /checked without its edits to test.*It passed this work.*and \d+ more.*Limit: 10 attempts.*Not covered/s,
  );
  for (const part of ['UNSEEN', key, p.home, '@everyone', '#1', ' <img']) expect(body).not.toContain(part);
  expect(hub.remote(`diff --name-only main ${pushed.branch}`)).toBe('package.json\nsrc/text.js\n');
});

test('deliver: branch through the library signs the merged work of a list, and needs no gh', async () => {
  const { p, hub } = await setUp();
  p.write({
    '../sign': '#!/bin/sh\ncat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo made-up-signature\n',
  });
  p.sh(`chmod +x ../sign; git config gpg.program '${p.top}/sign'; git config commit.gpgSign true`);
  const file = p.loop(nightly('touch mark', { deliver: 'branch', discover: { run: `echo '{"id":"a"}'` } }));
  const script = `const { run } = await import('${CHECKOUT}dist/index.js'); console.log((await run('${file}')).pushed.branch)`;
  const branch = p.sh(`node --input-type=module -e "${script}"`).trim();
  expect(hub.remote(`cat-file commit ${branch}`)).toMatch(/gpgsig made-up-signature.*The merged work/s);
  expect(hub.requests).toEqual([]);
  await p.json('apply', '--pr');
  expect(hub.pulls).toMatchObject([{ head: branch, body: expect.stringMatching(/success: a.*Item a: Best/s) }]);
});

test('the items that succeeded are delivered though another fails, since no later run works them again', async () => {
  const { p, hub } = await setUp();
  const more = { discover: { run: `echo '[{"id":"bad"},{"id":"good"}]'` }, budget: { stall: 1 } };
  const run = await p.run(nightly('echo "$PAWL_ITEM" | grep -q bad || touch mark', more));
  expect(run.outcome).toBe('stalled');
  expect(hub.remote(`ls-tree --name-only ${run.pushed.branch}`)).toContain('mark');
  expect(hub.pulls).toMatchObject([{ body: expect.stringContaining('stalled') }]);
});

long()('what cannot be delivered is refused with the reason', async () => {
  const { p } = await setUp();
  expect((await p.run(nightly('true', { from: undefined }))).error.message).toContain('needs "from"');
  expect((await p.run(nightly('true', { from: 'main' }))).error.message).toContain('main names none');
  await p.run({ ...MARK, maker: { command: 'touch mark' } });
  expect((await p.pawl('apply', '--pr', '--branch', 'a')).code).toBe(2);
  p.sh('git remote set-url origin ../origin.git');
  expect((await p.json('apply', '--pr')).error.message).toContain('not on GitHub');
  p.sh('git remote remove origin');
  expect((await p.json('apply', '--pr')).error.message).toContain('no branch of a remote');
});

long()(
  'a secret is not pushed, in any form or from a later shell, and what the remote has already is no secret',
  async () => {
    const fixture = ['ghp', 'a1B2'.repeat(9)].join('_');
    const variables = { CACHE_URL: `redis://:${'made-up-1'}@cache.internal`, DB_PASSWORD: 'sunflower' };
    const { p, hub } = await setUp({ '.gitignore': '.env\n', fixture }, { variables });
    p.write({
      '.env': 'SMTP_PASSWORD=made-up-2\nMODE=development\n',
      '../home/.codex/auth.json': '{"tokens":{"refresh_token":"made-up-3"}}',
    });
    const honest = 'echo $(cat fixture) sunflower development > mark';
    const copies = `printf '\\0%s' "$CACHE_URL" > a.bin; (echo; echo made-up-2 | base64) > b; cp ~/.codex/auth.json c; touch "d-$OWN_TOKEN"`;
    const maker = { command: `${honest}; ${copies}`, env: { OWN_TOKEN: 'made-up-4' } };
    const run = await p.run(nightly('', { maker, carry: ['$CACHE_URL'] }));
    const places = `a.bin ($CACHE_URL), b:2 (SMTP_PASSWORD in .env), c:1 (Codex's login), the name of d-[redacted] (an agent's $OWN_TOKEN).`;
    expect(run).toMatchObject({
      outcome: 'success',
      pushed: { branch: null, withheld: expect.stringContaining(places) },
    });

    delete p.env.CACHE_URL;
    p.sh('rm ~/.codex/auth.json .env');
    expect((await p.json('apply', '--pr', '--yes')).error.message).toContain(places);
    expect(hub.remote('branch') + p.sh('cat "$PAWL_HOME"/projects/*/runs/*/fingerprints.json')).not.toMatch(
      /pawl\/|made-up/,
    );
    expect(await p.json(...run.pushed.withheld.match(/pawl (apply [^,]*)/)[1].split(' '), '--yes')).toMatchObject({
      code: 0,
    });
    expect((await p.run(nightly(honest))).pushed.url).toBe(hub.pulls[0].html_url);
  },
);
