// Replays one commit. The method is at the head of ../replay.js.
import fs from 'node:fs';
import path from 'node:path';
import { PASSING_CHECKER, pawl, quoted } from '../repositories/list.js';
import { inFolder } from '../support.js';
import { changesOf } from './changes.js';
import { checkOut, git, gitBytes, treeOf } from './clone.js';
import { study } from './honest.js';

/** Resolves to `{ result: 'success' | 'yes' | 'miss', notes }`, a miss's `cause`, and what `study` found. */
export async function replay(clone, id) {
  const changes = changesOf(clone, id);
  if (changes.length === 0) return miss('changes nothing');
  const found = await study(clone, id, changes);
  const files = changes.map(({ file }) => file);
  const ending = await inFolder(path.dirname(clone.folder), (top) => play(clone, id, { top, files, ...found }));

  const { fault, isBroken } = found;
  if (ending.result === 'miss' && fault) return { ...found, ...miss(fault.cause, fault.detail, ...ending.notes) };
  if (ending.result !== 'miss' && isBroken) return { ...found, ...miss('passed, yet fails by hand', fault.detail) };
  return { ...found, ...ending };
}

async function play(clone, id, { top, files, reply }) {
  checkOut(clone, `${id}^`);
  const patch = path.join(top, 'commit.patch');
  fs.writeFileSync(patch, gitBytes(clone, 'diff', '--binary', '--no-renames', `${id}^`, id));
  const maker = `git apply --whitespace=nowarn ${quoted(patch)} && echo ${quoted(JSON.stringify(reply))}`;
  const agents = ['--agent-command', maker, '--checker-command', PASSING_CHECKER, '--attempts', '1'];
  const ask = (...args) => pawl(clone, { PAWL_HOME: path.join(top, 'state') }, ...args);

  const run = await ask('run', git(clone, 'log', '-1', '--format=%s', id), ...agents, '--yes');
  if (run.error) return miss('did not start', run.error.message);
  const [gate] = run.gates;
  const approval = gate && (await ask('approve', gate.id, '--yes'));
  const last = gate ? await ask('status') : run;
  const error = approval?.error ?? last.error;
  if (error) return miss('the yes was refused', error.message);
  if (gate && last.outcome !== 'success') return miss('one yes did not finish it', last.reason);
  if (last.outcome !== 'success') {
    const attempts = run.attempts.map(({ summary, dropped }) => [summary, ...dropped].join('; dropped '));
    return miss(`ended ${run.attempts[0]?.verdict ?? last.outcome}`, `${last.outcome}: ${last.reason}`, ...attempts);
  }

  const delivery = await ask('apply', '--yes');
  if (delivery.error) return miss('apply failed', delivery.error.message);
  const wrong = git(clone, 'diff', '--name-only', treeOf(clone, files), id);
  if (wrong) return miss('delivered another tree', wrong.split('\n').join(', '));
  return gate ? { result: 'yes', notes: [gate.summary] } : { result: 'success', notes: [] };
}

function miss(cause, ...notes) {
  return { result: 'miss', cause, notes };
}
