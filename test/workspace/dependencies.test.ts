import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { usingCopies } from '../../src/workspace/spare.ts';
import { needs } from '../support/needs.ts';
import { project, verdicts } from '../support/project.ts';
import { turns } from '../support/sample.ts';
import { bench } from './bench.ts';

const WORKSPACES = {
  'packages/core/index.js': "module.exports = 'old';",
  'packages/core/node_modules/inner/index.js': "module.exports = 'inner';",
  'node_modules/dep/index.js': "module.exports = 'dep';",
};

test.each([
  ['relative', 'ln -s ../packages/core node_modules/core'],
  ['absolute', 'ln -s "$PWD/packages/core" node_modules/core'],
])('resolves a workspace package with a %s link to the candidate', async (_, before) => {
  const { attempt, inCopy } = await bench(WORKSPACES, { before });
  const { snapshot } = await attempt(`echo "module.exports = require('inner')" > packages/core/index.js`);
  expect(await inCopy('trial', snapshot, `node -p "require('core') + require('dep')"`)).toBe('innerdep\n');
});

test('restores a patched dependency, and never harms the original', async () => {
  const { user, attempt, inCopy, baseline } = await bench(WORKSPACES);
  const before = user.everything();
  const { snapshot } = await attempt('echo patched > node_modules/dep/index.js; rm -r packages/core/node_modules');
  expect(snapshot).toBe(baseline);
  const read = 'cat node_modules/dep/index.js packages/core/node_modules/inner/index.js';
  expect(await inCopy('maker', baseline, read)).toBe(user.sh(read));
  expect(user.everything()).toBe(before);
});

test('copies dependencies once, though tools write their caches there', async () => {
  const { inCopy, baseline } = await bench(WORKSPACES);
  await inCopy('trial', baseline, 'mkdir node_modules/.cache; touch node_modules/.cache/warm');
  expect(await inCopy('trial', baseline, 'ls node_modules/.cache')).toBe('warm\n');
});

needs('python3')("runs a virtual environment's editable install and launchers on the candidate", async () => {
  const user = project({ 'lib/sums.py': 'TOTAL = 1\n' }, { name: 'sums é' });
  user.sh(`python3 -m venv --without-pip .venv
    echo "$PWD/lib" > "$(.venv/bin/python -c 'import site; print(site.getsitepackages()[0])')/__editable__.sums.pth"
    printf '#!/bin/sh\\nexec "%s/.venv/bin/python" "$@"\\n' "$PWD" > .venv/bin/launch; chmod +x .venv/bin/launch`);
  const before = user.everything();
  const assertion = "-c 'import sums; assert sums.TOTAL == 22'";
  const run = await user.run({
    goal: 'Mend the total',
    checks: { direct: `.venv/bin/python ${assertion}`, launched: `.venv/bin/launch ${assertion}` },
    maker: turns('echo "TOTAL = 22" > lib/sums.py'),
    budget: { attempts: 1 },
  });
  expect(verdicts(run)).toEqual(['promoted']);
  expect(run.outcome).toBe('success');
  expect(user.everything()).toBe(before);
});

for (const sandbox of ['off', 'require']) {
  const withPython = sandbox === 'off' ? needs('python3') : needs('python3', 'bwrap');
  const baselineOf = async (files, code) => {
    const user = project({ 'pyproject.toml': '', ...files }, { variables: { PAWL_SANDBOX: sandbox } });
    const preview = await user.json('preview', 'Mend it', '--check', `python3 -c '${code}'`, '--agent-command', 'true');
    return preview.baseline[0];
  };

  withPython(`a package under src is found without an install (sandbox: ${sandbox})`, async () => {
    expect(await baselineOf({ 'src/sums/__init__.py': '' }, 'import sums')).toContain('1 of 1 checks');
  });

  withPython(`a src that is imported as a package stays off the path (sandbox: ${sandbox})`, async () => {
    const files = { 'src/util.py': '', 'src/token.py': '', 'tests/test_util.py': 'from src.util import *\n' };
    const code = 'import tokenize, importlib.util as u; assert not u.find_spec("util")';
    expect(await baselineOf(files, code)).toContain('1 of 1 checks');
  });

  withPython(`a module under src does not displace a standard one (sandbox: ${sandbox})`, async () => {
    const code = 'import src.decimal; from decimal import Decimal';
    expect(await baselineOf({ 'src/decimal.py': '' }, code)).toContain('1 of 1 checks');
  });
}

test("copies share one set of dependency files, and no edit of a maker's reaches another", async () => {
  const { user, inCopy, baseline } = await bench({ ...WORKSPACES, 'node_modules/dep/other.js': 'other' });
  const before = user.everything();
  const read = 'cd node_modules/dep; ls -i other.js; ls -l | cut -c1-10 | tail -n +2; cat *';
  const clean = await inCopy('trial', baseline, read);
  expect(await inCopy('confirm', baseline, read)).toBe(clean);
  expect(user.sh(read)).not.toBe(clean);

  const quietly = 'cp -p index.js ../old; tr d x < ../old > index.js; touch -r ../old index.js; touch new.js';
  for (const edit of [quietly, 'chmod +x index.js']) {
    await inCopy('maker', baseline, `cd node_modules/dep; ${edit}`);
    for (const role of ['trial', 'checker', 'confirm']) expect(await inCopy(role, baseline, read)).toBe(clean);
  }
  expect(user.everything()).toBe(before);
});

test('a dependency folder that is not in use moves on, without what was cached or changed in it', async () => {
  const before = `mkdir node_modules/.bin; echo "cat '$PWD/name'" > node_modules/.bin/launch; ln -s ../name node_modules/link`;
  const { user, inCopy, baseline } = await bench({ ...WORKSPACES, name: 'user' }, { before });
  const step = (role, script) => usingCopies(() => inCopy(role, baseline, script));
  const folders = () => user.sh(`find '${user.state}/slot' -name dep | wc -l`).trim();
  const look = (role) => `printf ${role} > name; sh node_modules/.bin/launch; cat node_modules/link node_modules/dep/*`;

  await step('holdout', 'mkdir node_modules/dep/.cache; touch node_modules/dep/.cache/secret');
  const listed = await step('maker', `${look('m')}; ls -A node_modules/dep`);
  expect(listed).toBe("mmmodule.exports = 'dep';index.js\n");
  expect(await step('holdout', 'ls node_modules/dep/.cache')).toBe('secret\n');
  await step('maker', 'echo patched > node_modules/dep/index.js; touch node_modules/dep/more.js');
  expect(await step('trial', look('t'))).toBe("ttmodule.exports = 'dep';");
  expect(folders()).toBe('1');

  // Within one step, each copy keeps its own.
  await usingCopies(async () => {
    for (const role of ['trial', 'confirm']) await inCopy(role, baseline, 'true');
  });
  expect(folders()).toBe('2');

  const everything = user.everything();
  for (const role of ['trial', 'confirm']) await step(role, `rm -r packages; ln -s '${user.dir}/packages' packages`);
  expect(await step('checker', 'cat packages/core/node_modules/inner/index.js')).toContain('inner');
  expect(user.everything()).toBe(everything);
});

test("a maker's write while a copy is being filled stays its own, and the user may install meanwhile", async () => {
  const files = { ...WORKSPACES, 'node_modules/.bin/old': '', 'node_modules/zed/index.js': 'zed' };
  const { user, inCopy, baseline } = await bench(files);
  const maker = (await inCopy('maker', baseline, 'pwd')).trim();
  const trial = path.join(maker, '../../trial', path.basename(maker));
  const read = 'cat node_modules/dep/index.js';

  // Filling gives way after each folder.
  const patch = () => {
    if (!fs.existsSync(`${trial}/node_modules`)) return setImmediate(patch);
    fs.writeFileSync(`${maker}/node_modules/dep/index.js`, 'patched');
  };
  patch();
  expect(await inCopy('trial', baseline, read)).toBe("module.exports = 'dep';");

  await usingCopies(() => inCopy('trial', baseline, 'true'));
  user.sh('rm node_modules/.bin/old; echo new > node_modules/dep/new.js');
  expect(await inCopy('checker', baseline, read)).toBe("module.exports = 'dep';");
  expect(await inCopy('confirm', baseline, 'cat node_modules/dep/new.js')).toBe('new\n');
  expect(fs.readFileSync(`${maker}/node_modules/dep/index.js`, 'utf8')).toBe('patched');
});

test('a claimed slot keeps the copies in which a chat and its sub-agent work', async () => {
  const { user, inCopy, baseline } = await bench(WORKSPACES);
  await usingCopies(async () => {
    for (const role of ['maker', 'checker']) await inCopy(role, baseline, 'true');
  });
  fs.writeFileSync(`${user.state}/slot/claim`, 'run 1');
  await inCopy('trial', baseline, 'true');
  expect(user.sh(`find '${user.state}/slot' -name dep | wc -l`).trim()).toBe('3');
});
