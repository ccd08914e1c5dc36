// The tables between `<!-- generated: NAME -->` and `<!-- end -->` come from the source. To rewrite them:
//   npx vitest run test/release/reference.test.ts --update
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../support/project.ts';
import { commands, keys } from './surface.ts';

/** The page that says more about a key or a command. */
const PAGES = {
  'check.md': ['check'],
  'agents.md': ['maker', 'uses'],
  'audits.md': ['audit'],
  'building-loops.md': ['new', 'lint'],
  'candidates.md': ['candidates'],
  'copies.md': ['from', 'setup', 'carry'],
  'dashboard.md': ['ui'],
  'feedback.md': ['feedback'],
  'fleet.md': ['worker'],
  'gates.md': ['actions', 'notify', 'approve', 'reject', 'steer'],
  'holdouts.md': ['holdouts'],
  'honest-work.md': ['prove'],
  'in-a-chat.md': ['start', 'begin', 'evaluate', 'review'],
  'lists.md': ['discover'],
  'metrics.md': ['metric', 'verifier'],
  'network.md': ['network'],
  'pull-requests.md': ['deliver'],
  'reports.md': ['report', 'verify', 'gc'],
  'reuse.md': ['reuse'],
  'review.md': ['risk', 'checker', 'council'],
  'triggers.md': ['trigger', 'serve', 'schedule'],
};

const code = (text) => `\`${text}\``;
const sentence = (text) => text[0].toUpperCase() + text.slice(1);

function linked(name, text = name) {
  const page = Object.keys(PAGES).find((each) => PAGES[each].includes(name));
  return page ? `[${code(text)}](${page})` : code(text);
}

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
  return `${line(head)}|${'---|'.repeat(head.length)}\n${rows.map(line).join('')}`;
}

function keyTables() {
  // Guards, holdouts and agents share most of their keys, and each is listed where it first comes.
  const meaning = ({ key, description }) => `${key.split('.').at(-1)} ${description}`;
  const all = keys().filter(({ description }) => description);
  const distinct = all.filter((one) => one === all.find((other) => meaning(other) === meaning(one)));
  const of = (wanted, prefix = '') =>
    table(
      ['Key', 'Meaning'],
      distinct
        .filter(({ key }) => wanted.test(key))
        .map(({ key, forms, description }) => {
          const words = [...forms].flatMap((form) => (/^"(?!unlimited)/.test(form) ? code(JSON.parse(form)) : []));
          const name = key.replace(prefix, '');
          return [prefix ? code(name) : linked(name), (words.length > 0 ? `${words.join(', ')}. ` : '') + description];
        }),
    );
  return {
    keys: of(/^(?!checks\.|budget\.)/),
    check: of(/^checks\./, 'checks.NAME.'),
    budget: of(/^budget\./, 'budget.'),
  };
}

async function commandTables() {
  const all = await commands();
  const usage = ({ name, command }) =>
    [name, ...command.registeredArguments.map((one) => (one.required ? `<${one.name()}>` : `[${one.name()}]`))].join(
      ' ',
    );
  const takers = new Map();
  for (const { name, command } of all) {
    for (const option of command.options) {
      const row = JSON.stringify([code(option.flags), command.createHelp().optionDescription(option)]);
      takers.set(row, [...(takers.get(row) ?? []), name]);
    }
  }
  return {
    commands: table(
      ['Command', 'What it does'],
      all.map((one) => [linked(one.name.split(' ')[0], usage(one)), sentence(one.command.description())]),
    ),
    flags: table(
      ['Flag', 'Meaning', 'Commands'],
      [...takers].map(([row, names]) => [...JSON.parse(row), names.length === all.length ? 'All' : names.join(', ')]),
    ),
  };
}

test.each([
  ['docs/loop-file.md', keyTables],
  ['docs/commands.md', commandTables],
])('%s says what the source says', async (page, tablesOf) => {
  const file = path.join(CHECKOUT, page);
  let text = fs.readFileSync(file, 'utf8');
  for (const [name, rows] of Object.entries(await tablesOf())) {
    const place = new RegExp(`(?<=<!-- generated: ${name} -->\\n).*?(?=<!-- end -->)`, 's');
    expect(text).toMatch(place);
    text = text.replace(place, () => `\n${rows}\n`);
  }
  await expect(text).toMatchFileSnapshot(file);
});
