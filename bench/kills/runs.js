import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { write } from '../support.js';
import { requireSame } from './same.js';

// Each maker's edit is one system call, so that a turn has done all or nothing, and a twin can be compared with.

/** Quick commands end by themselves. These two stay unless Pawl ends them, and one leaves its process group. */
export const STRAYS = 'sleep 100 & setsid sleep 100 &';
const ITEM = '$(printf %s "$PAWL_ITEM" | tr -dc 0-9)';
const [TOKENS, COST] = [100, 0.25];
const RESULT = { type: 'result', subtype: 'success', total_cost_usd: COST, usage: { input_tokens: TOKENS } };

/** A stand-in for Claude Code, since a `command` spends nothing. */
function paidMaker(user, edit) {
  write(user.top, {
    'bin/claude': `#!/bin/sh
case $1 in --version) echo 2.1.358; exit ;; auth) echo '{"loggedIn":true}'; exit ;; esac
${STRAYS}
sleep 0.03; ${edit} || exit
echo "$PAWL_ATTEMPT${ITEM}" 2> /dev/null >> ${user.top}/logs/edits
sleep 0.03; echo '${JSON.stringify(RESULT)}'
`,
  });
  return { agent: 'claude', bin: path.join(user.top, 'bin/claude') };
}

function marks(...numbers) {
  const each = numbers.map((n) => `test -f marks/${n} || printf 'not '; echo 'ok - mark ${n}'`);
  return { run: `${STRAYS} echo 1..${numbers.length}; ${each.join('; ')}`, report: 'tap' };
}

/** A story in which the user runs a loop, and after a mishap resumes it. */
function running(name, loopOf, attend = async (_pawl, _user, run) => run) {
  return {
    name,
    async prepare(user) {
      await user.begin({ 'marks/kept': '' });
      // A default checker could be a real agent, or count as a maker's turn.
      user.start = user.loop({ checker: 'none', ...loopOf(user) });
    },
    async play(pawl, user, isAgain) {
      let run = isAgain ? await pawl('resume', '--yes') : undefined;
      if (!run || /no run yet/.test(run.error?.message)) run = await pawl(...user.start);
      run = await attend(pawl, user, run);
      assert.equal(run.outcome, 'success', run.said);
      user.run = run;
    },
    async hurt(user, { before }) {
      requireSame(await user.files(), before, 'The project has changed');
    },
    async look(user) {
      const { outcome, attempts, items, best, spend, gates } = user.run;
      requireCountedOnce(user);
      return {
        outcome,
        attempts: attempts.map(({ n, verdict }) => `${n} ${verdict}`),
        items: items?.map(({ id, outcome }) => `${id} ${outcome}`),
        gates,
        spent: spend.attempts,
        best: best.snapshot,
        patch: (await user.json('diff')).patch,
        sent: user.logged('sent'),
        files: await user.files(),
      };
    },
  };
}

/** A turn that was cut short may have spent without saying so. Every other is paid for, and none twice. */
function requireCountedOnce(user) {
  const edits = user.logged('edits');
  assert.deepEqual(edits, [...new Set(edits)], `A maker was called again for work that it had done: ${edits}`);
  const [project] = fs.readdirSync(path.join(user.state, 'projects'));
  const runs = path.join(user.state, 'projects', project, 'runs');
  const journals = fs.readdirSync(runs, { recursive: true }).filter((file) => file.endsWith('journal.jsonl'));
  const lines = journals.flatMap((file) => fs.readFileSync(path.join(runs, file), 'utf8').trim().split('\n'));
  const events = lines.map((line) => JSON.parse(line).event);
  const made = events.filter(({ type }) => type === 'made');
  const { attempts, tokens, cost } = user.run.spend;
  assert.equal(made.length, attempts, 'An attempt was handed in twice.');
  if (user.isUnpaid) return;
  const finished = made.filter(({ ending }) => ending.kind === 'done').length;
  const paid = tokens / TOKENS;
  assert(finished <= paid && paid <= attempts, `${paid} turns are paid for, of ${attempts}, and ${finished} finished.`);
  assert.equal(cost ?? 0, paid * COST);
}

/** Approves each action. For one that was cut short, the user looks whether it took effect. */
async function decide(pawl, user, run) {
  for (let rounds = 0; run.outcome === 'blocked' && rounds < 5; rounds++) {
    for (const { id, summary } of run.gates) {
      const isSent = user.logged('sent').some((to) => summary.includes(to));
      assert(!isSent || /may have taken effect/.test(summary), `It asks again for what was sent: ${summary}`);
      const answer = await pawl(isSent ? 'reject' : 'approve', id, '--yes');
      assert.equal(answer.code, 0, answer.said);
    }
    run = await pawl('resume', '--yes');
  }
  return run;
}

function sending(user) {
  const actions = ['ann@example.invalid', 'bob@example.invalid'].map((to) => ({ name: 'send', inputs: { to } }));
  const run = `${STRAYS} sleep 0.05; echo "$PAWL_INPUT_TO" >> ${user.top}/logs/sent; sleep 0.05`;
  user.isUnpaid = true;
  return {
    checks: { marks: marks(2) },
    actions: { send: { run, inputs: ['to'] } },
    maker: { command: `if [ $PAWL_ATTEMPT = 1 ]; then echo '${JSON.stringify({ actions })}'; else touch marks/2; fi` },
  };
}

export const RUNS = [
  running('run', (user) => ({
    checks: { marks: marks(1, 3) },
    guards: { kept: 'test -f marks/kept' },
    maker: paidMaker(
      user,
      'case $PAWL_ATTEMPT in 2) rm marks/kept ;; 4) touch marks/kept ;; *) touch marks/$PAWL_ATTEMPT ;; esac',
    ),
  })),
  running('race', (user) => ({
    checks: { marks: marks(1, 2) },
    candidates: 2,
    maker: paidMaker(user, 'touch marks/$PAWL_ATTEMPT'),
  })),
  running('list', (user) => ({
    discover: { run: `${STRAYS} echo '[{"id":1},{"id":2}]'`, workers: 2 },
    checks: { there: `${STRAYS} test -f marks/${ITEM}` },
    maker: paidMaker(user, `touch marks/${ITEM}`),
  })),
  running('action', sending, decide),
];
