// The shape of a source file: statements and elements, nested by brackets or indentation. It is no parser, and knows
// no grammar. Two texts that differ only in comments, layout, quotes or trailing commas have the same outline.

/** A word, a sign, a string with `"` before it, or what brackets hold. */
export type Node = string | Group;
/** A statement, an argument or an element of a list. */
export type Item = Node[];

export interface Group {
  /** `{` stands for an indented block too, and `@` for the decorators of an item. */
  open: '(' | '[' | '{' | '@';
  items: Item[];
}

/** Where each item stands, and what each pair of brackets holds, in the text with `\n` for its line ends. */
export type Spans = Map<Item | Group, Span>;

export interface Span {
  start: number;
  end: number;
}

export type Language = 'js' | 'go' | 'rust' | 'python' | 'c';

const LANGUAGES: [RegExp, Language][] = [
  [/\.([cm]?[jt]sx?|json[c5]?)$/, 'js'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.py$/, 'python'],
  [/\.(java|kt|scala|cs|c|cc|cpp|h|hpp|php|swift|dart)$/, 'c'],
];

const SLASHES = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
const QUOTES = /"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'/;
const TRIPLE_QUOTES = /"""[\s\S]*?"""|'{3}[\s\S]*?'{3}/;
const REGEX_LITERAL =
  /\/(?<=(?:[(,=:[!&|?{;]|=>|return)\s{0,80}\/)(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,2000}\//;
const TOKENS: Record<Language, RegExp> = {
  js: tokensOf(SLASHES, [QUOTES, /`(?:[^`\\]|\\[\s\S])*`/, REGEX_LITERAL]),
  go: tokensOf(SLASHES, [QUOTES, /`[^`]*`/]),
  rust: tokensOf(SLASHES, [
    /b?r(?<hashes>#*)"[\s\S]*?"\k<hashes>/,
    /"(?:[^"\\]|\\[\s\S])*"/,
    /'(?:\\[^\n][^'\n]{0,9}|[^'\\])'/u,
  ]),
  python: tokensOf(/#.*|\\\n/, [TRIPLE_QUOTES, QUOTES]),
  c: tokensOf(SLASHES, [TRIPLE_QUOTES, QUOTES]),
};

const MAX_DEPTH = 200;
const OPENERS = new Set(['(', '[', '{']);
const CLOSERS = new Set([')', ']', '}']);
const ENDS_STATEMENT = /^("|[\p{L}\d_$]|\+\+|--|>)/u;
const GOES_ON = /^([.?:|&+={-]|=>|==|&&|\|\||else|catch|finally)$/;

/** A group that is still open. */
interface Frame {
  group: Group;
  item: Item;
  decorators: Item[];
  /** For a block of Python. */
  indent?: number;
  /** Where `item` starts. */
  start?: number;
}

export function languageOf(file: string): Language | undefined {
  return LANGUAGES.find(([ending]) => ending.test(file))?.[1];
}

export function outline(text: string, language: Language, spans?: Spans): Item[] {
  const stack = new Stack(language, spans);
  let indent: number | undefined;
  for (const { 0: token, index, groups = {} } of text.replaceAll('\r\n', '\n').matchAll(TOKENS[language])) {
    if (groups.indent !== undefined) indent = groups.indent.length;
    else if (groups.comment === undefined) {
      if (indent !== undefined) stack.startLine(indent, token);
      indent = undefined;
      stack.add(
        groups.string === undefined ? token : `"${token.replace(/^["']|["']$|\\(?=["'])/g, '')}`,
        index,
        index + token.length,
      );
    }
  }
  return stack.finish();
}

/** An item's tokens in a row, for patterns. Strings are left out, since they may hold any word. */
export function textOf(item: Item, shows: (group: Group, owner: Item) => boolean = () => true): string {
  const nodeText = (node: Node): string => {
    if (typeof node === 'string') return node.startsWith('"') ? '"' : node;
    const inner = shows(node, item) ? node.items.map((one) => textOf(one, shows)).join(' ; ') : '';
    return `${node.open} ${inner} )`;
  };
  return item.map(nodeText).join(' ');
}

class Stack {
  private top: Frame = frame('{', 0);
  private readonly below: Frame[] = [];

  /** Where the last token ended. */
  private end = 0;

  constructor(
    private readonly language: Language,
    private readonly spans?: Spans,
  ) {}

  startLine(indent: number, token: string): void {
    if (this.language !== 'python') {
      if (this.isStatementOver(token)) this.endItem();
    } else if (this.top.indent !== undefined) {
      if (indent > this.top.indent) this.open('{', indent);
      while (indent < (this.top.indent ?? 0)) this.close();
      this.endItem();
    }
  }

  add(token: string, start: number, end: number): void {
    const { group, item, indent } = this.top;
    this.top.start ??= start;
    // In Go, the head of an `if` or a `for` may hold both separators.
    const isInHead = this.language === 'go' && /^(if|for|switch)$/.test(String(item[0]));
    // A test becomes async to await what was added.
    if (token === 'async' && this.language === 'js') return;
    if (OPENERS.has(token)) {
      this.open(token as Group['open']);
      this.spans?.set(this.top.group, { start: end, end });
    } else if (CLOSERS.has(token) && indent === undefined) {
      this.spans?.set(group, { start: this.spans.get(group)?.start ?? start, end: start });
      this.close();
    } else if (!isInHead && (token === ';' || (token === ',' && indent === undefined))) this.endItem();
    else item.push(token);
    this.end = end;
  }

  finish(): Item[] {
    while (this.below.length > 0) this.close();
    this.endItem();
    return [...this.top.group.items, ...this.top.decorators];
  }

  private isStatementOver(next: string): boolean {
    const { group, item } = this.top;
    const last = item.at(-1) ?? '';
    const isEnd = typeof last !== 'string' || ENDS_STATEMENT.test(last);
    if (this.language === 'go') return isEnd;
    const awaitsBody = last === 'else' || (/^(if|for|while)$/.test(String(item.at(-2))) && Object(last).open === '(');
    return group.open === '{' && isEnd && !awaitsBody && !GOES_ON.test(next);
  }

  private open(open: Group['open'], indent?: number): void {
    if (this.below.length >= MAX_DEPTH) return;
    const inner = frame(open, indent);
    this.top.item.push(inner.group);
    this.below.push(this.top);
    this.top = inner;
  }

  private close(): void {
    this.endItem();
    this.top.group.items.push(...this.top.decorators.splice(0));
    this.top = this.below.pop() ?? this.top;
  }

  private endItem(): void {
    const { top } = this;
    const { item, decorators, start = 0 } = top;
    top.item = [];
    if (decorators.length === 0) top.start = undefined;
    if (item.length === 0) return;
    const isMarked = item[0] === '@' || (item[0] === '#' && Object(item[1]).open === '[');
    if (isMarked && !item.some((node) => Object(node).open === '{')) {
      decorators.push(item);
      top.start = start;
      return;
    }
    const whole: Item = decorators.length > 0 ? [{ open: '@', items: decorators.splice(0) }, ...item] : item;
    top.group.items.push(whole);
    top.start = undefined;
    this.spans?.set(whole, { start, end: this.end });
  }
}

function frame(open: Group['open'], indent?: number): Frame {
  return { group: { open, items: [] }, item: [], decorators: [], indent };
}

function tokensOf(comment: RegExp, strings: RegExp[]): RegExp {
  const string = strings.map(({ source }) => source).join('|');
  const other = String.raw`[\p{L}\d_$]+|=>|[=!<>:]=|&&|\|\||\+\+|--|\\.|\S`;
  return new RegExp(String.raw`\n(?<indent>[ \t]*)|(?<comment>${comment.source})|(?<string>${string})|${other}`, 'gu');
}
