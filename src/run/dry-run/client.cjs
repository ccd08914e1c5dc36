// `pawl` as a maker has it on PATH. It leaves `check` as a line in a file, and waits for the run's answer in another.
const { spawnSync } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const POLL_MS = 50;
const SLOW_MS = 20_000;
/** The reply ends the message, so its end is enough. */
const MESSAGE_LENGTH = 20_000;

const args = process.argv.slice(2);
// The turn may be over, or the agent's own sandbox may bar the way. A hook that exits with 2 would hold the agent.
process.on('uncaughtException', ({ code, message }) => {
  process.stderr.write(`pawl: The run cannot be reached (${code ?? message}).\nRun the checks yourself.\n`);
  process.exit(args[0] === 'check' ? 2 : 0);
});
if (args[0] === 'check') ask({ args: args.slice(1) });
else if (args[0] === 'turn-ends') ask({ message: lastMessage() });
else passOn();

function lastMessage() {
  const input = JSON.parse(fs.readFileSync(0, 'utf8'));
  return String(input.last_assistant_message ?? input.prompt_response ?? '').slice(-MESSAGE_LENGTH);
}

function ask(question) {
  const id = randomUUID();
  const answers = path.join(__dirname, 'answers');
  // A hook runs outside the agent's own sandbox, so it must follow no link that the agent has laid.
  const { O_WRONLY, O_APPEND, O_NOFOLLOW } = fs.constants;
  const questions = fs.openSync(path.join(__dirname, 'in/questions'), O_WRONLY | O_APPEND | O_NOFOLLOW);
  const start = fs.statSync(answers).size;
  fs.writeSync(questions, `\n${JSON.stringify({ id, ...question })}\n`);

  const note = 'pawl: the checks still run. If this command is cut short they go on, so just give it again.\n';
  const slow = setTimeout(() => question.args && process.stderr.write(note), SLOW_MS);
  const poll = setInterval(() => {
    const lines = fs.readFileSync(answers).subarray(start).toString().split('\n').slice(0, -1);
    const line = lines.find((one) => one.includes(id));
    if (!line) return;
    const answer = JSON.parse(line);
    clearInterval(poll);
    clearTimeout(slow);
    process.stderr.write(answer.stderr ?? '');
    process.stdout.write(answer.stdout ?? '');
    process.exitCode = answer.code;
  }, POLL_MS);
}

/** Any other command is for an installed Pawl. */
function passOn() {
  const folders = (process.env.PATH ?? '').split(':').filter((folder) => folder !== path.join(__dirname, 'bin'));
  const { status, error } = spawnSync('pawl', args, {
    stdio: 'inherit',
    env: { ...process.env, PATH: folders.join(':') },
  });
  if (error) process.stderr.write('pawl: Within a turn there is only one command: pawl check\n');
  process.exitCode = status ?? 2;
}
