// A reader of the manual: a project that has every fault which the pages speak of, and a stand-in agent that can mend each.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CHECKOUT, CLI, project } from '../support/project.ts';
import { save } from '../support/sample.ts';
import { done, verdict } from '../support/stand-in.ts';
import { read } from './pages.ts';

const MEDIAN = read('examples/first-loop/src/median.js');
const SORTED = MEDIAN.replace('.sort()', '.sort((a, b) => a - b)');
const spec = (name, file, assertion) =>
  `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport * as code from '../src/${file}';\n` +
  `test('${name}', () => assert(${assertion}));\n`;

const FILES = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test test/*.test.js" } }',
  '.gitignore': 'node_modules\n',
  'README.md': 'It has a median.\n',
  'GOAL.md': 'Make the tests pass\n',
  'PLAN.md': '- [ ] Fix the crash on empty input\n',
  'audit.yaml': 'goal: Check every claim\naudit: { subject: [README.md] }\n',
  'src/median.js': SORTED,
  'src/parse.js': 'export const parse = (text) => text.match(/\\w+/g).join();\n',
  'src/cost.js': 'export const cost = 300;\n',
  'src/typed.ts': 'export const one: string = 1;\n',
  'src/sync.js': 'export const isSafe = false;\n',
  'test/median.test.js': read('examples/first-loop/test/median.test.js'),
  'test/sync.js': "import { isSafe } from '../src/sync.js';\nprocess.exit(isSafe ? 0 : 1);\n",
  'tsconfig.json': '{ "files": ["src/typed.ts"], "compilerOptions": { "types": [], "lib": ["es5"] } }',
  'node_modules/.bin/tsc': `#!/bin/sh\nexec node ${CHECKOUT}/node_modules/typescript/bin/tsc "$@"\n`,
  'bench.js': "import { cost } from './src/cost.js';\nconsole.log(cost);\n",
  'coverage.sh': '#!/bin/sh\necho $(($(ls test/*.test.js | wc -l) * 40))\n',
};

const claims = [{ text: 'It has a median', where: 'README.md:1', probe: { run: 'grep -q median src/median.js' } }];
const mended = save({ 'src/parse.js': "export const parse = (text) => text.match(/\\w+/g)?.join() ?? '';\n" });
const proved = save({ 'test/parse.test.js': spec('takes empty input', 'parse.js', "code.parse('') === ''") });
const csv = { 'src/csv.js': 'export const csv = 1;\n', 'test/csv.test.js': spec('reads', 'csv.js', 'code.csv') };

/** What the agent does, by words of its goal. */
const WORK = {
  'empty input': `${mended}; [ "$PAWL_ATTEMPT" = 1 ] || { ${proved}; }; ${done()}`,
  'type errors': `${save({ 'src/typed.ts': 'export const one: number = 1;\n' })}; ${done()}`,
  'parsing faster': `${save({ 'src/cost.js': 'export const cost = 100;\n' })}; ${done()}`,
  'Rename median': `sed -i.old -e 's/median(/middle(/; s/{ median }/{ middle }/' src/median.js test/median.test.js; rm */*.old; ${done('{"amend": "The tests call the new name"}')}`,
  'the coverage': `${save({ 'test/more.test.js': spec('parses', 'parse.js', "code.parse('a')") })}; ${done()}`,
  'flaky test passes': `${save({ 'src/sync.js': 'export const isSafe = true;\n' })}; ${done()}`,
  'CSV parser': `${save(csv)}; ${done()}`,
  'Check every claim': done(JSON.stringify({ claims })),
  '': `${save({ 'src/median.js': SORTED })}; ${done()}`,
};

const CLAUDE = `#!/bin/sh
[ "$1" = --version ] && echo 2.1.358 && exit
[ "$1" = auth ] && echo '{"loggedIn":true}' && exit
brief=$(cat)
[ "$PAWL_ROLE" = checker ] && ${verdict({ verdict: 'pass', findings: [] })} && exit
case $brief in
${Object.entries(WORK)
  .map(([words, work]) => `*'${words}'*) ${work} ;;`)
  .join('\n')}
esac
`;

/** The reader says yes to each question. Without a terminal, that takes a flag. */
const PAWL = `#!/bin/sh\ncase $1 in run | verify | approve) set -- "$@" --yes ;; esac\nexec node ${CLI} "$@"\n`;

export function reader({ isRed = false } = {}) {
  const p = project({ ...FILES, ...(isRed && { 'src/median.js': MEDIAN }) });
  p.write({ '../bin/claude': CLAUDE, '../bin/pawl': PAWL });
  // No agent that this machine really has may be found.
  for (const name of ['node', 'npm', 'npx', 'git'])
    fs.symlinkSync(p.sh(`command -v ${name}`).trim(), path.join(p.top, 'bin', name));
  const env = { ...p.env, PATH: `${p.top}/bin:/usr/bin:/bin` };
  let cwd = p.dir;

  /** Types one line into a shell, which remembers its folder. `code` is what a comment on the line says to expect. */
  function type(line) {
    const script = `${line}\ncode=$?; pwd > ${p.top}/cwd; exit $code`;
    const { status, stdout, stderr } = spawnSync('sh', ['-c', script], { cwd, env, encoding: 'utf8' });
    cwd = p.read('../cwd').trim();
    return { status, output: stdout + stderr, code: Number(line.match(/# exits with (\d+)/)?.[1] ?? 0) };
  }
  return { type };
}
