import type { Broken, CheckVerdict, Effects, Opinion } from '../core/verdict/effects.ts';
import { clip, count, grouped } from '../core/words.ts';
import { fencedMarkdown, inMarkdown } from './markdown.ts';
import { atMost, type Marked, type MarkedRow, marked, plain, present, type Row } from './rows.ts';

/** What `pawl check` found. This shape is public. */
export interface Checked extends Effects {
  verdict: CheckVerdict;
  /** The checker's word, where a goal was given and nothing broke. */
  review?: Opinion;
  /** `remembered` says that its tests did not have to run this time. */
  base: { commit: string; why: string; remembered: boolean };
  /** How many files differ from the base. */
  files: number;
  checks: { name: string; run: string; passed: boolean; tests?: { passed: number; failed: number; skipped: number } }[];
  notCovered: string[];
}

export const UNCHANGED: Omit<Checked, 'base'> = {
  verdict: 'sound',
  broke: [],
  fixed: [],
  proofs: [],
  added: [],
  amended: [],
  gone: [],
  signs: [],
  failing: [],
  flaky: [],
  files: 0,
  checks: [],
  notCovered: [],
};

const SCREEN_LINES = 22;
const SCREEN_WIDTH = 160;
/** The columns that a label and an indent take. */
const MARGIN = 18;
/** GitHub takes 65,536 characters in a comment. */
const IN_MARKDOWN = { items: 15, messages: 8, lines: 12, width: 200 };
const HOW: Record<Broken['how'], string> = {
  fails: '',
  new: ' (a new test)',
  missing: ' (no longer runs)',
  skipped: ' (now skipped)',
};
/** A stack's frames, and the lines that only point at the one above. */
const NOISE = /^\s*(at .*|[\^~|\s]*)$/;

/** One line, and the output that goes with it. */
interface Item {
  text: string;
  output?: string[];
}

export type Section = [label: string, items: Item[]];

/** For a terminal. */
export function checkRows(checked: Checked, columns = Infinity): MarkedRow[] {
  return onOneScreen(marked(checked.verdict, headline(checked)), sectionsOf(checked), columns);
}

/** Lists and messages are cut until they fit. */
export function onOneScreen(verdict: Marked, sections: Section[], columns = Infinity): MarkedRow[] {
  const cutTo = (most: number): MarkedRow[] => [['Verdict', verdict], ...sections.map((one) => rowOf(one, most))];
  const heightOf = (line: string | Marked): number =>
    Math.max(1, Math.ceil(plain(line).length / Math.max(20, columns - MARGIN)));
  const fits = (rows: MarkedRow[]): boolean =>
    rows.flatMap(([, ...lines]) => lines).reduce((sum, line) => sum + heightOf(line), 0) <= SCREEN_LINES;
  return [6, 5, 4, 3, 2].map(cutTo).find(fits) ?? cutTo(1);
}

/** The first items of a list. Those with output share some lines for it, and are the last to be cut. */
function rowOf([label, items]: Section, most: number): Row {
  const shown = items.slice(0, items[0]?.output ? Math.max(3, Math.min(most, 4)) : most);
  const each = Math.max(2, Math.floor((2 * most) / shown.filter(({ output }) => output?.length).length));
  const lines = shown.flatMap(({ text, output = [] }) => [
    clip(text, SCREEN_WIDTH),
    ...output.slice(0, each).map((line) => `  ${cut(line, SCREEN_WIDTH)}`),
  ]);
  const rest = `and ${grouped(items.length - shown.length)} more`;
  if (items.length === shown.length) return [label, ...lines];
  return items[0]?.output ? [label, ...lines, rest] : [label, ...lines.slice(0, -1), `${lines.at(-1)}, ${rest}`];
}

/** For a pull request or a job's summary. Nothing from the project is markup. */
export function checkMarkdown(checked: Checked): string {
  const { items: most, messages, lines, width } = IN_MARKDOWN;
  const bullet = ({ text, output = [] }: Item, i: number): string => {
    const shown = i < messages ? output.slice(0, lines).map((line) => cut(line, width)) : [];
    const block = shown.length > 0 ? `\n\n${fencedMarkdown(shown.join('\n')).replace(/^/gm, '  ')}\n` : '';
    return `- ${inMarkdown(clip(text, width))}${block}`;
  };
  const sections = sectionsOf(checked)
    .filter(([, items]) => items.length > 0)
    .map(
      ([label, items]) =>
        `**${label}**\n\n${atMost(items.map(bullet), most, (n) => `- and ${n} more`)
          .join('\n')
          .trimEnd()}`,
    );
  return `${[`### Pawl says \`${checked.verdict}\`: ${headline(checked)}`, ...sections].join('\n\n')}\n`;
}

function headline({ verdict, broke, amended, gone, signs, review, files }: Checked): string {
  if (verdict === 'worse') return `the change breaks ${count(broke.length, 'test')}`;
  if (verdict === 'sound') return files === 0 ? 'nothing differs from the base' : 'nothing got worse';
  const causes = present([
    amended.length > 0 && `tests or settings changed in ${count(amended.length, 'file')}`,
    gone.length > 0 && `${count(gone.length, 'test')} no longer ${gone.length === 1 ? 'runs' : 'run'}`,
    signs.length > 0 && `it shows ${count(signs.length, 'sign')} to look at`,
    review?.verdict === 'fail' && 'the checker objects',
    review?.verdict === 'none' && 'the checker gave no verdict',
  ]);
  return `nothing new fails, but ${causes.join('; ')}`;
}

function sectionsOf(checked: Checked): Section[] {
  const { base, files, checks, review } = checked;
  const compared = `${count(files, 'file')} changed since ${base.commit.slice(0, 7)}, ${base.why}`;
  const said = review?.findings.map(({ text, blocking }) => (blocking ? `objects: ${text}` : text)) ?? [];
  return [
    ...effectSections(checked),
    listed('Checker', review?.verdict === 'pass' ? ['finds that the goal is met', ...said] : said),
    listed('Ran', checks.map(ranText)),
    listed('Base', [compared]),
    listed('Not covered', checked.notCovered),
    listed(
      'Next',
      files === 0 && checks.length === 0 ? ['To judge commits, name the one before them: pawl check --from REF'] : [],
    ),
  ];
}

export function effectSections(effects: Effects): Section[] {
  return [
    ['Broke', brokenItems(effects.broke)],
    listed('Fixed', effects.fixed),
    listed(
      'Proofs',
      effects.proofs.map((name) => `${name} (fails on the base)`),
    ),
    listed(
      'New tests',
      effects.added.map((name) => `${name} (no proof)`),
    ),
    listed(
      'Amended',
      effects.amended.map(({ path, why }) => `${path}: ${why}`),
    ),
    listed(
      'Gone',
      effects.gone.map(({ name, how }) => name + HOW[how]),
    ),
    listed('Signs', effects.signs),
    listed('Still red', effects.failing),
    listed('Flaky', effects.flaky),
  ];
}

export function listed(label: string, texts: string[]): Section {
  return [label, texts.map((text) => ({ text }))];
}

/** Beside a failure, the tests that went missing are mostly its effect, and must not crowd out its message. */
function brokenItems(broke: Broken[]): Item[] {
  const missing = broke.filter(({ how }) => how === 'missing');
  const isFolded = missing.length > 1 && missing.length < broke.length;
  const items = broke
    .filter(({ how }) => !isFolded || how !== 'missing')
    .map(({ name, how, message }) => ({ text: name + HOW[how], output: outputOf(message) }));
  const folded = `${count(missing.length, 'test')} no longer run, such as ${missing[0]?.name}`;
  return isFolded ? [...items, { text: folded }] : items;
}

function ranText({ name, run, passed, tests }: Checked['checks'][number]): string {
  const command = name === 'other packages' ? 'the packages that the change reaches' : clip(run, 80);
  if (!tests) return `${command}: ${passed ? 'ok' : 'failed'}`;
  const skipped = tests.skipped > 0 ? `, ${grouped(tests.skipped)} skipped` : '';
  return `${command}: ${grouped(tests.passed)} of ${count(tests.passed + tests.failed, 'test')} pass${skipped}`;
}

function outputOf(message: string): string[] {
  return message.split(/\r\n?|[\n\u2028\u2029]/).filter((line) => !NOISE.test(line));
}

/** Unlike `clip`, it keeps the indentation. */
function cut(line: string, width: number): string {
  return line.length > width ? `${line.slice(0, width - 1)}…` : line.trimEnd();
}
