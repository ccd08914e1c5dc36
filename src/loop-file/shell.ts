import { parse } from 'shell-quote';
import { tried } from '../system/errors.ts';

const HEREDOC = /<<-?\s*(['"]?)(\w+)\1/g;
/** Quoted text and escapes, which stay as they are; comments, line ends and backquotes, which end a command. */
const PIECE = /\\[\s\S]|'[^']*'|"(?:\\[\s\S]|[^"\\])*"|(?<!\S)#.*|[\n`]/g;
const REDIRECTION = /^[<>]/;
const OWN_FOLDER = /\$\(dirname (-- )?"?\$\{?(0|BASH_SOURCE(\[0\])?)\}?"?\)/g;
/** Words that only lead up to the program: settings and options with their values, keywords, and wrappers. */
const PRELUDE = [
  /^(\w+=.*|-.*|\d[\d.]*[smh]?|[A-Z_]+)$/s,
  /^([!{]|if|then|else|elif|do|while|until)$/,
  /^(exec|command|env|time|timeout|nice|nohup|sudo|xargs|xvfb-run|cross-env|npx|c8|nyc)$/,
];

/**
 * The simple commands of a shell text, each from its program's name on. It reads; it never runs.
 * A subshell stands between the commands `(` and `)`. `home` is the folder of the script that holds the text.
 */
export function simpleCommands(text: string, home = '$0'): string[][] {
  const substituted: string[] = [];
  const plain = withoutHeredocs(text).replace(OWN_FOLDER, '$$PAWL_OWN_FOLDER');
  const flat = plain.replace(PIECE, (piece) => {
    if (piece.startsWith('"')) substituted.push(...Array.from(piece.matchAll(/\$\(([^()]*)\)/g), (m) => m[1] ?? ''));
    if (piece === '\\\n') return ' ';
    return /^[#\n`]/.test(piece) ? ' ; ' : piece;
  });

  const commands: string[][] = [[]];
  let isTarget = false;
  for (const token of tokens([flat, ...substituted].join(' ; '), home)) {
    const words = commands.at(-1) ?? [];
    const word = typeof token === 'string' ? token : 'pattern' in token && token.pattern;
    const operator = typeof token !== 'string' && 'op' in token ? token.op : '';
    const redirects = REDIRECTION.test(operator);
    if (operator === '(' || operator === ')') commands.push([operator], []);
    else if (word === false && !redirects) commands.push([]);
    else if (word && !isTarget && (words.length > 0 || !PRELUDE.some((lead) => lead.test(word)))) words.push(word);
    isTarget = redirects;
  }
  return commands.filter((words) => words.length > 0);
}

/** A `<<` whose word never closes it is something else, such as a shift. */
function withoutHeredocs(text: string): string {
  const lines = text.split('\n');
  const lastAt = new Map(lines.map((line, i) => [line.trim(), i]));
  const kept: string[] = [];
  let closer: string | undefined;
  for (const [i, line] of lines.entries()) {
    if (closer === undefined) {
      const opener = [...line.matchAll(HEREDOC)].find(([, , word = '']) => (lastAt.get(word) ?? 0) > i);
      kept.push(opener ? line.replace(opener[0], '') : line);
      closer = opener?.[2];
    } else if (line.trim() === closer) closer = undefined;
  }
  return kept.join('\n');
}

function tokens(text: string, home: string): ReturnType<typeof parse> {
  const known = new Map(Object.entries({ PWD: '.', PAWL_OWN_FOLDER: home }));
  // The shell will say what is wrong with a broken one.
  return tried(() => parse(text, (name) => known.get(name) ?? `$${name}`)) ?? [];
}
