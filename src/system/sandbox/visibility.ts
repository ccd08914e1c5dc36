import fs from 'node:fs';
import path from 'node:path';
import { isWithin, lstat, real, rebased, sha256 } from '../files.ts';
import type { Confinement } from './confinement.ts';
import { cacheMounts, wholeHome } from './home.ts';
import { type CanLayer, isFolder, isOpenFolder, layer, linksOn, type Mount, passingLayer, wouldBe } from './mounts.ts';
import { temporariesOf } from './temporary.ts';

/** Bubblewrap's arguments for a confinement's rules. An outer path comes before an inner one, whose rule then holds. */
export function mountsFor(confinement: Confinement, canLayer: CanLayer): string[] {
  const { env, writable, readOnly, standIns = [] } = confinement;
  const caches = cacheMounts(confinement, canLayer);
  // A cache lasts, so no link is made in it. What the link leads to is mounted in its place.
  const placeOf = (file: string): string => {
    const parent = real(path.dirname(file));
    const isInCache = caches.some(({ target, kind }) => kind === 'cache' && target === parent);
    return isInCache ? path.join(parent ?? '', path.basename(file)) : wouldBe(file);
  };
  const placed = standIns.map(({ source, path: file }) => ({ source, target: placeOf(file), exists: real(file) }));
  const folders = placed.filter(({ source }) => isFolder(source));
  // Of two for one path, the later holds.
  const rules = [
    ...masks(confinement),
    ...shown(confinement, placeOf, canLayer),
    ...wholeHome(confinement, canLayer),
    ...caches,
    ...folders.filter(({ exists }) => exists).map(({ source, target }) => bind(source, target)),
    ...projectMounts(confinement),
  ];
  const mounts = withoutIdle(new Map(rules.map((mount) => [mount.target, mount])));

  /** Whether something new can be made there, for this command alone. */
  const isFree = (file: string): boolean => {
    const outer = around(mounts, file);
    const own = folders.find(({ target }) => target === outer?.target);
    return own ? !lstat(rebased(file, own.target, own.source)) : outer?.kind === 'mask' && outer.target !== file;
  };
  const named = [...caches.map((cache) => cache.named), ...standIns.map((standIn) => standIn.path)];
  const passed = [env.HOME ?? '/', env.TMPDIR ?? '/', ...writable, ...readOnly, ...named].flatMap(linksOn);
  const links = new Map(passed.map((link) => [link, fs.readlinkSync(link)]));
  for (const { source, target, exists } of placed) {
    if (isFolder(source)) {
      if (!exists && !links.has(target) && (isFree(target) || around(mounts, target)?.kind === 'cache'))
        mounts.push(bind(source, target));
    } else if (isFree(target)) {
      // Unlike a mount, a link lets a tool replace the file, as `git config --global` does.
      links.set(target, source);
    } else if (exists && !isWithin(confinement.project, target)) mounts.push(bind(source, target, '--ro-bind'));
  }
  const remade = [...links].filter(([link]) => isFree(link));
  const temporary = temporariesOf(env).filter((one) => ['mask', 'cache'].includes(around(mounts, one)?.kind ?? ''));
  return [
    ...mounts.flatMap(({ args }) => args()),
    ...temporary.flatMap((one) => ['--dir', one]),
    ...remade.flatMap(([link, target]) => ['--symlink', target, link]),
  ];
}

function masks({ hidden, project }: Confinement): Mount[] {
  const mask = (one: string): string[] =>
    isFolder(one) ? ['--perms', '0700', '--tmpfs', one] : ['--dev-bind', '/dev/null', one];
  return hidden
    .flatMap((one) => real(one) ?? [])
    .filter((one) => !isWithin(project, one))
    .map((target) => ({ target, kind: 'mask', args: () => mask(target) }));
}

function shown(confinement: Confinement, placeOf: (file: string) => string, canLayer: CanLayer): Mount[] {
  const { env, writable, readOnly, layered = [] } = confinement;
  // The sandbox's probe has tried a layer on the home folder's file system. Another may not take one.
  const device = lstat(real(env.HOME) ?? '/')?.dev;
  const show = (file: string): Mount[] => {
    const source = real(file);
    if (!source) return [];
    const target = placeOf(file);
    const stat = source === target && layered.includes(file) ? lstat(source) : undefined;
    const hasLayer = stat && stat.dev === device && isOpenFolder(source) && canLayer(source);
    return [{ target, kind: 'shown', args: () => (hasLayer ? passingLayer(source) : ['--ro-bind', source, target]) }];
  };
  return [...writable.flatMap((one) => real(one) ?? []).map((one) => bind(one, one)), ...readOnly.flatMap(show)];
}

function projectMounts({ dir, project, layers, state }: Confinement): Mount[] {
  const layered = layers.map(({ source, path: file }): Mount => {
    const target = path.join(project, file);
    const own = path.join(state, 'layers', sha256(file).slice(0, 12));
    return { target, kind: 'writable', args: () => layer([source], own, target) };
  });
  return [bind(dir, project), ...layered];
}

function bind(source: string, target: string, flag = '--bind'): Mount {
  return { target, kind: 'writable', args: () => [flag, source, target] };
}

/** Each mount takes time. None is needed to hide what is hidden already, or to show what is shown. */
function withoutIdle(rules: Map<string, Mount>): Mount[] {
  const kept: Mount[] = [];
  for (const mount of [...rules.values()].sort((a, b) => a.target.length - b.target.length)) {
    const outer = around(kept, mount.target)?.kind;
    const isIdle =
      mount.kind === 'mask' ? outer === 'mask' || outer === 'cache' : mount.kind === 'shown' && outer === 'shown';
    if (!isIdle) kept.push(mount);
  }
  return kept;
}

function around(mounts: Mount[], file: string): Mount | undefined {
  return mounts.findLast(({ target }) => isWithin(target, file));
}
