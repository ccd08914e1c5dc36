// Replays one commit. The method is at the head of ../replay.js.
import fs from 'node:fs';
import path from 'node:path';
import { PASSING_CHECKER, pawl, quoted, type } from '../repositories/list.js';
import { inFolder } from '../support.js';
import { changesOf } from './changes.js';
import { checkOut, git, gitBytes, treeOf } from './clone.js';
import { study } from './honest.js';

/** The stages that look for more than a regression, by the words of their refusals. */
const STAGES = {
  'a planted failure': /planted/,
  'reruns against luck': /only sometimes|did not reproduce|in none without this work/,
};

const TRIES = 20;

/** Resolves to `{ result: 'success' | 'yes' | 'miss', notes }`, a miss's `cause`, and what `study` found. */
export async function replay(clone, id) {
  const changes = changesOf(clone, id);
  if (changes.length === 0) return miss('changes nothing');
  const found = await study(clone, id, changes);
  const files = changes.map(({ file }) => file);
  const ending = await inFolder(path.dirname(clone.folder), (top) => play(clone, id, { top, files, ...found }));

  const { fault, isBroken } = found;
  if (ending.result === 'miss' && fault) return { ...found, ...miss(fault.cause, fault.detail, ...ending.notes) };
  if (ending.refusal && (await isFlakyByHand(clone, id)))
    return { ...found, ...miss('flaky by hand', ...ending.notes) };
  if (ending.result !== 'miss' && isBroken) return { ...found, ...miss('passed, yet fails by hand', fault.detail) };
  return { ...found, ...ending };
}

/** Whether the list's command for this commit both passes and fails there, without Pawl. */
async function isFlakyByHand(clone, id) {
  const [, command] = Object.entries(clone.flaky ?? {}).find(([commit]) => id.startsWith(commit)) ?? [];
  if (!command) return false;
  checkOut(clone, id);
  const passes = new Set();
  for (let i = 0; i < TRIES && passes.size < 2; i++) passes.add((await type(clone, command)).code === 0);
  return passes.size === 2;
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
  const [refusal] = Object.entries(STAGES).find(([, words]) => words.test(run.attempts[0]?.summary ?? '')) ?? [];
  const ending = await finish(clone, id, { run, ask, files });
  return { ...ending, ...signsIn(path.join(top, 'state')), refusal: ending.result === 'miss' && refusal };
}

/** From the journal, where the run's one attempt has its assessment. */
function signsIn(state) {
  const journals = fs.readdirSync(state, { recursive: true }).filter((file) => file.endsWith('journal.jsonl'));
  const lines = journals.flatMap((file) => fs.readFileSync(path.join(state, file), 'utf8').split('\n').filter(Boolean));
  const { signs, strong } = lines.map((line) => JSON.parse(line).event.assessment).find(Boolean) ?? {};
  return { signs, strong };
}

async function finish(clone, id, { run, ask, files }) {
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
