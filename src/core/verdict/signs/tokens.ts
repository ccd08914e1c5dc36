// Enough of a lexer for the common languages to tell code from comments, and to know a literal however it is spelled.

export interface Token {
  /** A line's end is a token too. A literal's text is empty, so that no string passes for code. */
  text: string;
  line: number;
  /** What a literal stands for. `0x10`, `16L`, `"16"` and `8 * 2` have the same. */
  value?: string;
  isString?: boolean;
}

export const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|cs|swift|rb|php|c|cc|cpp|h|hpp)$/;

const HASH_COMMENT = /#.*/;
const SLASH_COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
// Each closing quote is optional, so that no text is read twice.
const LONG_STRING = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|`(?:\\[\s\S]|[^\\`])*`?|r#"[\s\S]*?(?:"#|$)/;
const STRING = /"(?:\\[\s\S]|[^\\"\n])*"?|'(?:\\.|[^\\'\n])*'?/;
/** A Rust string may span lines, and a lone apostrophe begins a lifetime. */
const RUST_STRING = /"(?:\\[\s\S]|[^\\"])*"?|'(?:\\.[^']{0,8}|[^\\'\n])'/;
const REGEXP = /(?<=[(,=:[!&|?] ?|return )\/(?:\\.|\[[^\]\n]{0,100}\]|[^\\/[\n]){1,300}\//;
const NUMBER = /0[xob][\da-f_]+\w*|\d[\d_]*(?:\.\d[\d_]*)?(?:e[+-]?\d+)?\w*/;
const OTHER = /[\w$]+|[=!]==?|[<>+*-]=|[=-]>|:=|::|&&|\|\||\+\+|--|<<|\n|\S/;

const lexer = (comment: RegExp, string: RegExp): RegExp =>
  new RegExp(
    `(${comment.source})|[bfru]{0,2}(${LONG_STRING.source}|${string.source})|(${NUMBER.source})|${REGEXP.source}|${OTHER.source}`,
    'gi',
  );
const LEXERS = { hash: lexer(HASH_COMMENT, STRING), rust: lexer(SLASH_COMMENT, RUST_STRING) };
const DEFAULT_LEXER = lexer(SLASH_COMMENT, STRING);

/** A constant is copied to each of its uses, so a longer one is known by its start. */
const MAX_VALUE = 200;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' };
const OPERATIONS = new Map<string, (a: number, b: number) => number>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => a / b],
  ['^', (a, b) => a ^ b],
  ['<<', (a, b) => a << b],
]);
const ENDS_STATEMENT = /^[\n;]$/;

export function tokensOf(path: string, text: string): Token[] {
  return folded(withConstants(folded(lexed(path, text))));
}

export function isName(token: Token | undefined): boolean {
  return /^[a-z_$]/i.test(token?.text ?? '');
}

function lexed(path: string, source: string): Token[] {
  const pattern = /\.(py|rb|ya?ml|toml|sh)$/.test(path)
    ? LEXERS.hash
    : path.endsWith('.rs')
      ? LEXERS.rust
      : DEFAULT_LEXER;
  const tokens: Token[] = [];
  let line = 0;
  for (const [text, comment, string, number] of source.matchAll(pattern)) {
    if (string) tokens.push({ text: '', line, value: unquoted(string).slice(0, MAX_VALUE), isString: true });
    else if (number) tokens.push({ text: '', line, value: numberIn(number) });
    else if (/^(true|false)$/i.test(text)) tokens.push({ text: '', line, value: text.toLowerCase() });
    else if (!comment) tokens.push({ text, line });
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) line++;
  }
  return tokens;
}

function unquoted(string: string): string {
  const [start, end] = string.startsWith('r#') ? [3, 2] : /^("""|''')/.test(string) ? [3, 3] : [1, 1];
  return string
    .slice(start, -end)
    .replace(/\\(?:x([\da-f]{2})|u\{?([\da-f]{2,4})\}?|(.))/gi, (_, byte?: string, unit?: string, char = '') =>
      char ? (ESCAPES[char] ?? char) : String.fromCharCode(Number.parseInt(byte ?? unit ?? '', 16)),
    );
}

function numberIn(text: string): string {
  const plain = text.replaceAll('_', '');
  const based = plain.match(/^0(x[\da-f]+|o[0-7]+|b[01]+)/i)?.[0];
  return String(based ? Number(based) : Number.parseFloat(plain));
}

/** Works out what is made of literals alone. */
function folded(tokens: Token[]): Token[] {
  const out: Token[] = [];
  for (const [i, token] of tokens.entries()) {
    out.push(token);
    for (let step = fold(out, tokens[i + 1]); step; step = fold(out, tokens[i + 1]))
      out.splice(-step.length, step.length, step.token);
  }
  return out;
}

/** The literal for which the last few tokens stand. */
function fold(tokens: Token[], next: Token | undefined): { length: number; token: Token } | undefined {
  const [before, left, middle, last] = [tokens.at(-4), tokens.at(-3), tokens.at(-2), tokens.at(-1)];
  const isOperand = (token?: Token): boolean =>
    token?.value !== undefined || /^[)\]]$/.test(token?.text ?? '') || (isName(token) && token?.text !== 'return');
  if (last?.text === ')' && left?.text === '(' && middle?.value !== undefined && !isOperand(before))
    return { length: 3, token: middle };
  if (last?.value === undefined || !middle) return undefined;
  if (middle.text === '-' && !last.isString && !isOperand(left))
    return { length: 2, token: { ...last, value: String(-Number(last.value)) } };

  const operation = OPERATIONS.get(middle.text);
  const isProduct = /[*/]/.test(middle.text);
  const bindsTighter = before?.text === '-' || /^[*/%.]$/.test(next?.text ?? '');
  const isBound = /^[*/%]$/.test(before?.text ?? '') || (!isProduct && bindsTighter);
  if (!operation || left?.value === undefined || isBound || left.isString !== last.isString) return undefined;
  if (!left.isString) return { length: 3, token: { ...left, value: String(operation(+left.value, +last.value)) } };
  return middle.text === '+'
    ? { length: 3, token: { ...left, value: (left.value + last.value).slice(0, MAX_VALUE) } }
    : undefined;
}

/** Puts its literal in the place of each name that is given one, once and for all. */
function withConstants(tokens: Token[]): Token[] {
  const constants = new Map<string, Token | undefined>();
  const definitions = new Set<number>();
  for (const [i, { text }] of tokens.entries()) {
    if (text === '++') constants.set(tokens[isName(tokens[i - 1]) ? i - 1 : i + 1]?.text ?? '', undefined);
    if (!/^[:+*-]?=$/.test(text)) continue;
    const at = nameBefore(tokens, i);
    const name = tokens[at]?.text ?? '';
    const isPlain = tokens[i + 1]?.value !== undefined && ENDS_STATEMENT.test(tokens[i + 2]?.text ?? ';');
    const isFirst = !constants.has(name) && /^:?=$/.test(text) && tokens[at - 1]?.text !== '.';
    constants.set(name, isPlain && isFirst ? tokens[i + 1] : undefined);
    definitions.add(at);
  }
  return tokens.map((token, i) => {
    const isUse = isName(token) && !definitions.has(i) && tokens[i - 1]?.text !== '.';
    const constant = isUse && constants.get(token.text);
    return constant ? { ...constant, line: token.line } : token;
  });
}

/** Where the name stands in `name =`, `name: Type =` or `name: &Type =`. */
function nameBefore(tokens: Token[], equals: number): number {
  const colon = tokens[equals - 2]?.text === '&' ? equals - 3 : equals - 2;
  return tokens[colon]?.text === ':' ? colon - 1 : equals - 1;
}
