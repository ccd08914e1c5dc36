import fs from 'node:fs';
import path from 'node:path';
import { collect } from '../../../src/checks/reports/collect.ts';
import { shell } from '../../../src/system/process.ts';
import { site } from '../../support/folder.ts';

// Point this at another `node_modules` to try other versions of the runners.
const MODULES = process.env.PAWL_TEST_MODULES ?? path.resolve('node_modules');

/** A site with the runners installed, and on its PATH. */
export function project(files = {}, variables = {}) {
  const made = site({ 'package.json': '{}', ...files }, variables);
  fs.mkdirSync(path.join(made.dir, 'node_modules'), { recursive: true });
  for (const name of ['.bin', 'jest', 'mocha', 'tape', 'vitest']) {
    const target = path.join(MODULES, name);
    if (fs.existsSync(target)) fs.symlinkSync(target, path.join(made.dir, 'node_modules', name));
  }
  made.env.PATH = `${path.join(MODULES, '.bin')}:${made.env.PATH}`;
  return made;
}

/** Runs a command as a check does. `statuses` maps each id to its status. */
export async function check(where, command, source = 'auto') {
  fs.rmSync(where.scratch, { recursive: true });
  fs.mkdirSync(where.scratch);
  const collector = collect(source, where);
  const exit = await where.run({ argv: shell(command), env: collector.env, onLine: collector.line });
  const report = await collector.finish(exit.code);
  const statuses = report && Object.fromEntries(report.tests.map((test) => [test.id, test.status]));
  const find = (id) => report.tests.find((test) => test.id === id);
  return { ...exit, report, statuses, find };
}

export function scripts(commands) {
  return JSON.stringify({ scripts: commands });
}
