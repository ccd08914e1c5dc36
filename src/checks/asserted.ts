import type { AndOr, CommandNode, CompoundList, ParsedScript, Pipeline, PipelineNode, Statement } from 'unbash';

// Which commands of a check's shell text must succeed: all but those whose status the text itself asks about.

export interface Span {
  pos: number;
  end: number;
}

export interface Asserted extends Span {
  /** A `stage` stands before a pipe. */
  kind: 'statement' | 'stage';
  /** The statuses that are an answer here, and no failure. */
  tolerated: number[];
}

export interface Assertions {
  commands: Asserted[];
  /** The stages after a pipe, which must not cut short the one before them. */
  readers: Span[];
}

type Node = PipelineNode | AndOr;

const NO_MATCH = 1;
const BROKEN_PIPE = 141;
const KILLED = [130, 137, 143];
const SEARCH = /^(git )?([efz]?grep|rg)( |$)/;
const TAKES_NO_LINES = /^(wc|xargs)( |$)/;
const COUNTS = / (-\w*c\w*|--count)( |$)/;
const ENDLESS = /^yes( |$)|^(\S+ )*(tail|logs|journalctl) (.* )?(-[fF]|--follow)\b/;
const ENDLESS_INPUT = /^(?!head |dd ).*\/dev\/(u?random|zero)\b/;
const GIVES_UP = /^(false|(exit|return)(?! 0$)( .*)?)$/;
const JUMPS = /^(false|exit|return|break|continue)( |$)/;
const TEST = /^(test|\[) /;
const PREPARES = /^(\.|source|export|unset|rm) /;
/** Past its first command, `$?` is that command's. */
const READS_STATUS = /^(?:(?!&&|\|\|)[^;\n])*(\$\{?\?|PIPESTATUS)/;
const BEFORE_COMMAND = String.raw`(?:^|[;&|(){!\`]|\b(?:if|elif|while|until|then|do|else|function) )\s*`;

/** `judgesOutput` says that a `fail` rule reads what is printed, so a search that finds nothing has done its job. */
export function assertionsIn(script: ParsedScript, text: string, judgesOutput: boolean): Assertions {
  const found: Assertions = { commands: [], readers: [] };
  const functions = new Map<string, Node | CompoundList>();
  const calls: string[] = [];
  const textOf = ({ pos, end }: Span): string => text.slice(pos, end);
  // A job whose id is taken is the text's own to wait for or to end.
  const ownsJobs = /\$!|\bp?kill\b/.test(text);

  const statements = (list: readonly Statement[], isOutermost = false): void => {
    for (const [i, { command, background }] of list.entries()) {
      const next = list[i + 1];
      const isAsked = next && READS_STATUS.test(textOf(next)) && !/^(echo|printf|trap) /.test(wordsOf(next.command));
      if (background && ownsJobs) continue;
      enter(command);
      if (isAsked || !hasOwnStatus(command) || (isOutermost && !next && !background)) continue;
      const { pos, end } = command;
      found.commands.push({ pos, end, kind: background ? 'stage' : 'statement', tolerated: toleratedOf(command) });
    }
  };

  // A loop or a branch has only the status of a command inside it, which is asserted there or not at all.
  const hasOwnStatus = (node: Node): boolean =>
    node.type === 'AndOr'
      ? !isConditional(node)
      : ['Command', 'Pipeline', 'Subshell', 'TestCommand'].includes(unwrapped(node).type);

  // `grep -q TODO notes && exit 1` and `[ -f .env ] && . ./.env` are each an `if`.
  const isConditional = (list: AndOr): boolean => {
    const last = lastOf(list);
    const [asks, does] = [wordsOf(lastOf(list.commands[0] ?? list)), wordsOf(last)];
    if (list.operators.at(-1) !== '&&') return false;
    if (isAssignment(last)) return TEST.test(asks) || !/\$\((?!\()/.test(textOf(last));
    const reports = judgesOutput && (SEARCH.test(asks) || TEST.test(asks)) && /^(echo|printf) /.test(does);
    return JUMPS.test(does) || (TEST.test(asks) && PREPARES.test(does)) || reports;
  };

  const toleratedOf = (node: Node): number[] => {
    const last = lastOf(node);
    const words = wordsOf(last);
    const countsLines = isAssignment(last) && /\$\(.*\b(grep|rg) (.* )?(-\w*c\w*|--count) /s.test(textOf(last));
    if (countsLines || /^p?kill /.test(words) || (judgesOutput && SEARCH.test(words))) return [NO_MATCH];
    return /^wait( |$)/.test(words) ? KILLED : [];
  };

  const pipeline = ({ commands, prefixes, pos }: Pipeline): void => {
    if (prefixes.some(({ type }) => type === 'Negation')) return;
    // What never ends by itself must be cut short, and so must all that passes its output on.
    const isEndless = commands.slice(0, -1).some(neverEnds);
    for (const [i, stage] of commands.entries()) {
      const rest = commands.slice(i + 1);
      if (isEndless && rest.length > 0) continue;
      enter(stage);
      if (i > 0 && !isEndless) found.readers.push(stage);
      if (rest.length === 0) continue;
      const words = wordsOf(stage);
      const takesNone = rest.some((later) => TAKES_NO_LINES.test(wordsOf(later)) || unwrapped(later).type === 'While');
      const mayFindNone = SEARCH.test(words) && (judgesOutput || takesNone || COUNTS.test(words));
      const tolerated = mayFindNone ? [BROKEN_PIPE, NO_MATCH] : [BROKEN_PIPE];
      // To dash, a leading `time` is a program of the first stage.
      found.commands.push({ pos: i === 0 ? pos : stage.pos, end: stage.end, kind: 'stage', tolerated });
    }
  };

  const neverEnds = (stage: CommandNode): boolean =>
    ENDLESS.test(wordsOf(stage)) ||
    (stage.type === 'Command' && ENDLESS_INPUT.test(textOf(stage))) ||
    /\bwhile (true|:|sleep)/.test(textOf(stage));

  const andOr = (list: AndOr): void => {
    const { commands, operators } = list;
    for (const [i, member] of commands.entries()) {
      const fallback = operators.indexOf('||', i);
      const isLast = i === operators.length;
      const isCondition = fallback < 0 ? isConditional(list) : !GIVES_UP.test(wordsOf(lastOf(list)));
      if (isLast || !isCondition) enter(member);
    }
  };

  const enter = (node: Node | CompoundList): void => {
    if (node.type === 'CompoundList') statements(node.commands);
    else if (node.type === 'AndOr') andOr(node);
    else if (node.type === 'Pipeline') pipeline(node);
    else if (node.type === 'Redirected') enter(node.command);
    else if (node.type === 'Function') functions.set(node.name.value, node.body);
    else if (node.type === 'Command') calls.push(node.name?.value ?? '');
    else for (const body of bodiesOf(node)) enter(body);
  };

  statements(script.commands, true);
  // A function's commands must succeed only if every call of it must. Callers are defined after what they call.
  for (const [name, body] of [...functions].reverse()) {
    const mentions = text.match(new RegExp(`${BEFORE_COMMAND}${name.replace(/\W/g, '\\$&')}(?![\\w./=-])`, 'gm')) ?? [];
    const asserted = calls.filter((call) => call === name).length;
    if (asserted > 0 && asserted >= mentions.length - 1) enter(body);
  }
  return found;
}

function bodiesOf(node: Exclude<CommandNode, { type: 'Command' | 'Function' | 'Redirected' }>): CompoundList[] {
  if (node.type === 'If') return [node.then, ...node.elif.map((branch) => branch.then), node.else ?? []].flat();
  if (node.type === 'Case') return node.items.map((item) => item.body);
  return 'body' in node && typeof node.body === 'object' && node.body.type === 'CompoundList' ? [node.body] : [];
}

/** The command that comes last in a list, a pipeline or a group. */
function lastOf(node: Node): Node {
  const inner = unwrapped(node);
  const isNegated = inner.type === 'Pipeline' && inner.prefixes.some(({ type }) => type === 'Negation');
  const last =
    inner.type === 'AndOr' || inner.type === 'Pipeline'
      ? inner.commands.at(-1)
      : inner.type === 'BraceGroup' && inner.body.commands.at(-1)?.command;
  return last && !isNegated ? lastOf(last) : inner;
}

function unwrapped(node: Node): Node {
  return node.type === 'Redirected' ? node.command : node;
}

function isAssignment(node: Node): boolean {
  return node.type === 'Command' && !node.name;
}

/** A simple command as its words, without settings and redirections. Empty for any other. */
function wordsOf(node: Node): string {
  if (node.type !== 'Command' || !node.name) return '';
  return [node.name.value.replace(/^\/(usr\/)?bin\//, ''), ...node.args.map(({ text }) => text)].join(' ');
}
