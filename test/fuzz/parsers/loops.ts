import assert from 'node:assert/strict';
import { loopFaults } from '../../../src/builder/faults.ts';
import { draftContract } from '../../../src/loop-file/contract.ts';
import { detectTests } from '../../../src/loop-file/detect.ts';
import { parseLoop } from '../../../src/loop-file/file.ts';
import { simpleCommands } from '../../../src/loop-file/shell.ts';
import { itemsIn } from '../../../src/run/list/discovery.ts';
import { tasksOf } from '../../../src/run/list/plan.ts';
import { ticked, withTicksBetween } from '../../../src/run/list/ticks.ts';
import { freeze } from '../../../src/run/start/freeze.ts';
import { chainOf, scriptsOf } from '../../../src/run/start/scripts.ts';
import { dueAfter } from '../../../src/triggers/trigger.ts';
import { assertStorable, assertTexts, jsonLines, lines, saved } from './support.ts';

const FILES = [
  `goal: Every test passes # soon
not: "Do not change the API"
checks:
  tests: &tests npm test
  totals: { run: ./sum.sh, fail: { matches: '^MISMATCH' }, exit: [0, 1], times: 2 }
  java:
    run: |
      cd java && mvn -q test
    report: { junit: target/*.xml }
guards: { types: npx tsc --noEmit, again: *tests }
holdouts:
  unseen: { run: node holdout/a.js, files: [holdout/**] }
scope: { edit: [src/**], protect: ['!package.json'] }
carry: [.env, $KEY, ~/.npmrc]
`,
  `goal: Be quick
metric: { run: node bench.js, name: ms, direction: lower, target: 200, min_delta: 1 }
maker: [claude, { agent: codex, args: [-c, 1], env: { A: b }, bin: ./codex }, { command: ./agent }]
checker: { agent: codex, rubric: It reads well }
uses: { github: { probe: gh auth status } }
actions: { send: { run: ./send.sh, inputs: [to] } }
Budget: { attempts: unlimited, time: 1h 30m, cost: 0.5, check-time: 10m }
`,
  `goal: Audit the docs
audit: { subject: [docs/**], verdicts: [confirmed, { odd: { exit: 3 } }], lenses: [Speed], pins: { node: node -v } }
trigger: { every: 30m }
`,
  JSON.stringify({
    goal: 'Work',
    guards: { a: 'make' },
    discover: { tasks: 'PLAN.md' },
    from: 'origin/main',
    deliver: 'pr',
  }),
];

const FLAGS = [
  lines('check npm test', 'guard ./lint.sh', 'edit src/**', 'protect !a.js', 'attempts 3', 'time 1h30m', 'cost $5'),
  lines(
    'metric node bench.js',
    'target -1.5',
    'agent claude',
    'checker codex',
    'candidates 2',
    'carry $KEY',
    'tokens 9',
  ),
];
const REPEATED = ['check', 'guard', 'edit', 'protect', 'carry', 'agent'];
const SINGLE = ['attempts', 'time', 'cost', 'tokens', 'metric', 'target', 'checker', 'candidates'];

/** One flag a line, as the command line's parser hands them over. */
function flagsIn(text) {
  const valuesOf = (name) =>
    text.split('\n').flatMap((line) => (line.startsWith(`${name} `) ? line.slice(name.length + 1) : []));
  const given = (names) => names.filter((name) => valuesOf(name).length > 0);
  return Object.fromEntries([
    ...given(REPEATED).map((name) => [name, valuesOf(name)]),
    ...given(SINGLE).map((name) => [name, valuesOf(name).at(-1)]),
    ['lower', valuesOf('metric').length > 0],
  ]);
}

const SHELL = [
  'A=1 timeout 5m node -r ./hook.js scripts/check.js > out.txt 2>&1 && (cd web; npm run lint -w a) | tee "$(date)" # no',
  lines(
    '#!/bin/sh',
    '. "$(dirname "$0")/env.sh"',
    "cat <<-'END' | python3 -m tools.check",
    'text',
    'END',
    "bash -c 'make \\\n test'",
  ),
];
const MAKEFILE = lines(
  '.PHONY: test',
  'A := 1',
  'lint test: build $(MORE)',
  '\t@./scripts/check.sh \\',
  '\t  -v',
  '',
  'ifdef B',
  '\t$(MAKE) -C . build',
  'endif',
  'build::',
  '\tnpx tsc',
);
const MANIFEST = {
  name: 'a',
  packageManager: 'pnpm@9',
  scripts: { pretest: 'tsc', test: 'run-s test:*', 'test:a': 'node scripts/check.js' },
};

const PLAN = `# Plan

- [x] Done
1. [ ] First, é
   with a second line
> * [ ] Parser
>   - [ ] Quotes (no test)

\`\`\`md
- [ ] In a fence
\`\`\`
<!--
- [ ] In a comment
-->
## [ ] A heading
- See [a](b)
	- [] Last
`;

function contractOf(loop, flags, root) {
  return freeze({ ...draftContract({ loop, isGoal: true, flags, cwd: root, root }), dir: '' }, root);
}

function holdsContract(contract) {
  assertStorable(contract);
  assert.match(contract.goal, /\S/);
  for (const { run } of contract.checks) assert.match(run, /^[^\0]+$/);
  for (const glob of [...contract.scope.edit, ...contract.scope.frozen]) assert.doesNotMatch(glob, /^(\/|\.\.(\/|$))/);
}

/** What Pawl learns of a project in which `name` holds the text. */
function project(name, samples, command) {
  return {
    samples,
    async read(text, dir) {
      saved(dir, name, text);
      return [...scriptsOf(command, dir, ''), ...chainOf(command, dir, ''), detectTests(dir, dir) ?? ''];
    },
    holds(found) {
      assertTexts(found);
      for (const file of found) assert.doesNotMatch(file, /^(\/|\.\.(\/|$))/);
    },
  };
}

export const LOOPS = {
  'a loop file': {
    samples: FILES,
    async read(text, dir) {
      const loop = parseLoop(text, 'loop.yaml');
      const contract = contractOf(loop, {}, dir);
      return { ...contract, faults: loopFaults(loop, dir) };
    },
    holds: holdsContract,
  },
  flags: { samples: FLAGS, read: async (text, dir) => contractOf('A goal', flagsIn(text), dir), holds: holdsContract },
  'a trigger': {
    samples: ['{ cron: "*/5 8,9 1-15 jan-jun mon-fri", timezone: Europe/Paris }', '{ every: 1d 2.5 hours }'],
    read: async (text) => dueAfter(parseLoop(`goal: Tick\ntrigger: ${text}`, 'loop.yaml').trigger, Date.UTC(2030, 0)),
    holds: (due) => assert.ok(!due || (new Date(due.at) > Date.UTC(2030, 0) && new Date(due.missedAt) > due.at)),
  },
  'shell words': {
    samples: SHELL,
    read: async (text) => simpleCommands(text),
    holds(commands) {
      for (const words of commands) assert.ok(words.length > 0 && words.every((word) => typeof word === 'string'));
    },
  },
  'a shell script': project('check.sh', SHELL, 'sh check.sh'),
  'a script with imports': project(
    'bench/a.js',
    [lines("import a from './b.js';", 'from tools import c')],
    'node bench/a.js',
  ),
  'a Makefile': project('Makefile', [MAKEFILE], 'make test'),
  'a package.json': project('package.json', [JSON.stringify(MANIFEST)], 'npm test'),
  'a plan': {
    samples: [
      PLAN,
      lines('## Task 1: Read', '```md', '```sh', 'ls', '```', '```', '## Task 2: Parse [ ]', 'Depends on task 1.'),
      lines('// Note ', '[{ "task": "Read", "status": "todo" }]'),
      lines('# To do', '1. Read', '   - ~~all~~', '2. Parse - done', '## Out of scope', '- Print'),
      lines('| Done | Task | Needs |', '|---|---|---|', '| [ ] | T1 Read | |', '| ☐ | T2 Parse | T1 |'),
      JSON.stringify({ tasks: [{ id: 1, title: 'é', passes: false, subtasks: [{ name: 'b', needs: [1] }] }] }, null, 1),
    ],
    read: async (text) => tasksOf(Buffer.from(text)).items,
    holds(items, text) {
      const before = Buffer.from(text);
      const after = items.reduce((plan, { task }) => ticked(plan, task), before);
      // Work on every task leaves none, and changes nothing but marks.
      assert.deepEqual(tasksOf(after).items, []);
      assert.equal(String(withTicksBetween(after, before, after)?.bytes), String(before));
    },
  },
  "discovery's output": {
    samples: [
      jsonLines({ id: 1, title: 'é' }, { ID: 'b', labels: ['p1'] }),
      JSON.stringify([{ id: 'a' }, { id: 'b' }], null, 2),
    ],
    read: async (text) => itemsIn(text),
    holds(items) {
      assert.equal(new Set(items.map(({ id }) => id)).size, items.length);
      for (const { id, json } of items) assert.ok(id.trim() && typeof JSON.parse(json) === 'object');
    },
  },
};
