import fs from 'node:fs';
import path from 'node:path';
import { remove } from '../files.ts';
import type { Env } from '../process.ts';
import type { Sandbox } from './confinement.ts';
import { seatbeltProfile } from './seatbelt-profile.ts';

/** Caches that tools must write to, and that can start empty. */
const CACHES = [
  'XDG_CACHE_HOME',
  'XDG_STATE_HOME',
  'npm_config_cache',
  'npm_config_devdir',
  'YARN_CACHE_FOLDER',
  'BUN_INSTALL_CACHE_DIR',
  'DENO_DIR',
  'PIP_CACHE_DIR',
  'UV_CACHE_DIR',
  'GOCACHE',
  'GRADLE_USER_HOME',
  'CLANG_MODULE_CACHE_PATH',
];
/** Stores of downloads, with their place in the home folder. One that exists is worth more read-only than empty. */
const STORES = { GOPATH: 'go', CARGO_HOME: '.cargo' };

/** The sandbox that is a part of macOS. It allows and forbids paths, and cannot show one in another's place. */
export function seatbelt(): Sandbox {
  return {
    name: 'seatbelt',
    remounts: false,
    overlays: false,
    async wrap(argv, confinement) {
      const caches = path.join(confinement.state, 'caches');
      // Tools make their own folder in the shared cache, and take that one to exist.
      fs.mkdirSync(path.join(caches, 'xdg_cache_home'), { recursive: true });
      // A socket's path may have about 100 bytes, which a folder below the state would use up.
      const temporary = fs.realpathSync.native(fs.mkdtempSync('/tmp/pawl-'));
      const profile = seatbeltProfile(confinement, [caches, temporary]);
      return {
        // The shell turns a missing program into 127.
        argv: ['/usr/bin/sandbox-exec', '-p', profile, '/bin/sh', '-c', 'exec "$@"', 'sh', ...argv],
        env: variables(confinement.env, caches, temporary),
        cleanUp: () => remove(temporary),
      };
    },
  };
}

function variables(env: Env, caches: string, temporary: string): Env {
  const missing = Object.entries(STORES)
    .filter(([name, usual]) => !fs.existsSync(env[name] || path.join(env.HOME ?? '/', usual)))
    .map(([name]) => name);
  return {
    ...Object.fromEntries([...CACHES, ...missing].map((name) => [name, path.join(caches, name.toLowerCase())])),
    TMPDIR: temporary,
    // Claude Code and zsh write to /tmp whatever TMPDIR says.
    CLAUDE_CODE_TMPDIR: temporary,
    TMPPREFIX: path.join(temporary, 'zsh'),
  };
}
