import assert from 'node:assert/strict';
import { STRAYS } from './runs.js';
import { requireSame } from './same.js';

// With this many files, writing them is a fair share of the command's time.
const FILES = 30;
const WORK = `touch mark; sed -i 1s/old/maker/ notes; chmod +x tool; ln -s notes link
rm swap; mkdir swap; echo in > swap/in; rm -r gone
for n in $(seq ${FILES}); do echo new > src/$n; mkdir -p new/$n/deep; echo $n > new/$n/deep/file; done`;

/** A run has succeeded, and the user has since edited and committed a file that it edits too. */
async function finish(user) {
  const numbers = Array.from({ length: FILES }, (_, i) => i + 1);
  const many = numbers.flatMap((n) => [`src/${n}`, `gone/${n}/deep/file`]).map((file) => [file, `${file}\n`]);
  await user.begin({ ...Object.fromEntries(many), notes: 'old\n2\n3\n4\n5\n6\nold\n', tool: '', swap: '' });
  await user.sh('chmod 600 src/1 src/2 gone/1/deep/file swap');
  const loop = { checks: { mark: `${STRAYS} test -f mark` }, maker: { command: WORK } };
  assert.equal((await user.json(...user.loop(loop))).outcome, 'success');
  await user.sh("sed -i '$s/old/user/' notes; git commit -qm mine notes");
}

/** Repeats a command until it is through. An `undo` may have been through already. */
async function carryOut(pawl, args) {
  const { code, error, said } = await pawl(...args, '--yes');
  assert(code === 0 || (args[0] === 'undo' && /nothing to undo/.test(error.hint)), said);
}

function delivering(name, apply, isUndo) {
  const [forth, back] = isUndo ? [['undo'], apply] : [apply, ['undo']];
  const inPeace = (user, args) =>
    carryOut(async (...all) => {
      const { code, stdout, said } = await user.pawl([...all, '--json']);
      return { ...JSON.parse(stdout), code, said };
    }, args);
  return {
    name,
    async prepare(user) {
      await finish(user);
      if (isUndo) await inPeace(user, apply);
    },
    play: (pawl) => carryOut(pawl, forth),
    async hurt(user, { before, after, random }) {
      const now = await user.files();
      const whole = new Set([...before, ...after]);
      const torn = now.filter((line) => /^\d/.test(line) && !whole.has(line) && !line.includes('.pawl-apply'));
      assert.deepEqual(torn, [], `These files are neither old nor new: ${torn}`);
      // Either the project is as `status` says, or `status` says that it is not.
      const { stdout } = await user.pawl(['status']);
      const told = /^Applied +attempt/m.test(stdout) === isUndo ? before : after;
      if (!/cut\s+short/.test(stdout)) requireSame(now, told, 'The project is not as status says');
      if (random() < 0.6) return;
      // The user has second thoughts.
      await inPeace(user, back);
      requireSame(await user.files(), before, 'Going back did not restore the project');
    },
    async look(user) {
      const files = await user.files();
      if (!isUndo) await inPeace(user, back);
      return { files, undone: await user.files(), more: (await user.json('undo', '--yes')).error?.hint };
    },
  };
}

const BRANCH = ['apply', '--branch', 'work'];

export const DELIVERIES = [
  delivering('apply', ['apply'], false),
  delivering('apply --branch', BRANCH, false),
  delivering('undo', ['apply'], true),
];
