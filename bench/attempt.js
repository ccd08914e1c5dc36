// The cost of one attempt on a large tree, beside goaly and a bare shell loop. The agent and the check are instant, so
// the slope between a short and a long run is the loop's own cost.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { EDIT, FAILS, MEND, TAP } from './profile/turns.js';
import { CLI, figure, inScratch, largeProject, median, time, write } from './support.js';

const FILES = Number(process.argv[2] ?? 20_000);
const [SHORT, LONG, ROUNDS] = [3, 23, 3];
/** Long enough for the work that Pawl does during a turn. */
const TURN_MS = 300;
/** The goals are 2 and 5, which the scans and commands alone exceed: see profile.js. */
const MOST = { losing: 4.5, promotion: 18 };
const RIVAL = 'goaly@0.2.6';

const RESULT = '{"type":"result","subtype":"success","is_error":false,"result":"Done","session_id":"bench"}';

await inScratch(async (dir) => {
  const top = path.dirname(dir);
  await largeProject(dir, FILES, { passing: '0\n' });
  execFileSync('npm', ['install', '--silent', '--ignore-scripts', '--prefix', `${top}/rival`, RIVAL]);
  // goaly takes no command as its agent, so a script stands in for `claude`.
  write(top, { 'bin/claude': `#!/bin/sh\n${EDIT}\necho . >> ${top}/turns\necho '${RESULT}'\n` });
  const env = { PATH: `${top}/bin:${process.env.PATH}`, HOME: top, PAWL_HOME: process.env.PAWL_HOME };

  const run = (argv, more = {}) =>
    spawnSync(argv[0], argv.slice(1), { cwd: dir, env: { ...env, ...more }, encoding: 'utf8' });
  const pawl = (sandbox, check, command, verdict) => (attempts) => {
    const flags = ['--check', check, '--agent-command', command, '--attempts', String(attempts), '--json'];
    const { stdout } = run([process.execPath, CLI, 'run', 'Be measured', ...flags], { PAWL_SANDBOX: sandbox });
    return JSON.parse(stdout).attempts.filter((attempt) => attempt.verdict === verdict).length;
  };
  const turns = (argv) => {
    fs.writeFileSync(`${top}/turns`, '');
    run(argv);
    return fs.readFileSync(`${top}/turns`, 'utf8').length / 2;
  };
  const goaly = [`${top}/rival/node_modules/.bin/goaly`, 'run', '--goal', 'Be measured', '--verify-cmd', FAILS];
  const loops = {
    shell: (attempts) => turns(['sh', '-c', `for i in $(seq ${attempts}); do claude; (${FAILS}) && break; done`]),
    goaly: (attempts) => turns([...goaly, '--autonomous', '--no-setup', '--max-iterations', String(attempts)]),
    sandbox: pawl('require', FAILS, EDIT, 'no-gain'),
    off: pawl('off', FAILS, EDIT, 'no-gain'),
    'slow turn': pawl('require', FAILS, `sleep ${TURN_MS / 1000}; ${EDIT}`, 'no-gain'),
    'promotion, sandbox': pawl('require', TAP, MEND, 'promoted'),
    'promotion, off': pawl('off', TAP, MEND, 'promoted'),
  };

  function timed(name, attempts) {
    const start = performance.now();
    const made = loops[name](attempts);
    const ms = performance.now() - start;
    if (made !== attempts) throw new Error(`${name} made ${made} of ${attempts} attempts`);
    execFileSync('sh', ['-c', 'rm -rf .goaly; git checkout -q src/0/0/0.js'], { cwd: dir });
    return ms;
  }

  const slopes = Object.fromEntries(Object.keys(loops).map((name) => [name, []]));
  const statuses = [];
  timed('promotion, off', SHORT);
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of Object.keys(loops)) {
      const short = timed(name, SHORT);
      slopes[name].push((timed(name, LONG) - short) / (LONG - SHORT));
      // Between the runs, so that both feel the same load.
      for (let i = 0; i < 3; i++) statuses.push(time('git', ['status'], dir));
    }
  }

  const status = median(statuses);
  const show = (title, name, most, less = 0) => {
    const ms = median(slopes[name]) - less;
    figure(title, ms / status, 'x', { most, detail: `${ms.toFixed(0)} ms; git status ${status.toFixed(0)} ms` });
  };
  show('A shell loop', 'shell');
  show(RIVAL, 'goaly');
  show('Losing attempt, in the sandbox', 'sandbox', MOST.losing);
  show('The same, less a turn that takes time', 'slow turn', MOST.losing, TURN_MS);
  show('Losing attempt, without it', 'off', MOST.losing);
  show('Promotion, in the sandbox', 'promotion, sandbox', MOST.promotion);
  show('Promotion, without it', 'promotion, off', MOST.promotion);
  for (const name of ['sandbox', 'off']) {
    figure(`Losing attempt against goaly's, ${name}`, median(slopes[name]) / median(slopes.goaly), 'x', {
      most: 0.333,
    });
  }
});
