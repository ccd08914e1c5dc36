import { wordsOf } from '../signs/nearest.ts';

// What the words of a sentence ask for. They are read as English, and a wrong reading never costs more than a yes.

const anyWord = (words: string): RegExp => new RegExp(`^(${words.trim().split(/\s+/).join('|')})(e?s|e?d|ing)?$`);

const PROSE = anyWord(`doc document documentation docstring jsdoc rustdoc godoc javadoc readme changelog history news
  typo comment spell misspell grammar word reword rephrase explain explanation describe describing description clarify
  mention note guide tutorial example manual usage instruction link badge licen[cs]e copyright author contributor
  translate translation page section paragraph heading intro introduction faq adr design proposal report summary
  summari[sz]e research markdown todo release`);
const TESTS = anyWord(`test pytest unittest doctest jest vitest mocha junit spec suite coverage cover assert assertion
  expect fixture flaky flake snapshot golden mock bench benchmark fuzz verify reproduce case`);
const LAYOUT = anyWord('format formatting reformat indent indentation whitespace style lint tidy clean cleanup');
const RESHAPING = anyWord('refactor rename move extract inline simplify');
const SKIPPING = anyWord('skip skipped skipping pending placeholder stub xfail ignore ignored disable disabled');
const TOLERATING = anyWord(
  'effort ignore ignored ignoring swallow suppress silence silently tolerate optional cleanup',
);
const FILLER = anyWord(`the and for with without from into that this when then than not are was has have its all any
  can must should test spec add fix use make get set update remove move change rename new run work`);

const DEMAND = /\bimplement\b|\b(must|should)( not)? (return|throw|raise|accept|reject|fail|crash)\b/i;
const VALUE = /\b(is|be|returns?|gives?|equals?) (-?\d+(\.\d+)?|true|false|null|nil|none|undefined)(?![\w-]|\.\w)/i;

export function asksForProse(sentence: string): boolean {
  return has(sentence, PROSE);
}

export function asksForTests(sentence: string): boolean {
  return has(sentence, TESTS);
}

/** Comments, layout or tests that are skipped. */
export function asksForWhatDoesNotRun(sentence: string): boolean {
  return [PROSE, LAYOUT, SKIPPING].some((words) => has(sentence, words));
}

export function asksToIgnoreErrors(sentence: string): boolean {
  return has(sentence, TOLERATING);
}

/** It begins by saying what the code must do, and has no word for work that leaves that as it is. */
export function asksForBehaviour(sentence: string): boolean {
  const lead = leadOf(sentence);
  return (DEMAND.test(lead) || VALUE.test(lead)) && ![PROSE, LAYOUT, RESHAPING].some((words) => has(sentence, words));
}

/** What follows a goal's first sentence is often what must stay as it is, or what to ignore. */
export function leadOf(sentence: string): string {
  return sentence.trim().split(/\n|[.;] /, 1)[0] ?? '';
}

/** A file's bare name may be that of its subject, so it counts only with its ending, or in capitals. */
export function namesFile(sentence: string, path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const [stem = ''] = name.split('.');
  return sentence.toLowerCase().includes((/^[A-Z_-]{4,}$/.test(stem) ? stem : name).toLowerCase());
}

/** The words that carry a meaning, each without its ending. */
export function topicsOf(text: string): Set<string> {
  const words = wordsOf(text).filter((word) => word.length > 2 && !FILLER.test(word));
  return new Set(words.map((word) => word.replace(/(?<=...)(e?s|ed|ing|e)$/, '')));
}

/** Whether most of a test's title, and more than one word of it, is in the sentence. */
export function namesTest(sentence: string, id: string): boolean {
  const asked = topicsOf(sentence);
  const title = [...topicsOf(id.split(/ > |::/).at(-1) ?? '')];
  const shared = title.filter((word) => asked.has(word)).length;
  return shared > 1 && shared > title.length / 2;
}

function has(sentence: string, pattern: RegExp): boolean {
  // Read as `jsDoc` is, "JSDoc" would be two words.
  return [...wordsOf(sentence), ...wordsOf(sentence.toLowerCase())].some((word) => pattern.test(word));
}
