// How long `pawl reuse` takes with a refreshed bank, in units of Node's own start. The sources are local stand-ins, with
// the catalog's names and descriptions of the greatest length that a refresh keeps.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI, commit, figure, inScratch, median, time, write } from './support.js';

/** For a source of which the catalog lists nothing. */
const UNLISTED = Array.from({ length: 150 }, (_, i) => `skill-${i}`);
const NEEDS = ['review a diff', 'triage issues', 'draft replies to email'];

const read = (file) => fs.readFileSync(new URL(file, import.meta.url), 'utf8');
const prose = ['judging', 'delivery', 'safety', 'projects'].map((page) => read(`../docs/${page}.md`)).join(' ');
const words = prose.match(/[a-z]+/g);
let described = 0;

function skills(folder, names) {
  const files = names.map((name) => {
    const from = (described++ * 37) % (words.length - 100);
    return [`${folder}${name}/SKILL.md`, `---\ndescription: ${words.slice(from, from + 100).join(' ')}\n---\n`];
  });
  return Object.fromEntries(files);
}

await inScratch((dir) => {
  const home = path.join(dir, '../home');
  process.env = { PATH: process.env.PATH, PAWL_HOME: process.env.PAWL_HOME, HOME: home };
  write(home, { '.gitconfig': `[url "file://${home}/"]\ninsteadOf = https://github.com/\n` });
  write(home, skills('.claude/skills/', UNLISTED.slice(0, 50)));
  for (const source of JSON.parse(read('../bank/catalog.json'))) {
    const names = Object.values(source.skills).flat();
    write(`${home}/${source.repo}.git`, skills(source.under, names.length > 0 ? names : UNLISTED));
    commit(`${home}/${source.repo}.git`);
  }
  const options = { cwd: dir, stdio: 'pipe' };
  const { sources } = JSON.parse(execFileSync(process.execPath, [CLI, 'reuse', '--refresh', '--json'], options));
  if (!sources.every((source) => source.refreshed)) throw new Error('A source was not refreshed.');

  const pairs = Array.from({ length: 21 }, () => [
    time(process.execPath, ['-e', '0']),
    time(process.execPath, [CLI, 'reuse', ...NEEDS], dir),
  ]);
  const [node, pawl] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  const size = sources.reduce((sum, source) => sum + source.skills, 0);
  figure(`pawl reuse, 3 needs in ${size} skills`, pawl / node, 'x', {
    most: 10,
    detail: `${pawl.toFixed(0)} ms; node -e 0 ${node.toFixed(0)} ms`,
  });
});
