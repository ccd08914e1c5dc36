// Where the time of attempt.js, first.js and tick.js goes, in the sandbox.
// A child is charged only for the time in which Pawl does nothing but wait, so no faster code of Pawl's would save it.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { EDIT, FAILS, MEND, TAP } from './profile/turns.js';
import { CLI, inScratch, largeProject, median, NO_CERTIFICATES, time } from './support.js';

const RECORD = fileURLToPath(new URL('profile/record.cjs', import.meta.url));
const ATTEMPTS = 15;
const ROUNDS = 5;
/** Past this, git and Pawl trust a file's times, and do not read it again. */
const SETTLE_MS = 3100;
const LOOP = { goal: 'Stay green', checks: { green: 'true' }, maker: { command: 'false' }, trigger: { every: '1s' } };

/** Where several run at once, the first of these is charged. */
const KINDS = {
  'writing copies': /^git .*\b(read-tree|checkout)\b/,
  'scanning copies': /^git (diff-files|ls-files -z --others)/,
  'sandboxed commands': /^\S*bwrap /,
  'other git': /^git /,
};

function marksOf(dir, args, state = process.env.PAWL_HOME) {
  const file = `${dir}/../marks.json`;
  const env = { ...process.env, ...NO_CERTIFICATES, BENCH_MARKS: file, PAWL_HOME: state, PAWL_SANDBOX: 'require' };
  spawnSync(process.execPath, ['--require', RECORD, CLI, ...args], { cwd: dir, env, stdio: 'ignore' });
  return [{ at: 0, idle: 0 }, ...JSON.parse(fs.readFileSync(file, 'utf8'))];
}

/** The milliseconds of each kind between two marks. */
function shares(marks, from = 0, to = marks.length - 1) {
  const ms = {
    ...Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, 0])),
    'starting them': 0,
    'Node and Pawl': 0,
  };
  const running = new Map();
  for (const [i, mark] of marks.slice(0, to).entries()) {
    if (mark.command) running.set(mark.starts, mark.command);
    running.delete(mark.ends);
    if (i < from) continue;
    const next = marks[i + 1];
    const kind = Object.keys(KINDS).find((one) => [...running.values()].some((command) => KINDS[one].test(command)));
    const waited = kind ? next.idle - mark.idle : 0;
    if (kind) ms[kind] += waited;
    ms[next.isSpawned ? 'starting them' : 'Node and Pawl'] += next.at - mark.at - waited;
  }
  return ms;
}

function show(title, rounds, unit) {
  const cells = Object.keys(rounds[0]).map((kind) => [kind, median(rounds.map((round) => round[kind])) / unit]);
  console.log(`${title} (${unit.toFixed(0)} ms)`);
  for (const [kind, share] of cells) console.log(`  ${kind.padEnd(22)}${share.toFixed(1)}x`);
}

/** The marks of a run, and those at which its maker starts. */
function run(dir, check, maker, attempts, state) {
  const flags = ['--check', check, '--agent-command', maker, '--attempts', String(attempts)];
  const marks = marksOf(dir, ['run', 'Be measured', ...flags], state);
  const turns = marks.flatMap(({ command }, i) => (command?.endsWith(maker) ? i : []));
  if (turns.length !== attempts) throw new Error(`The maker had ${turns.length} of ${attempts} turns`);
  return { marks, turns };
}

const typical = (measure) => median(Array.from({ length: 11 }, measure));

await inScratch(async (dir) => {
  await largeProject(dir, 20_000, { passing: '0\n', 'idle.yaml': JSON.stringify(LOOP) });
  execFileSync('git', ['repack', '-adq'], { cwd: dir });

  const firsts = Array.from({ length: ROUNDS }, (_, round) => {
    execFileSync('sync');
    const git = time('git', ['worktree', 'add', '--detach', `${dir}/../worktree-${round}`], dir);
    execFileSync('sync');
    const { marks, turns } = run(dir, 'false', EDIT, 1, `${dir}/../state-${round}`);
    return { git, ms: shares(marks, 0, turns[0]) };
  });
  const worktree = median(firsts.map(({ git }) => git));
  show(
    'Until the first maker, in git worktree add',
    firsts.map(({ ms }) => ms),
    worktree,
  );

  run(dir, TAP, MEND, 1);
  await delay(SETTLE_MS);
  for (const [title, check, maker] of [
    ['A losing attempt', FAILS, EDIT],
    ['A promotion', TAP, MEND],
  ]) {
    const { marks, turns } = run(dir, check, maker, ATTEMPTS);
    const attempts = turns.slice(1).map((end, i) => shares(marks, turns[i], end));
    show(
      `${title}, in git status`,
      attempts,
      typical(() => time('git', ['status'], dir)),
    );
  }

  const ticks = Array.from({ length: ROUNDS }, () => shares(marksOf(dir, ['serve', 'idle.yaml', '--once'])));
  show(
    'An idle tick, in node -e 0',
    ticks,
    typical(() => time(process.execPath, ['-e', '0'])),
  );
});
