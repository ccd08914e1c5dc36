import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';
import { AGENT_NAMES } from '../../src/core/agent.ts';
import { hide } from './hidden.ts';

// Runs before each test file. Only what is installed is hidden, so `needs()` still tells what is there.

const { PATH } = process.env;
const covers = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-covers-')));
// Some tests run as another user.
fs.chmodSync(covers, 0o755);
Object.assign(process.env, { PAWL_TEST_COVERS: covers, PATH: `${covers}:${PATH}` });
for (const agent of AGENT_NAMES) {
  if (PATH.split(':').some((folder) => fs.existsSync(path.join(folder, agent)))) hide(agent);
}

afterAll(() => fs.rmSync(covers, { recursive: true }));
