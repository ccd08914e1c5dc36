import path from 'node:path';
import { isWithin, real } from '../files.ts';
import type { Env } from '../process.ts';
import { entriesOf, isOpenFolder } from './mounts.ts';
import { temporariesOf } from './temporary.ts';

export interface Cache {
  path: string;
  /**
   * Without a layer, a cache starts `empty`, or is a `store` to be read. A `shared` folder holds caches beside logins
   * and logs, so nothing of it is shown but those caches.
   */
  kind: 'empty' | 'store' | 'shared';
}

interface SharedFolder {
  inHome: string;
  movedBy: string[];
  /** The caches in it whose tools fail where they cannot write. */
  empty?: string;
  store?: string;
}

const SHARED: SharedFolder[] = [
  {
    inHome: '.cache',
    movedBy: ['XDG_CACHE_HOME'],
    empty:
      'go-build golangci-lint staticcheck pip pip-tools pipenv pdm uv virtualenv yarn deno node-gyp composer ccache ' +
      'sccache zig mise nix',
    store:
      'node pnpm pypoetry ms-playwright ms-playwright-go Cypress puppeteer selenium electron prisma bazel bazelisk ' +
      'coursier torch pre-commit dotslash rattler mongodb-binaries firebase huggingface/hub huggingface/datasets',
  },
  { inHome: '.npm', movedBy: ['npm_config_cache', 'NPM_CONFIG_CACHE'], empty: '_cacache _npx _prebuilds' },
  { inHome: '.cargo', movedBy: ['CARGO_HOME'], store: 'bin registry git' },
  { inHome: '.m2', movedBy: [], store: 'repository wrapper' },
  { inHome: '.gradle', movedBy: ['GRADLE_USER_HOME'], store: 'caches wrapper jdks' },
  { inHome: 'go', movedBy: ['GOPATH'], store: 'bin pkg' },
];

const NAMED_BY: Record<string, Cache['kind']> = {
  PIP_CACHE_DIR: 'empty',
  UV_CACHE_DIR: 'empty',
  YARN_CACHE_FOLDER: 'empty',
  GOCACHE: 'empty',
  CARGO_TARGET_DIR: 'empty',
  GOMODCACHE: 'store',
};

const namesIn = (names = ''): string[] => names.split(' ').filter(Boolean);
const topOf = (name: string): string => name.split('/')[0] ?? '';
const KNOWN = new Set(SHARED.flatMap(({ empty, store }) => [...namesIn(empty), ...namesIn(store)].map(topOf)));

/** Whether an entry of a shared folder is a well-known tool's. */
export function isKnownCache(name: string): boolean {
  return KNOWN.has(name);
}

/** What is worth keeping from one command to the next. A shared folder in the home folder need not exist. */
export function cachesOf(env: Env): Cache[] {
  const home = env.HOME && isOpenFolder(env.HOME) && env.HOME !== '/' ? env.HOME : undefined;
  const named = (name: string): string[] =>
    (env[name] ?? '').split(':').filter((folder) => path.isAbsolute(folder) && isOpenFolder(folder));
  const shared = SHARED.flatMap((one) => {
    const folders = new Set([...(home ? [path.join(home, one.inHome)] : []), ...one.movedBy.flatMap(named)]);
    return [...folders].flatMap((folder) => withCaches(folder, one));
  });
  const single = Object.entries(NAMED_BY).flatMap(([name, kind]) => named(name).map((path) => ({ path, kind })));
  // A variable may name the home folder itself, as GOPATH often does.
  const wide = [real(home) ?? '/', ...temporariesOf(env)];
  return [...shared, ...single].filter((cache) => !wide.some((one) => isWithin(real(cache.path) ?? cache.path, one)));
}

function withCaches(folder: string, shared: SharedFolder): Cache[] {
  const there = entriesOf(folder).map((one) => path.basename(one));
  const inside = (['empty', 'store'] as const).flatMap((kind) =>
    namesIn(shared[kind])
      .filter((name) => there.includes(topOf(name)) && isOpenFolder(path.join(folder, name)))
      .map((name) => ({ path: path.join(folder, name), kind })),
  );
  return [{ path: folder, kind: 'shared' }, ...inside];
}
