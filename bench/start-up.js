// How long the command takes to start, in units of Node's own start, and how much it installs.
import { execFileSync } from 'node:child_process';
import { CLI, figure, median, time } from './support.js';

const pairs = Array.from({ length: 41 }, () => [
  time(process.execPath, ['-e', '0']),
  time(process.execPath, [CLI, '--version']),
]);
const [node, pawl] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
figure('pawl --version', pawl / node, 'x', {
  most: 2,
  detail: `${pawl.toFixed(0)} ms; node -e 0 ${node.toFixed(0)} ms`,
});

const packed = execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], { encoding: 'utf8' });
figure('Installed size', JSON.parse(packed)[0].unpackedSize / 1e6, ' MB', { most: 10 });
