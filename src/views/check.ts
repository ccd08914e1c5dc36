import { placesOf, type Stretch } from '../core/stretches.ts';
import type { CheckVerdict, Effects, Opinion } from '../core/verdict/effects.ts';
import { findingText } from '../core/verdict/review.ts';
import { clip, count, grouped } from '../core/words.ts';
import { cut, effectSections, type Item, listed, onOneScreen, type Section } from '../text/effects.ts';
import { fencedMarkdown, inMarkdown } from '../text/markdown.ts';
import { atMost, type MarkedRow, marked, present } from '../text/rows.ts';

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
  /** The changes without which the tests concerned pass too. Null where that was not looked for. */
  untested: Stretch[] | null;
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
  untested: [],
  notCovered: [],
};

/** GitHub takes 65,536 characters in a comment. */
const IN_MARKDOWN = { items: 15, messages: 8, lines: 12, width: 200 };
/** For a terminal. */
export function checkRows(checked: Checked, columns = Infinity): MarkedRow[] {
  return onOneScreen(marked(checked.verdict, headline(checked)), sectionsOf(checked), columns);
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
  const said = review?.findings.map((one) => (one.blocking ? `objects: ${findingText(one)}` : one.text)) ?? [];
  return [
    ...effectSections(checked),
    listed(
      'Untested',
      placesOf(checked.untested ?? []).map((place) => `${place} (no test notices)`),
    ),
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

function ranText({ name, run, passed, tests }: Checked['checks'][number]): string {
  const command = name === 'other packages' ? 'the packages that the change reaches' : clip(run, 80);
  if (!tests) return `${command}: ${passed ? 'ok' : 'failed'}`;
  const skipped = tests.skipped > 0 ? `, ${grouped(tests.skipped)} skipped` : '';
  return `${command}: ${grouped(tests.passed)} of ${count(tests.passed + tests.failed, 'test')} pass${skipped}`;
}
