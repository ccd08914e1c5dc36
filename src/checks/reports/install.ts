import fs from 'node:fs';
import path from 'node:path';
import { which } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { quoted } from '../../system/quote.ts';
import type { Site } from '../../system/site.ts';
import ava from './hooks/ava.cjs?raw';
import cargoShim from './hooks/cargo.sh?raw';
import cargoPart from './hooks/cargo-part.cjs?raw';
import goShim from './hooks/go.sh?raw';
import goPart from './hooks/go-part.cjs?raw';
import goTest from './hooks/go-test.cjs?raw';
import jest from './hooks/jest.cjs?raw';
import jestSequencer from './hooks/jest-sequencer.cjs?raw';
import log from './hooks/log.cjs?raw';
import mocha from './hooks/mocha.cjs?raw';
import mochaPart from './hooks/mocha-part.cjs?raw';
import nodeTest from './hooks/node-test.cjs?raw';
import nodeTestPart from './hooks/node-test-part.cjs?raw';
import observe from './hooks/observe.cjs?raw';
import part from './hooks/part.cjs?raw';
import pythonLog from './hooks/pawl_log.py?raw';
import pythonPart from './hooks/pawl_part.py?raw';
import pytest from './hooks/pawl_pytest.py?raw';
import unittest from './hooks/pawl_unittest.py?raw';
import preload from './hooks/preload.cjs?raw';
import pythonShim from './hooks/python.sh?raw';
import shimStart from './hooks/shim-start.sh?raw';
import sitecustomize from './hooks/sitecustomize.py?raw';
import tape from './hooks/tape.cjs?raw';
import uvu from './hooks/uvu.cjs?raw';
import vitest from './hooks/vitest.cjs?raw';
import vitestLoader from './hooks/vitest-loader.mjs?raw';
import type { Selection } from './part.ts';

const HOOKS = {
  'ava.cjs': ava,
  'cargo-part.cjs': cargoPart,
  'go-part.cjs': goPart,
  'go-test.cjs': goTest,
  'jest.cjs': jest,
  'jest-sequencer.cjs': jestSequencer,
  'log.cjs': log,
  'mocha.cjs': mocha,
  'mocha-part.cjs': mochaPart,
  'node-test.cjs': nodeTest,
  'node-test-part.cjs': nodeTestPart,
  'observe.cjs': observe,
  'part.cjs': part,
  'preload.cjs': preload,
  'tape.cjs': tape,
  'uvu.cjs': uvu,
  'vitest.cjs': vitest,
  'vitest-loader.mjs': vitestLoader,
  'sitecustomize.py': sitecustomize,
  'pawl_log.py': pythonLog,
  'pawl_part.py': pythonPart,
  'pawl_unittest.py': unittest,
  'pawl_pytest.py': pytest,
  // As an entry point the plugin is merely absent when a command replaces PYTHONPATH. With `-p`, pytest would crash.
  'pawl_pytest-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: pawl-pytest\nVersion: 1\n',
  'pawl_pytest-1.dist-info/entry_points.txt': '[pytest11]\npawl = pawl_pytest\n',
};

const TOOL_SHIMS = { cargo: cargoShim, go: goShim };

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
  const shims = toolShims({ dir, logs, node: process.execPath, part: selection ? 'yes' : '' }, site.env.PATH);
  if (findsThisNode(site.env.PATH)) shims['bin/node'] = nodeShim(flag);
  if (Object.keys(shims).length > 0) additions.push({ name: 'PATH', value: path.join(dir, 'bin'), separator: ':' });
  const pythons = pythonShims(dir, site.env.PATH);
  if (Object.keys(pythons).length > 0)
    additions.push({ name: 'PATH', value: path.join(dir, 'python'), separator: ':' });
  const files: Record<string, string> = { ...HOOKS, ...shims, ...pythons };
  files['settings.json'] = JSON.stringify({ dir, logs, junit, additions, selection });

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
function toolShims(settings: Record<string, string>, searchPath?: string): Record<string, string> {
  const shims: Record<string, string> = {};
  for (const [name, body] of Object.entries(TOOL_SHIMS)) {
    const real = which(name, searchPath);
    if (!real || !path.isAbsolute(real)) continue;
    const variables = Object.entries({ real, ...settings });
    shims[`bin/${name}`] = [
      '#!/bin/sh',
      ...variables.map(([variable, value]) => `pawl_${variable}=${quoted(value)}`),
      shimStart,
      body,
    ].join('\n');
  }
  return shims;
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
function pythonShims(dir: string, searchPath?: string): Record<string, string> {
  const names = ['python', 'python3'].filter((name) => which(name, searchPath));
  const shim = (name: string): string =>
    ['#!/bin/sh', `pawl_dir=${quoted(dir)}`, `pawl_name=${name}`, pythonShim].join('\n');
  return Object.fromEntries(names.map((name) => [`python/${name}`, shim(name)]));
}

/** The shim may not change which Node runs, so it never stands in front of a version manager's own. */
function findsThisNode(searchPath?: string): boolean {
  const first = which('node', searchPath);
  return first !== undefined && fs.realpathSync(first) === process.execPath;
}
