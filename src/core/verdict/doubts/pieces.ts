import { isName, type Token, tokensOf } from '../signs/tokens.ts';

/** What stands at the left margin of a file, with all that is indented under it: a function, a class, a test. */
export interface Piece {
  /** Without its comments and line ends. */
  code: string;
  names: Set<string>;
  /** The name that it defines. */
  name?: string;
  isFunction: boolean;
}

const AT_MARGIN = /^[^\s)\]}{]/;
const DECLARES =
  /^(?:(?!\()\S+ )*?(?:function|def|fn|func|class|struct|enum|type|interface) (?:\* |\( [^)]*\) )?([\w$]+)/;
const ASSIGNS = /^(?:[\w$.]+ )*?([\w$]+) (?:: [^=]*)?= /;
const FUNCTION = /^(?:(?!\()\S+ )*?(?:function|def|fn|func) |^[^=]*= (?:async )?(?:\( [^)]*\) (?:: [^=]*)?|[\w$]+ )=> /;
const HEAD = 40;

export function piecesOf(path: string, text: string): Piece[] {
  const lines = text.split('\n');
  const groups: Token[][] = [];
  let line = -1;
  for (const token of tokensOf(path, text).filter((one) => one.text !== '\n')) {
    if (groups.length === 0 || (token.line !== line && AT_MARGIN.test(lines[token.line] ?? ''))) groups.push([]);
    groups.at(-1)?.push(token);
    line = token.line;
  }
  return groups.map(pieceOf);
}

function pieceOf(tokens: Token[]): Piece {
  const words = tokens.map(({ text, value }) =>
    value === undefined ? text : JSON.stringify(value).replaceAll(' ', '·'),
  );
  const head = `${words.slice(0, HEAD).join(' ')} `;
  return {
    code: words.join(' '),
    names: new Set(tokens.filter(isName).map(({ text }) => text)),
    name: (head.match(ASSIGNS) ?? head.match(DECLARES))?.[1],
    isFunction: FUNCTION.test(head),
  };
}
