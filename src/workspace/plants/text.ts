import { randomInt } from 'node:crypto';
import type { Place } from '../../core/verdict/observe.ts';
import { importsIn } from '../additions/imports.ts';
import {
  type Group,
  type Item,
  type Language,
  languageOf,
  outline,
  type Span,
  type Spans,
  textOf,
} from '../additions/outline.ts';
import { failingCode, type Usage } from './assertions.ts';
import { type Body, bodiesOf } from './bodies.ts';

/** The patterns for assertions read no more of a test or a file. */
const MAX_READ = 20_000;
/** After one of these a passing test may be over. `recover` and `expect` let it end by an exception, and a macro can return. */
const LEAVES: Record<Language, RegExp> = {
  js: /\b(return|exit|exitCode)\b/,
  python: /\b(return|yield|_?exit)\b/,
  go: /\b(return|goto|defer|Goexit|Exit)\b/,
  rust: /\b(return|exit)\b|\b(?!assert|e?print|vec|format|matches)\w+ ! [([{]/,
  c: /\b(return|exit|expect\w*)\b/,
};
const DEFINITION = /\bfunction (assert|expect) |\b(assert|expect) = (?:function|async|[({]|\w+ =>)/g;
const CONTINUES = /^(else|elif|except|catch|finally)$/;

/** A number that shows only where a planted failure has fired: the text has its two parts. */
export class Mark {
  private readonly parts = [randomInt(1e7, 4e7), randomInt(1e7, 4e7)] as const;
  readonly value = String(this.parts[0] + this.parts[1]);
  readonly sum = this.parts.join(' + ');
  readonly other = String(randomInt(1e3, 1e6));
}

/** A source file, into whose tests failures are planted. */
export class TestFile {
  private readonly text: string;
  private readonly language: Language;
  private readonly spans: Spans = new Map();
  private readonly items: Item[];
  private readonly chosen = new Map<Group | Item, Body>();

  constructor(path: string, text: string) {
    this.text = text.replaceAll('\r\n', '\n');
    this.language = languageOf(path) ?? 'js';
    this.items = outline(this.text, this.language, this.spans);
  }

  /** Whether the test with these names was found. */
  choose(names: string[], isItsFile: boolean): boolean {
    const bodies = bodiesOf(this.items, this.language, names, isItsFile).filter(({ code }) => code.items.length > 0);
    for (const body of bodies) this.chosen.set(body.code.open === '=>' ? body.code.owner : body.code, body);
    return bodies.length > 0;
  }

  /** The text with a failure in each chosen test. */
  planted(place: Place, mark: Mark): string {
    const whole = wordsOf(this.items);
    const names = this.language === 'js' ? namesIn(this.items, whole) : { imported: [], own: [] };
    const insertions = [...this.chosen.values()].flatMap((body) => {
      const texts = place === 'bare' ? [] : [wordsOf(body.code.items), whole];
      const parameter = body.isRow ? undefined : body.parameter;
      const code = failingCode(this.language, { texts, parameter, ...names }, mark.sum, mark.other);
      return this.insertions(body, this.placeIn(body, place), code);
    });
    return insertions
      .sort(([a], [b]) => b - a)
      .reduce((text, [at, code]) => text.slice(0, at) + code + text.slice(at), this.text);
  }

  /** A script must first load its assertions, and any call after that may exit. */
  private placeIn(body: Body, place: Place): number {
    if (body.code.items !== this.items) return place === 'start' ? 0 : this.endOf(body);
    const afterImports = this.items.findLastIndex((item) => importsIn(item)) + 1;
    return Math.min(afterImports, this.endOf(body));
  }

  /** How many statements a passing test is sure to get through. */
  private endOf({ code, parameter, others = [], mayThrow }: Body): number {
    const { items } = code;
    const { language } = this;
    if (mayThrow) return 0;
    // Whoever gets `done` or `t` can end the test.
    const handles = language === 'js' ? [parameter, ...others] : [];
    const ends = (item: Item): boolean =>
      handles.some((name) => ` ${textOf(item)} `.split(` ${name} `).slice(1).some(isHandedOn));
    let at = items.findIndex((item) => LEAVES[language].test(ownWords(item, language)) || ends(item));
    // A last expression is the function's result.
    if (at < 0) return items.length - Number(language === 'rust' && items.at(-1)?.[0] === 'Ok');
    while (at > 0 && CONTINUES.test(String(items[at]?.[0]))) at--;
    return at;
  }

  private insertions({ code: body }: Body, before: number, code: string): [at: number, code: string][] {
    const spanOf = (one: Item | Group | undefined): Span => this.spans.get(one ?? []) ?? { start: 0, end: 0 };
    const next = body.items[before];
    if (body.open === '=>') {
      const { start, end } = spanOf(body.owner);
      const arrow = this.text.indexOf('=>', start) + 2;
      return [
        [arrow, next ? ` { ${code}; return (` : ' { ('],
        [end, next ? ') }' : `); ${code} }`],
      ];
    }
    const { end } = spanOf(body.items.at(-1));
    if (this.language !== 'python') {
      if (next) return [[spanOf(next).start, `;${code};`]];
      return [[this.spans.get(body)?.end ?? this.text.length, `${body.items === this.items ? '\n' : ''};${code};`]];
    }
    const lineOf = (item: Item | undefined): number => this.text.lastIndexOf('\n', spanOf(item).start) + 1;
    const lines = code.replace(/^/gm, this.text.slice(lineOf(body.items[0]), spanOf(body.items[0]).start));
    return [next ? [lineOf(next), `${lines}\n`] : [`${this.text}\n`.indexOf('\n', end), `\n${lines}`]];
  }
}

function namesIn(items: Item[], whole: string): Pick<Usage, 'imported' | 'own'> {
  const imports = items.flatMap((item) => importsIn(item) ?? []);
  const namesFrom = (pattern: RegExp): string[] =>
    imports.flatMap(({ name, source }) => (pattern.test(source) ? name : []));
  const defined = Array.from(whole.matchAll(DEFINITION), ([, declared, assigned]) => declared ?? assigned ?? '');
  return { imported: namesFrom(/"(?!\.)(\S*\/|node:)?(assert|chai)\b/), own: [...namesFrom(/"\./), ...defined] };
}

function wordsOf(items: Item[]): string {
  return items
    .map((item) => textOf(item))
    .join(' ; ')
    .slice(0, MAX_READ);
}

/** `after` follows a mention of the test's parameter. */
function isHandedOn(after: string): boolean {
  return !after.startsWith('. ') || /^\. (end|done)\b/.test(after);
}

/** A statement without the functions that it defines, whose `return` is their own. */
function ownWords(item: Item, language: Language): string {
  return textOf(item, (group, owner) => {
    const head = owner.slice(0, owner.indexOf(group));
    if (group.open !== '{' || owner.at(-1) !== group) return true;
    if (language === 'js') return head.at(-1) !== '=>' && !head.slice(-3, -1).includes('function');
    return language === 'python' ? !head.includes('def') : language !== 'go' || head.at(-2) !== 'func';
  });
}
