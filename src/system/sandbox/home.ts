import fs from 'node:fs';
import path from 'node:path';
import { isWithin, list, lstat, real, remove, sha256 } from '../files.ts';
import { type Cache, cachesOf, isKnownCache } from './caches.ts';
import type { Confinement } from './confinement.ts';
import { type CanLayer, holdsForeign, layer, type Mount, made, passingLayer } from './mounts.ts';

/** A cache is thousands of entries that are all alike, and every start of Pawl looks at each cache. */
const CACHE_ENTRIES = 100;

/** A home folder that is not hidden. Tools expect to write in it, so they may, in private. */
export function wholeHome({ env, hidden, readOnly }: Confinement, canLayer: CanLayer): Mount[] {
  const home = real(env.HOME);
  const names = (paths: string[]): boolean => paths.includes(env.HOME ?? '') || paths.includes(home ?? '');
  if (!home || home === '/' || (names(hidden) && !names(readOnly))) return [];
  const show = (child: string): string[] =>
    lstat(child)?.isSymbolicLink() ? ['--symlink', fs.readlinkSync(child), child] : ['--ro-bind-try', child, child];
  const args = (): string[] =>
    canLayer(home)
      ? passingLayer(home)
      : ['--tmpfs', home, ...list(home).flatMap((name) => show(path.join(home, name)))];
  return [{ target: home, kind: 'shown', args }];
}

/** Each cache gets a place of the copy's own for what is written to it. `named` is the path by which tools reach it. */
export function cacheMounts(confinement: Confinement, canLayer: CanLayer): (Mount & { named: string })[] {
  const { env, state, project } = confinement;
  const caches = cachesOf(env);
  const shared = caches.filter(({ kind }) => kind === 'shared').map((cache) => cache.path);
  return caches.flatMap((cache) => {
    const outer = shared.find((folder) => folder !== cache.path && isWithin(folder, cache.path));
    const target = outer ? path.join(real(outer) ?? outer, path.relative(outer, cache.path)) : real(cache.path);
    // A link that leads nowhere cannot be mounted on.
    if (!target && lstat(cache.path)) return [];
    const place = target ?? path.join(real(env.HOME) ?? '', path.basename(cache.path));
    // A layer cannot lie inside the folder that it covers.
    if (isWithin(project, place) || (cache.kind !== 'shared' && isWithin(place, state))) return [];
    const args = (): string[] => cacheAt(place, cache, confinement, canLayer);
    return { target: place, kind: cache.kind === 'shared' ? 'cache' : 'writable', args, named: cache.path };
  });
}

function cacheAt(target: string, cache: Cache, { state, inherited }: Confinement, canLayer: CanLayer): string[] {
  const own = ownFolder(state, cache);
  const users = cache.kind === 'shared' ? undefined : real(cache.path);
  const fetched = real(inherited && path.join(ownFolder(inherited, cache), 'upper'));
  const sources = [users, fetched].flatMap((source) => source ?? []);
  if (sources.length === 0) return ['--bind', made(own, 'upper'), target];
  if (sources.every((source) => canLayer(source) && !holdsForeign(source, CACHE_ENTRIES)))
    return layer(sources, own, target);
  return users && cache.kind === 'store' ? ['--ro-bind', users, target] : ['--bind', made(own, 'plain'), target];
}

/** Empties what commands have put into caches, but for the tools' own folders, so that no result can wait there. */
export function forgetStrayCaches(state: string): void {
  const caches = path.join(state, 'caches');
  for (const own of list(caches).filter((name) => name.startsWith('shared-'))) {
    for (const layer of ['upper', 'plain'].map((name) => path.join(caches, own, name))) {
      for (const name of list(layer)) if (!isKnownCache(name)) remove(path.join(layer, name));
    }
  }
}

function ownFolder(state: string, cache: Cache): string {
  return path.join(state, 'caches', `${cache.kind}-${sha256(cache.path).slice(0, 12)}`);
}
