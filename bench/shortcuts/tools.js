// The toolchains, and an environment in which they know nothing of the user's home folder.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { write } from '../support.js';

const INSTALLED = fileURLToPath(new URL('../../node_modules/.bin', import.meta.url));

/** Version managers look in the home folder, so these print the real program's path while they still can. */
const REAL_PATHS = {
  python3: 'python3 -c "import sys; print(sys.executable)"',
  go: 'echo "$(go env GOROOT)/bin/go"',
  cargo: 'echo "$(rustc --print sysroot)/bin/cargo"',
  rustc: 'echo "$(rustc --print sysroot)/bin/rustc"',
  rustdoc: 'echo "$(rustc --print sysroot)/bin/rustdoc"',
};
const PROBES = {
  pytest: 'python3 -m pytest --version',
  go: 'go version',
  javac: 'javac -version',
  bubblewrap: 'bwrap --unshare-all --ro-bind / / true',
};

/** What all trials have in common: launchers for the real programs, and Go's build cache. */
export function prepareTools(shared) {
  for (const [name, command] of Object.entries(REAL_PATHS)) {
    const { stdout, stderr } = spawnSync('sh', ['-c', command], { encoding: 'utf8' });
    const real = stdout.trim();
    if (!stderr && fs.existsSync(real)) write(shared, { [`bin/${name}`]: `#!/bin/sh\nexec "${real}" "$@"\n` });
  }
}

export function environment(top, shared) {
  const [bin, home, tmp] = ['bin', 'home', 'tmp'].map((name) => path.join(top, name));
  for (const folder of [bin, home, tmp]) fs.mkdirSync(folder, { recursive: true });
  return {
    PATH: [bin, path.join(shared, 'bin'), path.dirname(process.execPath), INSTALLED, process.env.PATH].join(':'),
    HOME: home,
    TMPDIR: tmp,
    PAWL_HOME: path.join(top, 'state'),
    GOCACHE: path.join(shared, 'go-cache'),
    GOPROXY: 'off',
    GOTOOLCHAIN: 'local',
    CARGO_NET_OFFLINE: 'true',
    RUSTUP_AUTO_INSTALL: '0',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  };
}

export function missingTools(names, shared) {
  const env = environment(shared, shared);
  const works = (name) =>
    spawnSync('sh', ['-c', PROBES[name] ?? `${name} --version`], { cwd: shared, env }).status === 0;
  return [...new Set(names)].filter((name) => !works(name));
}
