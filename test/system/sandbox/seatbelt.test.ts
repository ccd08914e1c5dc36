import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isWithin } from '../../../src/system/files.ts';
import { runProcess, shell } from '../../../src/system/process.ts';
import { wrapLimited } from '../../../src/system/sandbox/allowlist.ts';
import { runConfined } from '../../../src/system/sandbox/sandbox.ts';
import { seatbelt } from '../../../src/system/sandbox/seatbelt.ts';
import { HomeView } from '../../../src/workspace/home/view.ts';
import { temporary, write } from '../../support/folder.ts';
import { needs } from '../../support/needs.ts';

// Only a Mac can enforce a profile. Elsewhere these tests read it, by the rule that the last match holds.

const SEEN = ['user/state/copy/file', 'user/.nvm/node', 'user/.agent/login', 'user/.agent/deep/settings'];
const UNSEEN = ['user/project "1" [a]\\/real', 'user/notes', 'user/state/journal', 'user/.agent/records/old'];
const WRITTEN = ['user/state/copy/file', 'user/.agent/login'];

function setUp() {
  const top = temporary(Object.fromEntries([...SEEN, ...UNSEEN].map((file) => [file, ''])));
  const at = (name) => path.join(top, 'user', name);
  fs.symlinkSync(at(''), path.join(top, 'link'));
  const confinement = {
    dir: at('state/copy'),
    project: at('project "1" [a]\\'),
    cwd: '',
    env: { PATH: process.env.PATH, HOME: at('') },
    hidden: [at('.agent/records'), path.join(top, 'link'), at('.agent')],
    writable: [at('.agent')],
    readOnly: [at('.nvm'), at('.agent/deep/settings'), path.join(top, 'link/.agent/missing')],
    layers: [],
    state: at('state/sandbox'),
    network: true,
    sockets: false,
  };
  return { top, at, confinement };
}

async function launch(wrapping) {
  const { argv, env, cleanUp } = await wrapping;
  onTestFinished(cleanUp);
  return { profile: argv[2], command: argv.slice(3), env };
}

function allows(profile, operation, file) {
  const matching = profile.split('\n').filter((rule) => {
    if (!rule.includes(` ${operation}`)) return false;
    const filters = [...rule.matchAll(/\((subpath|literal|regex) #?(".*?")\)/g)];
    const fits = ([, kind, text]) => {
      if (kind === 'regex') return new RegExp(text.slice(1, -1)).test(file);
      return kind === 'literal' ? JSON.parse(text) === file : isWithin(JSON.parse(text), file);
    };
    return filters.length === 0 || filters.some(fits);
  });
  return matching.at(-1)?.startsWith('(allow') ?? false;
}

test('the profile shows and opens only what the confinement names', async () => {
  const { top, at, confinement } = setUp();
  const { profile, env } = await launch(seatbelt().wrap(['true'], confinement));
  const files = [...SEEN, ...UNSEEN];
  const those = (operation) => files.filter((file) => allows(profile, operation, path.join(top, file)));
  expect([those('file-read*'), those('file-write*')]).toEqual([SEEN, WRITTEN]);
  expect(allows(profile, 'file-read*', at('state'))).toBe(true);
  expect(profile).toContain(`(deny file-write-unlink (literal "${at('.agent/deep')}"))`);

  const apple = '/private/var/folders/ab/cd/T';
  const temporaries = [`${env.TMPDIR}/a`, `${env.GOCACHE}/a`, `${apple}/tmp.aB3dE6gH9j/a`, '/dev/null'];
  const others = [`${apple}/xcrun_db`, '/tmp/other', at('.agent/missing')];
  expect([...temporaries, ...others].filter((file) => allows(profile, 'file-write*', file))).toEqual(temporaries);
});

test('of the home folder it shows a toolchain, and nothing unknown', async () => {
  const { top, at, confinement } = setUp();
  write(at(''), { '.tool/bin/tool': '#!/bin/sh', '.ssh/key': '' });
  vi.stubEnv('HOME', at('')).stubEnv('PATH', at('.tool/bin'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const place = { project: confinement.project, carry: { home: [], variables: [] }, unseen: [], checkouts: [] };
  const rules = new HomeView({ ...place, folder: `${top}/settings`, remounts: false }).rules([], top, []);
  const { profile } = await launch(seatbelt().wrap([], { ...confinement, ...rules }));
  const seen = ['.tool/bin/tool', '.ssh/key', 'notes'].filter((file) => allows(profile, 'file-read*', at(file)));
  expect(seen).toEqual(['.tool/bin/tool']);
});

needs('curl')("with a list, the only ways out are the proxy's port and those listed on loopback", async () => {
  const { confinement } = setUp();
  const ways = (profile) => profile.match(/(?<=\(remote ip ")[^"]+/g);
  expect(ways((await launch(seatbelt().wrap([], confinement))).profile)).toEqual(['*:*']);
  expect(ways((await launch(seatbelt().wrap([], { ...confinement, network: false }))).profile)).toBeNull();

  const refused = [];
  const allowlist = { hosts: ['a.test', '127.0.0.1:5432'], onRefused: (host) => refused.push(host) };
  const { profile, command, env } = await launch(
    wrapLimited(seatbelt(), ['curl', 'https://b.test'], confinement, allowlist),
  );
  expect(ways(profile)).toEqual(['localhost:5432', `localhost:${new URL(env.HTTPS_PROXY).port}`]);
  await runProcess({ argv: command, cwd: confinement.dir, env: { ...confinement.env, ...env } });
  expect(refused).toEqual(['b.test']);
});

// No skip is counted elsewhere, since nothing could be installed to run it.
if (process.platform === 'darwin') {
  test('macOS enforces the profile', async () => {
    const { top, confinement } = setUp();
    const succeeds = async (script, file = '') =>
      (await runConfined(seatbelt(), { argv: [...shell(script), path.join(top, file)] }, confinement)).code === 0;
    for (const file of [...SEEN, ...UNSEEN]) {
      const seen = [await succeeds('cat "$0"', file), await succeeds('echo >> "$0"', file)];
      expect(seen, file).toEqual([SEEN.includes(file), WRITTEN.includes(file)]);
    }
    expect(await succeeds('ls .. && touch "$(mktemp -d)/file"')).toBe(true);
  });
}
