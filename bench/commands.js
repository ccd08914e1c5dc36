// The commands, the library and the page's requests, on a small project and on some that are large in one way.
// `node bench/commands.js WORD` plays the scenes with that word, and lists every time.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { read } from '../dist/index.js';
import { SCENES } from './commands/scenes.js';
import { CLI, figure, inScratch, median, NO_CERTIFICATES, time } from './support.js';

const BEFORE = ['doctor', 'lint', 'preview', 'run --yes'];
const LOOKS = ['status', 'log', 'show 1 --run RUN', 'diff', 'report', 'report --format html'];
const REQUESTS = ['runs', 'runs/RUN', 'runs/RUN/grid', 'runs/RUN/attempts/1', 'runs/RUN/diff'];
const AFTER = ['report --bundle ../run.tgz', 'verify --yes', 'apply --yes', 'check --check true', 'undo', 'gc --yes'];
/** In `node -e 0`, of which 60 are about a second. */
const BOUNDS = { small: { look: 6, work: 60 }, large: { look: 30, work: 300 } };
const [, , word] = process.argv;

function pawl(command, cwd) {
  const options = { cwd, env: { ...process.env, ...NO_CERTIFICATES }, maxBuffer: Infinity };
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...command.split(' ')], options);
  if (status !== 0) throw new Error(`pawl ${command} exited with ${status}:\n${stdout}${stderr}`);
}

async function request(url) {
  const response = await fetch(url);
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} gave ${response.status}: ${text}`);
}

/** Each name with the time that `act` takes for it, in `node -e 0` just then. */
async function timed(names, act) {
  const rows = [];
  for (const name of names) {
    const start = performance.now();
    await act(name);
    const ms = performance.now() - start;
    rows.push({ name, ms, ratio: ms / median([0, 1, 2].map(() => time(process.execPath, ['-e', '0']))) });
  }
  return rows;
}

async function looks(cwd) {
  const { run, items } = await read({ cwd });
  const named = (text) => text.replace('RUN', items?.[0].run ?? run);
  const server = spawn(process.execPath, [CLI, 'ui', '--json', '--port', '0'], { cwd });
  try {
    const { url } = JSON.parse((await once(server.stdout, 'data'))[0]);
    await request(url);
    return [
      ...(await timed(LOOKS, (command) => pawl(named(command), cwd))),
      ...(await timed(REQUESTS, (path) => request(new URL(`api/${named(path)}`, url)))),
      ...(await timed(['read()'], () => read({ cwd }))),
    ];
  } finally {
    server.kill();
  }
}

for (const [scene, make] of Object.entries(SCENES).filter(([name]) => name.includes(word ?? ''))) {
  await inScratch(async (cwd) => {
    await make(cwd);
    const before = await timed(BEFORE, (command) => pawl(command, cwd));
    const look = await looks(cwd);
    const work = [...before, ...(await timed(AFTER, (command) => pawl(command, cwd)))];
    for (const [kind, rows] of Object.entries({ look, work })) {
      const shown = rows.toSorted((a, b) => b.ratio - a.ratio).slice(0, word === undefined ? 3 : undefined);
      figure(`${scene}: the slowest ${kind}`, shown[0].ratio, 'x', {
        most: (BOUNDS[scene] ?? BOUNDS.large)[kind],
        detail: shown.map(({ name, ms }) => `${name} ${ms.toFixed(0)} ms`).join('; '),
      });
    }
  });
}
