import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';

// Pawl picks a default maker or checker from PATH, and one that no test has led to a scripted model would call its vendor.

/** Puts a program that fails in the place of a real agent, which Pawl then takes to be not installed. */
export function hide(agent) {
  const script = `#!/bin/sh\necho 'The tests hide ${agent}. Call scriptedModel() or reveal() first.' >&2\nexit 127\n`;
  fs.writeFileSync(coverOf(agent), script, { mode: 0o755 });
}

/** Lets this test find the real programs. */
export function reveal(...agents) {
  // A bench has no covers.
  if (!process.env.PAWL_TEST_COVERS) return;
  for (const agent of agents.filter((one) => fs.existsSync(coverOf(one)))) {
    fs.rmSync(coverOf(agent));
    onTestFinished(() => hide(agent));
  }
}

function coverOf(agent) {
  return path.join(process.env.PAWL_TEST_COVERS, agent);
}
