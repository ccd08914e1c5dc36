// The tables between `<!-- generated: NAME -->` and `<!-- end -->` come from the source. To rewrite them:
//   npx vitest run test/release/reference.test.ts --update
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../support/project.ts';
import { commands, keys } from './surface.ts';

/** The page that says more about a key or a command. */
const PAGES = {
  'agents.md': ['maker'],
  'agents.md#skills-and-mcp-servers': ['uses'],
  'agents.md#step-mode': ['start', 'begin', 'evaluate', 'review'],
  'automation.md': ['discover'],
  'automation.md#audits': ['audit'],
  'automation.md#race-several-makers': ['candidates'],
  'automation.md#run-on-a-schedule': ['trigger', 'serve', 'schedule'],
  'automation.md#use-several-machines': ['worker'],
  'check.md': ['check'],
  'delivery.md#the-dashboard': ['ui'],
  'delivery.md#actions': ['actions'],
  'delivery.md#apply-and-undo': ['apply', 'undo'],
  'delivery.md#freeing-room': ['gc'],
  'delivery.md#gates': ['notify', 'approve', 'reject', 'steer'],
  'delivery.md#pull-requests': ['deliver'],
  'delivery.md#reports-and-bundles': ['report', 'verify'],
  'judging.md#holdouts': ['holdouts'],
  'judging.md#risk': ['risk'],
  'judging.md#the-checker': ['checker', 'council'],
  'judging.md#when-a-sentence-is-done': ['prove'],
  'loop-file.md#have-pawl-write-it': ['new', 'lint', 'reuse'],
  'metrics.md': ['metric', 'same', 'verifier'],
  'projects.md#carry-setup-and-from': ['from', 'setup', 'carry'],
  'safety.md#the-network': ['network'],
  'troubleshooting.md#report-a-problem': ['feedback'],
};

/** A longer list of choices, such as that of the agents, is on the key's own page. */
const MOST_CHOICES = 4;
/** The other inner keys are only named: their pages and the schema explain them. */
const OWN_ROWS = /^(checks|budget|scope|guards)\./;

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
  const innerOf = (outer) =>
    distinct.filter(({ key }) => key.startsWith(`${outer}.`)).map(({ key }) => code(key.split('.').at(-1)));
  function row({ key, forms, description }, prefix) {
    const choices = [...forms].flatMap((form) => (/^"(?!unlimited)/.test(form) ? code(JSON.parse(form)) : []));
    const before = choices.length > 0 && choices.length <= MOST_CHOICES ? `${choices.join(', ')}. ` : '';
    const inner = prefix || OWN_ROWS.test(`${key}.`) ? [] : innerOf(key);
    const after = inner.length > 0 ? `. Keys: ${inner.join(', ')}` : '';
    const name = key.replace(prefix, '');
    return [prefix ? code(name) : linked(name), before + description + after];
  }
  const of = (wanted, prefix = '') =>
    table(
      ['Key', 'Meaning'],
      distinct.filter(({ key }) => wanted.test(key)).map((one) => row(one, prefix)),
    );
  return {
    keys: of(/^([^.]+$|scope\.|guards\.)/),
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
  // Subcommands share a row, and their page tells them apart.
  const row = (one) => {
    const [first] = one.name.split(' ');
    if (first === one.name) return [linked(first, usage(one)), sentence(one.command.description())];
    const verbs = one.command.parent.commands.map((each) => code(each.name())).join(', ');
    return [linked(first), `${sentence(one.command.parent.description())}: ${verbs}`];
  };
  const rows = all.map(row);
  return { commands: table(['Command', 'What it does'], [...new Map(rows)]) };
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
