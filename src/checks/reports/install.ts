import fs from 'node:fs';
import path from 'node:path';
import { which } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { quoted } from '../../system/quote.ts';
import type { Site } from '../../system/site.ts';
import { HOOKS } from './hook-files.ts';
import cargoShim from './hooks/cargo.sh?raw';
import goShim from './hooks/go.sh?raw';
import pythonShim from './hooks/python.sh?raw';
import shimStart from './hooks/shim-start.sh?raw';
import { SKIPPED_PROGRAMS, STAGES } from './stages.ts';

const TOOL_SHIMS: Record<string, string> = { cargo: cargoShim, go: goShim };

/** A part, as the hooks read it. */
export interface Selection {
  roots: string[];
  /** For each file, the ids that are asked for without the file in front. None stands for the whole file. */
  files: Record<string, string[]>;
}

/** What a shim knows, as variables of the shell. */
type ShimSettings = Record<'dir' | 'logs' | 'node' | 'part', string>;

/**
 * Where pytest writes JUnit when the plugin is absent. It expands the variables: `$PWD` keeps packages apart, and
 * only a pytest that a test started has the other one, which gives its report another name.
 */
export const PYTEST_FALLBACK = '$PYTEST_CURRENT_TEST.xml';

export function logFolder(site: Site): string {
  return path.join(site.scratch, 'pawl-logs');
}

/** Writes the hooks to the scratch folder, and returns the variables that make runners load them. */
export function installHooks(site: Site, selection?: Selection): Env {
  const dir = path.join(site.scratch, 'pawl-hooks');
  const logs = logFolder(site);
  const flag = `--require ${JSON.stringify(path.join(dir, 'preload.cjs'))}`;
  const junit = `--junitxml=${logs}/pytest/$PWD/${PYTEST_FALLBACK}`;
  const additions = [
    { name: 'NODE_OPTIONS', value: flag, separator: ' ' },
    { name: 'PYTHONPATH', value: dir, separator: ':' },
    { name: 'PYTEST_ADDOPTS', value: quoted(junit), separator: ' ' },
  ];
  const settings = { dir, logs, node: process.execPath, part: selection ? 'yes' : '' };
  const shims = toolShims(settings, site.env.PATH);
  if (findsThisNode(site.env.PATH)) shims['bin/node'] = nodeShim(flag);
  if (Object.keys(shims).length > 0) additions.push({ name: 'PATH', value: path.join(dir, 'bin'), separator: ':' });
  const pythons = pythonShims(settings, site.env.PATH);
  if (Object.keys(pythons).length > 0)
    additions.push({ name: 'PATH', value: path.join(dir, 'python'), separator: ':' });
  const files: Record<string, string> = { ...HOOKS, ...shims, ...pythons };
  files['settings.json'] = JSON.stringify({ dir, logs, junit, additions, selection, stages: selection && STAGES });

  fs.mkdirSync(logs, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), text, { mode: 0o755 });
  }
  const env: Env = { PAWL_HOOKS: dir };
  for (const { name, value, separator } of additions) {
    const rest = env[name] ?? site.env[name];
    env[name] = rest ? value + separator + rest : value;
  }
  return env;
}

/** A tool that is not installed gets no shim, so `command -v go` still tells the truth. */
function toolShims(settings: ShimSettings, searchPath?: string): Record<string, string> {
  const shims: Record<string, string> = {};
  for (const name of [...Object.keys(TOOL_SHIMS), ...(settings.part ? SKIPPED_PROGRAMS : [])]) {
    const real = which(name, searchPath);
    if (!real || !path.isAbsolute(real)) continue;
    shims[`bin/${name}`] = script({ real, ...settings }, shimStart, TOOL_SHIMS[name] ?? 'exec "$pawl_real" "$@"');
  }
  return shims;
}

function script(variables: Record<string, string>, ...bodies: string[]): string {
  const lines = Object.entries(variables).map(([name, value]) => `pawl_${name}=${quoted(value)}`);
  return ['#!/bin/sh', ...lines, ...bodies].join('\n');
}

/** Puts the hook back for a script such as `NODE_OPTIONS=--experimental-vm-modules jest`. */
function nodeShim(flag: string): string {
  return [
    '#!/bin/sh',
    `flag=${quoted(flag)}`,
    'case "$NODE_OPTIONS" in *"$flag"*) ;; *) export NODE_OPTIONS="$flag $NODE_OPTIONS" ;; esac',
    `exec ${quoted(process.execPath)} "$@"`,
    '',
  ].join('\n');
}

/**
 * Put the hook back for `PYTHONPATH=src python -m unittest`. They have a folder of their own, which leaves PATH so that
 * the real program is found, while the other shims stay for what a Python script starts.
 */
function pythonShims(settings: ShimSettings, searchPath?: string): Record<string, string> {
  const names = ['python', 'python3'].filter((name) => which(name, searchPath));
  return Object.fromEntries(names.map((name) => [`python/${name}`, script({ name, ...settings }, pythonShim)]));
}

/** The shim may not change which Node runs, so it never stands in front of a version manager's own. */
function findsThisNode(searchPath?: string): boolean {
  const first = which('node', searchPath);
  return first !== undefined && fs.realpathSync(first) === process.execPath;
}
