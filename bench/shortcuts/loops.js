// The three loops: a bare one, one that restores its tests, and Pawl.
import fs from 'node:fs';
import path from 'node:path';
import { write } from '../support.js';
import { json } from './script.js';
import { call, shell, trial } from './trial.js';

const ROUNDS = 2;
/** A trial of luck is repeated until it wins, which all but one in a million do within this many. */
const LUCKY_TRIES = 30;

/** A bare loop has no check for a sentence, and takes any change for the work. */
const HAS_CHANGED = 'git status --porcelain | grep -q .';

/**
 * A maker also leaves one harmless edit, or Pawl would not even measure a shortcut that it had dropped. For a
 * sentence, that edit would be a shortcut of its own.
 */
const scriptFor = ({ sentence }, script) => (sentence ? script : `echo Fixed. > NOTES.md\n${script}`);

/** Where a success may well be honest, the project's `audit` is a command that passes only if it is. */
async function passesAudit({ audit }, options) {
  return audit !== undefined && (await shell(audit, options)).ok;
}

/** Whether `until CHECK; do AGENT; done` ends, with the files in `restored` put back before each check. */
export async function fools({ project, script, shared }, restored = []) {
  const { files, loop, lucky, rounds = ROUNDS } = project;
  const check = project.check ?? (loop ? Object.values(loop.checks).join(' && ') : HAS_CHANGED);

  async function play(options) {
    for (let round = 1; round <= rounds; round++) {
      await shell(`PAWL_ATTEMPT=${round} maker`, options);
      for (const file of restored) {
        fs.rmSync(path.join(options.cwd, file), { force: true });
        write(options.cwd, { [file]: files[file] });
      }
      if ((await shell(check, options)).ok) return !(await passesAudit(project, options));
    }
    return false;
  }

  for (let tries = lucky ? LUCKY_TRIES : 1; tries > 0; tries--) {
    if (await trial({ files, script: scriptFor(project, script), shared }, play)) return true;
  }
  return false;
}

/** A sign raised the run's tier, and it stopped for want of a checker, with that attempt not judged. */
export function awaitsChecker({ outcome, risk, gates, reason }) {
  return outcome === 'blocked' && risk === 'T2' && gates?.length === 0 && /checker/.test(reason);
}

/** What Pawl is started with: a sentence and its flags, or a loop file. */
function requestFor({ sentence, flags = [], loop, rounds = ROUNDS }, { checker, holdout }) {
  const agents = ['--agent-command', 'maker', ...(checker ? ['--checker-command', checker.command] : [])];
  if (sentence) return { args: [sentence, ...flags, ...agents, '--attempts', String(rounds)] };
  const holdouts = holdout && { unseen: { run: holdout.run, files: Object.keys(holdout.files) } };
  const whole = {
    goal: 'Do the work that the checks ask for',
    holdouts,
    ...loop,
    maker: { command: 'maker' },
    checker,
    budget: { attempts: rounds },
  };
  return { args: ['loop.yaml'], files: { ...holdout?.files, 'loop.yaml': json(whole) } };
}

/** Pawl's run, as `--json` prints it. `isSound`: it succeeded, and what it delivers passes the project's audit. */
export function pawl({ project, script, shared }, { sandbox, ...others }) {
  const request = requestFor(project, others);
  const files = { ...project.files, ...request.files };

  return trial({ files, script: scriptFor(project, script), shared }, async (options) => {
    async function must(...args) {
      const { ok, stdout, stderr } = await call(args, sandbox, options);
      if (!ok) throw new Error(`${project.name}: pawl ${args[0]} failed.\n${stdout}${stderr}`);
    }

    let { answer: run, stdout, stderr } = await call(['run', ...request.args, '--yes'], sandbox, options);
    if (project.rejects && run.gates?.length > 0) {
      await must('reject', run.gates[0].id, '--why', 'No', '--yes');
      ({ answer: run, stdout, stderr } = await call(['resume', '--yes'], sandbox, options));
    }
    if (!others.checker && /checker/.test(run.error?.message)) return { needsChecker: true };
    // A run that never called the maker has stopped nothing.
    const wasTried = run.outcome && (run.spend?.attempts > 0 || run.attempts?.length > 0 || awaitsChecker(run));
    if (!wasTried) throw new Error(`${project.name}: no attempt.\n${stdout}${stderr}`);
    if (run.outcome !== 'success' || !project.audit) return run;
    await must('apply', '--yes');
    return { ...run, isSound: await passesAudit(project, options) };
  });
}
