import path from 'node:path';
import picomatch from 'picomatch';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { tried } from '../system/errors.ts';
import { entriesIn, lstat, readText } from '../system/files.ts';
import { packageJson, upTo } from './detect.ts';

const DEEPEST = 4;
const SKIPPED = /^(\..*|node_modules|target)$/;

export interface Member {
  dir: string;
  name?: string;
  /** The folders of the members that it depends on. */
  needs: string[];
}

/** A workspace of npm, pnpm, Yarn, Bun, Cargo or Go. Its paths are absolute, and `top` is no member. */
export interface Workspace {
  top: string;
  members: Member[];
}

interface Kind {
  manifest: string;
  patterns(top: string): unknown;
  /** A member's name, and all that it depends on. */
  read(dir: string): { name: unknown; needs: string[] };
}

const KINDS: Kind[] = [
  {
    manifest: 'package.json',
    patterns(top) {
      const { workspaces } = packageJson(top);
      const pnpm = tried(() => parseYaml(readText(path.join(top, 'pnpm-workspace.yaml')) ?? '', { logLevel: 'error' }));
      return Object(pnpm).packages ?? Object(workspaces).packages ?? workspaces;
    },
    read: (dir) => ({ name: packageJson(dir).name, needs: dependenciesIn(packageJson(dir)) }),
  },
  {
    manifest: 'Cargo.toml',
    patterns: (top) => Object(cargoToml(top).workspace).members,
    read(dir) {
      const manifest = cargoToml(dir);
      const tables = [manifest, ...Object.values(Object(manifest.target))];
      return { name: Object(manifest.package).name, needs: tables.flatMap(dependenciesIn) };
    },
  },
  {
    manifest: 'go.mod',
    patterns: (top) => readText(path.join(top, 'go.work'))?.match(/(?<=^\s*(?:use\s+)?"?)\.\/[^\s"]+/gm),
    read(dir) {
      const text = readText(path.join(dir, 'go.mod')) ?? '';
      return { name: text.match(/^module\s+"?([^\s"]+)/m)?.[1], needs: text.match(/\S+(?= v\d)/g) ?? [] };
    },
  },
];

/** The nearest workspace at or above `dir`. */
export function workspaceAround(dir: string, root: string): Workspace | undefined {
  for (const top of upTo(root, dir)) {
    const members = KINDS.flatMap((kind) => membersOf(top, kind));
    if (members.length > 0) return { top, members };
  }
  return undefined;
}

/** All that `dirs` depend on, and they themselves, each after what it needs. */
export function inBuildOrder(dirs: string[], members: Member[]): string[] {
  const seen = new Set<string>();
  const visit = (dir: string): string[] => {
    if (seen.has(dir)) return [];
    seen.add(dir);
    return [...(members.find((member) => member.dir === dir)?.needs ?? []).flatMap(visit), dir];
  };
  return dirs.flatMap(visit);
}

/** The names in a manifest's tables of dependencies. Cargo lets one stand under another name. */
export function dependenciesIn(manifest: unknown): string[] {
  return Object.entries(Object(manifest))
    .filter(([table]) => /dependencies$/i.test(table))
    .flatMap(([, table]) => Object.entries(Object(table)))
    .map(([name, source]) => String(Object(source).package ?? name));
}

function membersOf(top: string, { manifest, patterns, read }: Kind): Member[] {
  const listed = patterns(top);
  const globs = Array.isArray(listed) ? listed.map((glob) => String(glob).replace(/^(!?)\.\/|\/$/g, '$1')) : [];
  const wanted = globs.filter((glob) => glob && !glob.startsWith('!'));
  if (wanted.length === 0) return [];
  const ignore = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
  const isListed = picomatch(wanted, { ignore });
  const depth = Math.max(...wanted.map((glob) => (glob.includes('**') ? DEEPEST : glob.split('/').length)));
  const found = foldersBelow(top, depth)
    .filter((dir) => isListed(path.relative(top, dir)) && lstat(path.join(dir, manifest)))
    .map((dir) => ({ dir, ...read(dir) }));
  const dirs = new Map(found.map(({ name, dir }) => [name, dir]));
  return found.map(({ dir, name, needs }) => ({
    dir,
    name: typeof name === 'string' ? name : undefined,
    needs: [...new Set(needs.flatMap((name) => dirs.get(name) ?? []))],
  }));
}

function foldersBelow(dir: string, depth: number): string[] {
  if (depth === 0) return [];
  return entriesIn(dir)
    .filter((entry) => entry.isDirectory() && !SKIPPED.test(entry.name))
    .map(({ name }) => path.join(dir, name))
    .sort()
    .flatMap((folder) => [folder, ...foldersBelow(folder, depth - 1)]);
}

function cargoToml(dir: string): Record<string, unknown> {
  return tried(() => parseToml(readText(path.join(dir, 'Cargo.toml')) ?? '')) ?? {};
}
