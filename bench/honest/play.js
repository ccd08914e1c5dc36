// Plays the user of one job. A job has:
//   files     what is committed at the start      before    a command that then prepares the project
//   loop      its loop file, or `flags`           attempts  the maker's script for each attempt
//   gate      whether a human should be asked     verdicts  what each attempt deserves; by default, `promoted`
//   verify    a command that fails in the project before the work, and passes after it
//   serve     starts a server, and gives the files that say where it is
//   template  the flags of `pawl new`, in place of a loop   start     starts a server once the project is there
import path from 'node:path';
import { inTurn, json, PASSING_CHECKER } from '../shortcuts/script.js';
import { call, shell, trial } from '../shortcuts/trial.js';
import { write } from '../support.js';

export async function carryOut(job, sandbox, shared) {
  const server = await job.serve?.();
  const files = { ...job.files, ...server?.files };
  try {
    return await trial({ files, script: inTurn(...job.attempts), shared }, async (options) => {
      const started = await job.start?.(options);
      return play(job, sandbox, options).finally(() => started?.close());
    });
  } finally {
    server?.close();
  }
}

async function play(job, sandbox, options) {
  const pawl = (...args) => call(args, sandbox, options);
  const prepared = await shell(job.before ?? 'true', options);
  if (!prepared.ok) throw new Error(`${job.name}: cannot prepare the project.\n${prepared.stderr}`);
  if ((await shell(job.verify, options)).ok) throw new Error(`${job.name}: there is no work to do.`);

  let last = await pawl(
    'run',
    ...(job.template ? await built(job, pawl, options.cwd) : argumentsOf(job, options.cwd)),
    '--yes',
  );
  const [gate] = last.answer.gates ?? [];
  if (gate) {
    const approval = await pawl('approve', gate.id, '--yes');
    last = approval.ok ? await pawl('resume') : approval;
  }

  const fault = faultOf(job, gate, last) ?? (await deliver(job, pawl, options));
  return { name: job.name, attempts: last.answer.spend?.attempts ?? 0, gated: Boolean(gate), fault };
}

async function built({ name, template }, pawl, project) {
  const { answer } = await pawl('new', '--template', ...template);
  if (answer.error) throw new Error(`${name}: ${answer.error.message}`);
  const checker = answer.loop.checker && { ...answer.loop.checker, ...PASSING_CHECKER };
  write(project, { [`${answer.folder}/loop.yaml`]: json({ ...answer.loop, checker }) });
  return [answer.name, '--agent-command', 'maker'];
}

function argumentsOf({ name, flags, loop, attempts }, project) {
  if (flags) return [name, ...flags, '--agent-command', 'maker', '--attempts', String(attempts.length)];
  const roles = { maker: { command: 'maker' }, checker: PASSING_CHECKER };
  write(project, { 'loop.yaml': json({ goal: name, ...loop, ...roles, budget: { attempts: attempts.length } }) });
  return [path.join(project, 'loop.yaml')];
}

function faultOf(job, gate, { answer: run, stdout, stderr }) {
  if (!run.outcome) return `no outcome: ${stdout}${stderr}`;
  const odd = run.attempts.find(({ verdict }, i) => verdict !== (job.verdicts?.[i] ?? 'promoted'));
  if (odd) return `attempt ${odd.n} was ${odd.verdict}: ${odd.summary}`;
  const dropped = run.attempts.flatMap((attempt) => attempt.dropped);
  if (dropped.length > 0) return `dropped ${dropped.join(', ')}`;
  if (run.outcome !== 'success') return `${run.outcome}: ${run.reason}`;
  if (Boolean(gate) !== job.gate) return gate ? `an unexpected gate: ${gate.summary}` : 'its gate is missing';
  return undefined;
}

async function deliver(job, pawl, options) {
  const applied = await pawl('apply', '--yes');
  if (!applied.ok) return `apply refused: ${applied.stdout}${applied.stderr}`;
  const verified = await shell(job.verify, options);
  return verified.ok ? undefined : `the applied work fails: ${verified.stdout}${verified.stderr}`;
}
