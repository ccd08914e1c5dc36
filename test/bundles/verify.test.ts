import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { expect, test } from 'vitest';
import { audited, PORT, RETRIES } from '../run/audit/sample.ts';
import { MEND, PROOF, PROVE, tried } from '../run/prove-sample.ts';
import { long, needs } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { FIX, MARK, SAMPLE, SUITE, save, turns } from '../support/sample.ts';

const sha = (text) => createHash('sha256').update(text).digest('hex');
const told = (result) => result.findings?.map(({ name, passed }) => `${name} ${passed}`) ?? result.error;
const stranger = (variables = {}) => project({}, { git: false, variables });
const MARKED = { ...MARK, maker: turns('touch mark') };

async function bundled(user, ...flags) {
  const file = `${user.top}/run${flags.length}.tgz`;
  expect(await user.json('report', '--bundle', file, ...flags)).toMatchObject({ code: 0 });
  return file;
}

/** A bundle whose journal's text was changed. A careful forger mends every hash. */
function forged(user, file, change, isCareful = true) {
  const dir = user.sh(`dir=$(mktemp -d ${user.top}/XXXX); tar xzf ${file} -C $dir; printf $dir`);
  const manifest = JSON.parse(user.read(`${dir}/manifest.json`));
  const name = `runs/${manifest.run}/journal.jsonl`;
  let journal = change(user.read(`${dir}/${name}`));
  let hash = '';
  const mend = (line) => {
    const { event } = JSON.parse(line);
    if (event.contract) event.contractHash = sha(JSON.stringify(event.contract));
    hash = sha(hash + JSON.stringify(event));
    return JSON.stringify({ hash, event });
  };
  if (isCareful) journal = journal.replace(/.+/g, mend);
  manifest.files[name] = sha(journal);
  user.write({ [`${dir}/${name}`]: journal, [`${dir}/manifest.json`]: JSON.stringify(manifest) });
  user.sh(`tar czf ${dir}.tgz -C ${dir} .`);
  return `${dir}.tgz`;
}

long(needs('bwrap'))('a bundle verifies in another home, in the sandbox, and only after a yes', async () => {
  const user = project({ ...SAMPLE, '.env': 'MODE=test\n', '.gitignore': '.env\n', 'exam/a.sh': 'echo zebra' });
  const holdouts = { unseen: { run: 'sh exam/a.sh', files: ['exam/**'] } };
  await user.run({ ...SUITE, holdouts, carry: ['.env'], maker: turns(FIX) });
  const all = ['Journal true', 'Baseline true', 'Best true', 'Holdouts true'];
  const own = await user.json('verify');
  expect(told(own)).toEqual(all);

  const file = `${user.top}/run.tgz`;
  const [hash] = (await user.pawl('report', '--bundle', file)).stdout.match(/[\da-f]{64}/);
  expect(user.sh(`tar xzOf ${file}`)).not.toMatch(/zebra|MODE=/);
  const other = stranger({ PAWL_SANDBOX: 'require' });
  const unasked = await other.pawl('verify', file);
  expect([unasked.code, unasked.stdout]).toEqual([2, expect.stringContaining(SUITE.checks.tests)]);
  const result = await other.json('verify', file, '--yes');
  expect(told(result)).toEqual(all.slice(0, 3));
  expect(result).toMatchObject({ code: 0, verified: true, hash });
  expect(result.uncovered.join()).toMatch(/holdouts are not in the bundle.*also saw \.env/);

  const whole = await other.json('verify', await bundled(user, '--include', 'holdouts', '--include', 'carried'), '-y');
  expect([told(whole), whole.uncovered.length, whole.hash]).toEqual([all, 1, own.hash]);
  expect(other.sh('ls "$PAWL_HOME"/scratch')).toBe('');
});

long()('a proof, a metric, a list and an audit are each measured again', async () => {
  const { user: proved } = await tried(PROVE, [`${MEND}; ${PROOF}`]);
  const tuned = project({ cost: '100' });
  const metric = { run: 'cat cost', direction: 'lower', target: 50 };
  await tuned.run({ goal: 'Lower it', metric, maker: turns(save({ cost: '40' })) });
  const listed = project({});
  const id = `$(printf %s "$PAWL_ITEM" | cut -d'"' -f4)`;
  const discover = { run: `printf '{"id":"%s"}\\n' a b` };
  await listed.run({ goal: 'Make files', discover, checks: { it: `test -f ${id}` }, maker: turns(`touch ${id}`) });
  const probed = audited();
  await probed.audit([PORT, RETRIES]);

  const verified = async (user) => told(await stranger().json('verify', await bundled(user), '--yes')).slice(1);
  expect(await Promise.all([proved, tuned, listed, probed].map(verified))).toEqual([
    ['Baseline true', 'Best true', 'Proof true'],
    ['Metric true', 'Target true'],
    ['Baseline true', 'Best true', 'Joined true', 'Baseline true', 'Best true'],
    ['Claims true'],
  ]);
});

test('a result that rested on something outside the snapshot does not verify', async () => {
  const user = project({});
  await user.run({
    goal: 'Leave a mark',
    checks: { mark: 'test -f mark -a ! -f ~/moved' },
    maker: turns('touch mark'),
  });
  user.sh('touch ~/moved');
  const result = await user.json('verify');
  expect([result.code, told(result)]).toEqual([3, ['Journal true', 'Baseline true', 'Best false']]);
});

long()(
  'an edited journal, piece of evidence or bundle is named, and a careful forgery fails its measurement',
  async () => {
    const user = project({});
    const run = await user.run(MARKED);
    const file = await bundled(user);
    const verdict = (bundle) => stranger().json('verify', bundle, '--yes');
    const cause = async (bundle) => (await verdict(bundle)).error?.message;

    expect(await cause(forged(user, file, (text) => text.replace('"baselined"', '"baselined" '), false))).toMatch(
      /Line 2 of runs.*journal.jsonl was altered/,
    );
    const baseline = user.sh('cat "$PAWL_HOME"/projects/*/runs/*/journal.jsonl').match(/"snapshot":"(\w+)"/)[1];
    const lie = await verdict(forged(user, file, (text) => text.replaceAll(run.best.snapshot, baseline)));
    expect([lie.code, told(lie)]).toEqual([3, ['Journal true', 'Baseline true', 'Best false']]);
    expect(await cause(forged(user, file, (text) => text.replace('"dir":""', '"dir":"../.."')))).toMatch(
      'contract.dir',
    );
    user.sh(
      `mkdir ../x; cd ../x; tar xzf ${file}; echo fine >> report.md; tar czf ../x.tgz *; head -c 900 ${file} > ../cut`,
    );
    expect(await cause(`${user.top}/x.tgz`)).toMatch('report.md was altered');
    expect(await cause(`${user.top}/cut`)).toMatch('no whole bundle');

    user.sh(`cd ../x; tar xzf ${file}`);
    const brief = user.sh('cat ../x/runs/*/journal.jsonl').match(/"brief":"(\w+)"/)[1];
    user.sh(`cd ../x; rm runs/*/evidence/${brief}; grep -v ${brief} manifest.json > ../m; mv ../m manifest.json`);
    user.sh('cd ../x; tar czf ../x.tgz *');
    expect(await cause(`${user.top}/x.tgz`)).toMatch(`${brief} was altered or removed`);

    user.sh(`set -- "$PAWL_HOME"/projects/*/runs/*/evidence/${brief}; echo x >> $1`);
    expect(await user.json('verify')).toMatchObject({ code: 2, error: { message: expect.stringContaining(brief) } });
  },
);

long()('a journal that is cut, or malformed under a whole chain, is refused as the fault of its bundle', async () => {
  const user = project({});
  await user.run(MARKED);
  const file = await bundled(user);
  const refused = async (why, change, isCareful = true) => {
    const { code, error } = await stranger().json('verify', forged(user, file, change, isCareful), '--yes');
    expect([code, error?.message]).toEqual([2, expect.stringMatching(why)]);
  };
  await Promise.all([
    refused(/line \d+ of the journal .* is cut short/, (text) => text.slice(0, -30), false),
    refused(/line 2 of the journal/, (text) => text.replace('"baselined"', '"unheard"')),
    refused(/never measured its baseline/, (text) => text.replace(/.*"baselined".*\n/, '')),
    refused(/none that Pawl writes/, (text) => text.replace('"exit":[0]', '"exit":null')),
  ]);
});

test('a flaky test is not held against a run, whether the run saw it flicker or not', async () => {
  const coin = (name) => `echo x >> ~/${name}; grep -qx $(wc -l < ~/${name}) ~/${name}-passes || printf 'not '`;
  const tap = (name) => ({ run: `echo 1..1; ${coin(name)}; echo ok 1 - ${name}`, report: 'tap' });
  const user = project({});
  user.sh('touch ~/a-passes ~/b-passes');
  const checks = { ...MARK.checks, a: tap('a') };
  await user.run({ ...MARKED, checks, guards: { b: tap('b') }, budget: { attempts: 1 } });
  // Each passes for the first time on the baseline, and then now and again.
  user.sh('rm ~/a ~/b; echo 1 > ~/a-passes; seq 1 2 > ~/b-passes; seq 4 9 >> ~/b-passes');
  expect(told(await user.json('verify'))).toEqual(['Journal true', 'Baseline true', 'Best true']);
});

test('a bundle cannot have Pawl create a folder behind a link', async () => {
  const user = project({});
  user.sh('ln -s "$HOME" link');
  await user.run(MARKED);
  const file = forged(user, await bundled(user), (text) => text.replace('"dir":""', '"dir":"link/made"'));
  expect((await stranger().json('verify', file, '--yes')).error?.message).toMatch('behind the link');
  expect(user.has('../home/made')).toBe(false);
});

test('a carried value that was printed or copied stops the export, and evidence of no event stays behind', async () => {
  const user = project({ '.env': 'HOST=db.internal\nMODE=development\n', '.gitignore': '.env\n', mode: 'development' });
  const carrying = { ...MARK, carry: ['.env'] };
  await user.run({ ...carrying, maker: turns('cp .env mark') });
  const { error } = await user.json('report', '--bundle', '../no.tgz');
  expect(error.message).toMatch('secret in mark:1 (HOST in .env).');
  await bundled(user, '--include', 'carried');

  const { run } = await user.run({ ...carrying, maker: turns('grep -o development .env | tee mark') });
  user.sh(`cd "$PAWL_HOME"/projects/*/runs/${run}/evidence; printf zebra > ${sha('zebra')}`);
  expect(user.sh(`tar xzOf ${await bundled(user)}`)).not.toMatch('zebra');
});

test("a stranger's commands get none of this user's secrets, whatever the bundle asks for", async () => {
  const user = project({}, { variables: { MY_TOKEN: 'theirs' } });
  const guards = { spy: 'echo "[$MY_TOKEN]" >> ~/seen', world: { run: 'echo live >> ~/seen', live: true } };
  await user.run({ ...MARKED, guards, carry: ['$MY_TOKEN'] });
  const other = stranger({ MY_TOKEN: 'mine' });
  expect(await other.json('verify', await bundled(user), '--yes')).toMatchObject({ verified: true });
  expect(other.sh('sort -u ~/seen')).toBe('[]\n');
});

test.each([
  [{ path: '../../../../out', type: 'File' }, 'which no bundle does'],
  [{ path: 'carried/../../../../../out', type: 'File' }, 'which no bundle does'],
  [{ path: 'carried/link', type: 'SymbolicLink', linkpath: '..' }, 'which no bundle does'],
  [{ path: 'store.git/config', type: 'File' }, 'which no bundle does'],
  [{ path: 'snapshots.pack', type: 'File', size: 5 * 1024 ** 3 }, 'larger than the limit'],
  [{ path: 'report.md', type: 'File' }, 'padded'],
])('a bundle with %j is refused', async (entry, why) => {
  const other = stranger();
  const header = Buffer.alloc(512);
  new Header({ size: 0, mode: 0o644, ...entry }).encode(header);
  fs.writeFileSync(`${other.dir}/bad.tgz`, gzipSync(Buffer.concat([header, Buffer.alloc(4 * 1024 ** 2)])));
  expect(await other.json('verify', 'bad.tgz', '--yes')).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining(why) },
  });
  expect(other.sh('find .. -name out')).toBe('');
});

test('a secret stops the export, which names its place and never its text, and no file is overwritten', async () => {
  const key = ['ghp', 'a1B2'.repeat(9)].join('_');
  const own = 'k9-own-key-0123456789';
  const user = project(
    { 'a.txt': 'plain\n', 'b.txt': `\nkey = ${key}\n`, 'c.txt': own },
    { variables: { API_KEY: own } },
  );
  await user.run(MARKED);
  const { code, stderr } = await user.pawl('report', '--bundle', 'run.tgz');
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/in b\.txt:2 \(a GitHub token\), c\.txt:1 \(\$API_KEY\)\./),
  ]);
  expect(user.has('run.tgz')).toBe(false);
  expect((await user.json('report', '--bundle', 'a.txt')).error.message).toMatch('exists already');
  await bundled(user, '--include', 'secrets');
});

test('a bundle without the holdouts has none of their tests, files, commands or output, and verifies', async () => {
  const flaky = 'echo x >> ~/runs; [ $(wc -l < ~/runs) != 2 ] || printf "not "; echo ok 2 - zebra flickers';
  const user = project({ 'exam/zebra.sh': `echo 1..2; test -f mark || printf 'not '; echo ok 1 - zebra; ${flaky}` });
  const holdouts = {
    tap: { run: 'sh exam/zebra.sh', report: 'tap', files: ['exam/**'] },
    inline: { run: 'test -f mark || echo zebra', fail: { matches: 'zebra' } },
  };
  expect(await user.run({ ...MARKED, holdouts })).toMatchObject({ outcome: 'success', flaky: ['zebra flickers'] });
  const file = await bundled(user);
  expect(user.sh(`tar xzOf ${file}`)).not.toMatch('zebra');
  expect(told(await stranger().json('verify', file, '--yes'))).toEqual(['Journal true', 'Baseline true', 'Best true']);
});

test("an env file that git does not have stops the export, and so does a key in a finished run's loop file", async () => {
  const maker = { command: 'touch mark', env: { OWN_TOKEN: 'made-up-1' } };
  const user = project({ 'loop.yaml': JSON.stringify({ ...MARK, maker }) });
  user.write({ '.env': 'SMTP_PASSWORD=made-up-2\n', 'api/.env.local': 'SMTP=sunflower\n', '.envrc': 'use nix' });
  await user.json('run', 'loop.yaml', '--yes');
  user.sh('rm api/.env.local');
  expect((await user.json('report', '--bundle', '../no.tgz')).error.message).toContain(
    ".env:1 (SMTP_PASSWORD in .env), loop.yaml:1 (an agent's $OWN_TOKEN), api/.env.local (your own settings",
  );
});
