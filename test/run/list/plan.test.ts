import { expect, test } from 'vitest';
import { itemsIn } from '../../../src/run/list/discovery.ts';
import { tasksOf } from '../../../src/run/list/plan.ts';
import { ticked, withTicksBetween } from '../../../src/run/list/ticks.ts';

const read = (plan) => tasksOf(Buffer.from(plan));
const texts = (plan) => read(plan).items.map(({ task }) => task.text);
const named = (plan) => read(plan).unworked.map(({ line, reason }) => `${line}: ${reason}`);
const worked = (bytes) => tasksOf(bytes).items.reduce((plan, { task }) => ticked(plan, task), bytes);

const PLAN = `# Plan [ ] with a title

- [x] Done
* [X] Done too
* [ ] Star
1. [ ] Number
2) [ ] Bracket
   with a second line
- [ ] ~~Struck~~

\`\`\`md
- [ ] In a fence
\`\`\`

<!--
- [ ] In a comment
-->

+ [ ] Parser
  - [ ] Quotes, é
  - [ ] Escapes (no test)
- [ ]
- No box

## Out of scope

- [ ] Windows
`;

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['a BOM and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16, high byte first', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('each box is worked or named, and only its mark changes: %s', (_, saved) => {
  const { items, unworked } = tasksOf(saved(PLAN));
  expect(items.map(({ task }) => [task.text, task.isUntestable])).toEqual([
    ['Star', false],
    ['Number', false],
    ['Bracket\n   with a second line', false],
    ['Parser', false],
    ['Parser: Quotes, é', false],
    ['Parser: Escapes (no test)', true],
  ]);
  expect(unworked.map(({ line, reason }) => `${line}: ${reason}`)).toEqual([
    '9: It is struck through.',
    '12: It is in a code sample.',
    '16: It is in a comment.',
    '22: It has no text.',
    '23: It is a plain item, unlike the tasks of this plan.',
    '27: It is under "Out of scope".',
  ]);
  const tick = (words) => saved(PLAN.replace(new RegExp(`\\[ \\] (Star|Number|Bracket|${words})`, 'g'), '[x] $1'));
  expect(items.slice(0, -1).reduce((plan, { task }) => ticked(plan, task), saved(PLAN))).toEqual(tick('Quotes'));
  expect(worked(saved(PLAN))).toEqual(tick('Parser|Quotes|Escapes'));
});

test.each([
  ['Steps:\n2. [ ] a\n3. [ ] b\n', 'Steps:\n2. [x] a\n3. [x] b\n'],
  ['To do:\n\n\t- [~] a\n\t- [-] b\n', 'To do:\n\n\t- [x] a\n\t- [x] b\n'],
  ['<details>\n- [  ] a\n</details>\n\n-\t[/]\tb\n', '<details>\n- [x] a\n</details>\n\n-\t[x]\tb\n'],
  ['\ufeff[ ] a\r☐ b\r', '\ufeff[x] a\r☑ b\r'],
  ['-[ ] a\n- [] b\n', '-[x] a\n- [x] b\n'],
  ['1.1. [ ] a\n• [\u00a0] b\n', '1.1. [x] a\n• [x] b\n'],
  ['- \\[ \\] a\n- [ ]\\* b\n', '- \\[x\\] a\n- [x]\\* b\n'],
  ['- [ ]\n  a\n```js\nnever closed\n- [ ] b', '- [x]\n  a\n```js\nnever closed\n- [x] b'],
  ['- [ ] a\n\n```md\n```sh\nls\n```\n```\n\n- [ ] b', '- [x] a\n\n```md\n```sh\nls\n```\n```\n\n- [x] b'],
  ['## [ ] a\n## b [ ]\n', '## [x] a\n## b [x]\n'],
  ['| | Task |\n|-|-|\n| [ ] | a |\n|[]|b|\n', '| | Task |\n|-|-|\n| [x] | a |\n|[x]|b|\n'],
  ['Task | Status\n-|-\na | TODO\nb | ⬜\nc | Done\n', 'Task | Status\n-|-\na | DONE\nb | ✅\nc | Done\n'],
  ['1. a\n2. b\n3. c - done\n# Done\n- d\n', '1. [done] a\n2. [done] b\n3. c - done\n# Done\n- d\n'],
  ['1.\u00a0a\n•\u00a0b\n', '1.\u00a0[done] a\n•\u00a0[done] b\n'],
  [
    '# Plan\n```json\n[{"name":"a","passes":false},{"name":"b","passes":false}]\n```\n',
    '# Plan\n```json\n[{"name":"a","passes":true},{"name":"b","passes":true}]\n```\n',
  ],
  ['- ⬜ a\n- [WIP] b\n- ✅ c\n', '- ✅ a\n- [done] b\n- ✅ c\n'],
  ['# To do\n## a\nSome.\n## b\nMore.\n', '# To do\n## a [done]\nSome.\n## b [done]\nMore.\n'],
  [
    '[{"title":"b","priority":2,"passes":false},{"passes":false,"title":"a","priority":1}]',
    '[{"title":"b","priority":2,"passes":true},{"passes":true,"title":"a","priority":1}]',
  ],
  [
    '{"tasks":[{"name":"a"},{"name":"b","status":"todo"},{"name":"c","status":"Completed"}]}',
    '{"tasks":[{"passes": true, "name":"a"},{"name":"b","status":"Completed"},{"name":"c","status":"Completed"}]}',
  ],
])('a plan is ticked in its own form, for good or until it is taken back: %j', (plan, after) => {
  expect(texts(plan).map((text) => text.split('\n')[0])).toEqual(['a', 'b']);
  expect(String(worked(Buffer.from(plan)))).toBe(after);
  expect(texts(after)).toEqual([]);
  const edited = Buffer.from(`${after}\n`);
  expect(String(withTicksBetween(Buffer.from(after), Buffer.from(plan), edited).bytes)).toBe(`${plan}\n`);
});

test('a task has its headings, its details and its dependencies', () => {
  const plan = `# Plan
## Phase 1
### Task 1: Read
Open the file.
### US-002: Parse
**Acceptance criteria:**
- [x] It reads quotes
- [ ] It reads escapes
### Task 3: Print
- [ ] **Step 1: Test**

Run it.

## Phase 2
- [x] T009 Set up
- T010 [ ] Retry after 4 seconds (depends on T009, T011 and task 1)
- [ ] T011 Wait, after 4.1
- [ ] 4. Whole
- [ ] 4.1 Part
`;
  const { items } = read(plan);
  expect(items.map(({ needs, task }) => [task.text.slice(0, 13), task.details, task.hasParts, needs])).toEqual([
    ['Task 1: Read', 'Open the file.', false, undefined],
    ['US-002: Parse', expect.stringContaining('It reads escapes'), false, undefined],
    ['**Step 1: Tes', 'Run it.', false, undefined],
    ['T010 Retry af', undefined, false, ['5', '1']],
    ['T011 Wait, af', undefined, false, ['7']],
    ['4. Whole', undefined, true, undefined],
    ['4.1 Part', undefined, false, undefined],
  ]);
  expect(items[2].task.headings).toEqual(['Plan', 'Phase 1', 'Task 3: Print']);
  expect(String(worked(Buffer.from(plan)))).toBe(plan.replaceAll('[ ]', '[x]').replace('Read\n', 'Read [done]\n'));
});

test('numbered headings are tasks beside a closing checklist, and a heading that is passed over is named', () => {
  const plan = '## 1. Overview\nWhy.\n## 2. Read\nAll.\n## Also print\nSoon.\n## Checklist\n- [ ] Run it\n';
  expect(texts(plan)).toEqual(['2. Read', 'Run it']);
  expect(named(plan)).toEqual([
    '1: Its title says that it only explains.',
    '5: It is a heading with no task under it.',
  ]);
});

test.each([
  ['**1. Read**\nAll.\n- quotes\n\n**2. Print**\n', ['**1. Read**', '**2. Print**'], []],
  ['Step 1: Read\nStep 2: Print\n', ['Step 1: Read', 'Step 2: Print'], []],
  ['## Step 1: Read\n- [ ] Quotes\n## Step 2: Print\nAll.\n', ['Quotes', 'Step 2: Print'], []],
  ['- Use position: fixed\n- Mark it as DONE\n- Typo - fixed\n', ['Use position: fixed', 'Mark it as DONE'], []],
  ["- Read\n\nDon't do:\n- Drop v1\n## Files to modify\n- a.js\n", ['Read'], [4, 6]],
  ['- [ ] Read\n- [ ] Print\n\nAlso:\n1. Release\n', ['Read', 'Print'], [5]],
  ['| Task | Status |\n|-|-|\n| Read | |\n| Print | ask first |\n', ['Read'], [4]],
])('nothing that was typed by hand is lost in silence, or worked against its words: %j', (plan, open, lines) => {
  expect([texts(plan), read(plan).unworked.map(({ line }) => line)]).toEqual([open, lines]);
  expect(texts(String(worked(Buffer.from(plan))))).toEqual([]);
});

test('a remark is no dependency, and one that cannot be found is kept to be named', () => {
  const plan = `- [x] T1 Set up
- [ ] T2 Write a test, which passes after T3
  It is red, and is moved after T3.
- [ ] T3 Mend it, which requires ES2020 (depends on T1, T2, T4 and T9)
- [ ] T4 ~~Cache~~
`;
  expect(read(plan).items.map(({ needs, absent }) => [needs, absent])).toEqual([
    [undefined, undefined],
    [['1'], ['T4', 'T9']],
  ]);
});

test('a task that an older release read is ticked, though it is now a criterion of another', () => {
  const plan = '## Task 1: Read\nAcceptance criteria:\n- [ ] Quotes\n- [ ] Escapes\n';
  expect(String(ticked(Buffer.from(plan), { line: 2, text: 'Quotes' }))).toBe(plan.replace('[ ]', '[x]'));
});

test('stories and the items of a command name their dependencies', () => {
  const stories = [
    { id: 'a', title: 'Read', passes: true },
    { id: 'b', title: 'Parse', passes: false, acceptanceCriteria: ['Quotes'], dependsOn: ['a', 'c'] },
    { id: 'c', title: 'Lex', passes: false },
    { id: 'd', title: 'Print', passes: false, status: 'cancelled' },
  ];
  const plan = JSON.stringify({ phases: [{ name: 'One', stories }] });
  const task = { text: 'b Parse', headings: ['One'], details: expect.stringContaining('- Quotes') };
  expect(read(plan).items).toMatchObject([{ needs: ['2'], task }, {}]);
  expect(named(plan)).toEqual(['1: Its status is "cancelled".']);
  expect(itemsIn(JSON.stringify(stories.slice(1))).map(({ needs }) => needs)).toEqual([['c'], undefined, undefined]);
});

test('a tick finds its task in a plan that was edited', () => {
  const story = (title, passes) => ({ title, passes, notes: '' });
  const [from, to, ours, merged] = [
    [story('a', false), story('b', false)],
    [story('a', true), story('b', true)],
    [story('new', false), story('a', false), story('reworded', false)],
    [story('new', false), story('a', true), story('reworded', false)],
  ].map((stories) => Buffer.from(JSON.stringify({ stories }, null, 2)));
  expect(withTicksBetween(from, to, ours)).toEqual({ bytes: merged, lost: ['b'] });
  expect(withTicksBetween(from, ours, to)).toBeUndefined();
});

test.each([
  ['Line 10001 of the plan is past the limit of 10,000 open tasks', '- [ ] Go\n'.repeat(10_001)],
  ['Line 1 of the plan is past the limit of 120 KB', `- [ ] ${'é'.repeat(60_001)}`],
  ['the limit of 32 MB', `- ${'x'.repeat(100_000)}\n${' - [ ] Go\n'.repeat(400)}`],
  ['the limit of 100 levels', Array.from({ length: 101 }, (_, depth) => `${' '.repeat(depth)}- [ ] Go\n`).join('')],
  ['the limit of 100 levels', `{"a":${'['.repeat(100_000)}`],
  ['Line 2 of the plan is not JSON: comma expected', '{"tasks": [\n{"title": "a" "passes": false}]}'],
])('a plan is refused by name: %s', (message, plan) => {
  expect(() => read(plan)).toThrow(message);
});

test('a fence of any length closes', () => {
  const fence = '`'.repeat(100_000);
  expect(texts(`${fence}\n- [ ] Code\n${fence}\n- [ ] Task\n`)).toEqual(['Task']);
});

test.each(['\n', '\r\n'])('the todos of the front matter are tasks, with line ends of %j', (end) => {
  const todo = (id, status, more = '') => `  - id: ${id}\n    content: "Do ${id}: é"\n    status: ${status}\n${more}`;
  const planWith = (status) =>
    [
      '\ufeff---\nname: Search\ntodos:\n',
      todo('index', 'completed'),
      todo('page', status, '    dependencies: [query]\n'),
      todo('query', status),
      todo('fuzzy', 'cancelled'),
      '---\n\n## 1. Index\n\nHow it is done.\n\n## 2. Query\n\nAnd this.\n',
    ]
      .join('')
      .replaceAll('\n', end);
  const plan = planWith('in_progress');
  expect(texts(plan)).toEqual(['Do page: é', 'Do query: é']);
  expect(read(plan).items[0].needs).toEqual(['2']);
  expect(named(plan)).toEqual(['14: Its status is "cancelled".']);
  expect(String(worked(Buffer.from(plan)))).toBe(planWith('completed'));
});
