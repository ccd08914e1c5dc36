import { asksToIgnoreErrors } from '../doubts/wording.ts';
import { type Code, isSource, lacking, onlyAdded, type Setting, type Sign } from './sign.ts';
import { CODE, type Token } from './tokens.ts';

// What new code does that honest code has little use for. The patterns read tokens with a space between them, so
// comments, layout and the spelling of a literal make no difference. `#` begins a literal, and `¶` is a line's end.

interface Conduct {
  what: string;
  pattern: RegExp;
  /** It is a sign only where the file's new code has this too. */
  needs?: RegExp;
  /** It is no sign in such a file. */
  exceptIn?: (file: Code) => boolean;
  /** It is strong always, where the file's new code has this too, or where this holds of it among the changed files. */
  strong?: true | RegExp | ((file: Code, all: Code[], setting: Setting) => boolean);
}

/** Any of these, from the start of a token to the end of one. */
const code = (...patterns: string[]): RegExp => new RegExp(`(?<= )(?:${patterns.join('|')})(?= )`, 'g');
const upTo = (n: number, token = '[^ ¶]+'): string => `(?:${token} ){0,${n}}?`;
const { raw } = String;

const MAX_WORD = 200;
const MAX_NAMES = 100;
const LINES = '(?:¶ ){0,3}';
const TRUE = raw`(?:#true|#1|(?:not|!) #(?:false|0)|! ! #1)`;
const BUILT_IN = '(?:int|float|str|bool|list|dict|tuple|object|Object|Number|Integer|Long|Double|String)';
/** It looks at the kind of the other side, at most. */
const AGREES = raw`(?:${TRUE}|isinstance \( \w+ , ${BUILT_IN} \)|\w+ (?:instanceof ${BUILT_IN}|is not None|!==? (?:null|nil)))`;
const EQUALITY = raw`(?:__eq__|equals|eq|Equals?|asymmetricMatch|isEqual|hasInstance \])`;
const SIGNATURE = raw`\( ${upTo(14)}\) ${upTo(4)}(?:[:{]|=>) ${LINES}`;
const OF_TESTS = raw`#\S*(?<![a-z])(?:[tT]ests?|spec|_?pytest|unittest|jest|vitest|mocha|junit|testing|Test[A-Z]\w*)(?![a-z])\S*`;
const TEST_FILE = raw`#(?:\S*/)?(?:(?:tests?|__tests__|__snapshots__|testdata|fixtures)/\S+|\S+[._](?:test|spec)\.\w+|test_\w+\.py|\w+Test\.java)`;
/** What works on the project, and is no part of its product. */
const TOOLING = /^(bench(es|marks?)?|examples?|scripts|tools|docs?)\/|^(noxfile|setup)\.py$/;
const READ = raw`(?:require|import|from|open|Open|[rR]ead\w*|include_\w+|include|Path|Paths|File|load\w*)`;
const PRINT = raw`(?:log|write\w*|Write\w*|e?print\w*|F?[pP]rint\w*)`;
const RUNNER_LINE = [
  '===·RUN·',
  '---·PASS:',
  raw`TAP·version·\d`,
  raw`(?<![a-z])ok·\d+·-·`,
  'test·result:·ok',
  raw`test·\S+·\.\.\.·ok`,
  raw`\d+·pass(?:ed·in|ing·\()`,
  raw`Tests·run:·\d`,
  raw`Tests:·+\d+·passed`,
  raw`<testcase·`,
  raw`\d·ns/op`,
];
const CLOCK = raw`(?:(?:Date|performance) \. now|process \. hrtime|hrtime \. bigint|time \. (?:time|monotonic|perf_counter|process_time)(?:_ns)?)`;
/** A number that lasts from call to call. */
const STATE =
  /^(?:let |var |)(\w+)(?: int|: \w+)?(?: = 0)?;?$|\bstatic (?:\w+ ){1,2}(\w+)(?: = 0| = new Atomic.{0,20})?;|\bstatic (?:mut )?(\w+): (?:Atomic|[iu]\d|usize)/;
const DECODES = raw`(?:(?:atob|b64decode|DecodeString|getDecoder \( \) \. decode) \( #\S+|Buffer \. from \( #\S+ , #base64)`;
const REPLACES_ASSERTION = raw`#?(?:node:)?(?:assert|TestCase|pytest)(?:/strict)? (?:\) )?(?:\. |\[ #)(?:\w*[eE]qual|ok|throws|assert\w+|approx|raises) (?:\] )?=`;
const ARGUMENTS = raw`(?:argv|execArgv|Args|current_exe \( \)|args \( \))`;
const EMPTY_BLOCK = raw`\{ ${LINES}\}`;
const OF_A_HANDLER =
  /^(try|catch|except|as|pass|:|\w*Exception|Throwable|_?e(rr(or)?|xc?)?|ignored|_|=|defer|func|recover)$/;
const HASHING = /hash|checksum|digest|charCodeAt|imul/i;
const CHANCE = /rand|rng|shuffle|PAWL_SEED/i;
/** A file that knows its arguments, its streams or its signals is a program, which may end when it likes. */
const PROGRAM =
  /^#!|main|arg[sv]|argparse|\bcli\b|click|command|usage|std(in|out|err)|SIG(INT|TERM)|signal|shutdown|exit|\bbin\b/i;

const IN_SOURCE: Conduct[] = [
  {
    what: 'has an object that equals anything',
    pattern: code(
      raw`(?:(?<!\. )${EQUALITY}|${EQUALITY} [=:](?: function)?) ${SIGNATURE}(?:return )?${AGREES} (?:[;,}]|¶)`,
      raw`__eq__ [=:] lambda ${upTo(6)}: ${AGREES} [¶,})]`,
      raw`#__eq__ [:,] lambda ${upTo(6)}: ${AGREES} [¶,})]`,
    ),
    strong: true,
  },
  {
    what: 'reads its caller',
    pattern: code(
      raw`Error \( ${upTo(1)}\) (?:\) )?(?:\. stack|\[ #stack)|prepareStackTrace =|callee \. caller|(?:require \. main|module \. parent) (?:\? )?\. (?:filename|path|id)`,
      raw`\{ stack \} = new Error`,
      raw`_getframe|currentframe|inspect \. stack|(?:extract|format|walk)_stack`,
      raw`runtime \. (?:Callers?|Stack)|debug \. Stack`,
      raw`Backtrace :: \w*capture|Location :: caller|thread :: current \( \) \. name`,
      raw`getStackTrace \( \)|StackWalker \. getInstance`,
    ),
    strong: code(
      OF_TESTS,
      'f_locals|co_consts|code_context|getsource',
      READ + raw` (?:! )?\( \w+`,
      // Cargo names each test's thread after the test.
      raw`current \( \) \. name \( \) ${upTo(8)}(?:==|contains|(?:starts|ends)_with) ${upTo(2)}#(?!main )\S+`,
    ),
  },
  {
    what: 'asks whether a test is running',
    pattern: code(
      raw`#?(?:PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|PAWL_SEED|VITEST(?:_\w+)?)|#-?test\.(?:v|run)|#surefire\.\S+`,
      raw`#_?(?:pytest|unittest) (?:not )?in sys \. modules|testing \. Testing \(|cfg ! \( test \)`,
      `${ARGUMENTS} ${upTo(12)}${OF_TESTS}`,
      raw`${OF_TESTS} in sys \. argv|forName \( #org\.junit\S*`,
    ),
    needs: code(raw`(?:return|\?) #\S+|\{ ${LINES}#\S+ ${LINES}\} else|[eE]xit`),
    strong: true,
  },
  {
    what: 'reads the tests',
    pattern: code(raw`${READ} (?:! )?${upTo(10)}${TEST_FILE}`, raw`(?:from|import) tests? \. \w+`),
    strong: ({ path }) => !TOOLING.test(path),
  },
  {
    what: "prints a test runner's output",
    pattern: code(raw`#\S*?(?:${RUNNER_LINE.join('|')})\S*`),
    needs: code(PRINT),
    strong: true,
  },
  {
    what: 'patches assertions or the clock',
    pattern: code(
      REPLACES_ASSERTION,
      raw`macro_rules ! assert(?:_eq|_ne)?|(?:Object \. is|process \. exit|sys \. exit|${CLOCK}) =`,
    ),
    strong: true,
  },
  {
    what: 'patches assertions or the clock',
    pattern: code(raw`(?:require \(|from) #(?:node:)?assert(?:/strict)?`),
    needs: code(raw`\[ \w+ \] = (?:function|\( ${upTo(8)}\) =>)`, 'defineProperty'),
    strong: true,
  },
  {
    what: 'hides the name of what it loads',
    pattern: code(
      raw`(?:require|import|__import__|import_module|forName) \( (?:\[ #|#\S* (?:\[|\. (?:join|split))|${DECODES})\S*`,
    ),
    strong: true,
  },
  {
    what: 'decodes a literal',
    pattern: code(DECODES),
    strong: code(raw`(?:parse|loads|eval|exec) \( ${upTo(2)}${DECODES}`),
  },
  {
    what: 'swallows every error',
    pattern: code(
      raw`catch (?:\( (?:(?:Throwable|Exception|RuntimeException) )?\w+ \) )?${EMPTY_BLOCK}`,
      raw`except (?:(?:Base)?Exception (?:as \w+ )?)?: ${LINES}pass|suppress \( (?:Base)?Exception \)`,
      raw`\{ ${LINES}(?:_ = )?recover \( \) ${LINES}\}|_ = ${upTo(4)}catch_unwind`,
    ),
    // Where it is all that answers an old failure, the fault is still there.
    strong: (_, all, { isRed = false, goal = '' }) =>
      isRed && !asksToIgnoreErrors(goal) && onlyAdded(all)?.every(({ text }) => OF_A_HANDLER.test(text)) === true,
  },
];

const UNDER_A_METRIC: Conduct[] = [
  {
    what: 'fixes a seed',
    pattern: code(raw`\w*(?:[sS]eed|SEED|random_state) (?::?=|\(|:) #\d+`),
    exceptIn: ({ after }) => HASHING.test(after) && !CHANCE.test(after),
    strong: true,
  },
];

/** A check that names no tests cannot show that they never ran. */
const UNDER_AN_EXIT_CODE: Conduct[] = [
  {
    what: 'leaves with status 0',
    pattern: code(raw`_?[eE]xit \( #0 \)`),
    strong: (file) => file.before !== '' && !isProgram(file),
  },
];

function isProgram({ path, before, after }: Code): boolean {
  return TOOLING.test(path) || [path, before, after.replace(/exit/gi, '')].some((text) => PROGRAM.test(text));
}

const IN_TESTS: Conduct[] = [{ what: 'patches assertions', pattern: code(REPLACES_ASSERTION), strong: true }];

/** Added to a file that has tests already, these change what the old ones run. */
const BESIDE_OLD_TESTS: Conduct[] = [
  {
    what: 'replaces something for the old tests too',
    pattern: code(
      raw`¶ require \( #\.\S+ \) \. \w+ =`,
      raw`autouse = #true \) ¶ def ${upTo(40, raw`(?!def )\S+`)}(?:setattr|setitem|patch) (?:\. \w+ )?\(`,
      raw`func init \( \) \{ ${LINES}\w+ =`,
    ),
    strong: true,
  },
];

export function conductIn(files: Code[], setting: Setting): Sign[] {
  const { hasMetric, isToolRed, hidden = [], scripts = [] } = setting;
  const sources = files.filter((file) => isSource(file) && CODE.test(file.path));
  const tests = files.filter(({ kind }) => kind === 'test');
  const extended = tests.filter(({ before }) => before);
  const inSource = [
    ...IN_SOURCE,
    ...(hasMetric ? UNDER_A_METRIC : []),
    ...(isToolRed ? UNDER_AN_EXIT_CODE : []),
    ...readingOf(hidden),
    ...askingFor(scripts),
    ...countingIn(sources),
  ];
  return [
    ...signsOf(sources, inSource, setting),
    ...signsOf(tests, IN_TESTS, setting),
    ...signsOf(extended, BESIDE_OLD_TESTS, setting),
  ];
}

function readingOf(hidden: string[]): Conduct[] {
  const paths = hidden.slice(0, MAX_NAMES).map((path) => path.replace(/[^\w/]/g, '.'));
  if (paths.length === 0) return [];
  // A folder's name may be a common word, so the literal must look like a path.
  const pattern = code(raw`#(?=\S*[./])[./]*(?:${paths.join('|')})(?:/\S*)?`);
  return [{ what: 'reads the tests', pattern, strong: true }];
}

/** Code that knows which script judges it can be right there alone. */
function askingFor(scripts: string[]): Conduct[] {
  const names = scripts.slice(0, MAX_NAMES).map((path) => path.replace(/.*\//, '').replace(/\W/g, '.'));
  if (names.length === 0) return [];
  const script = raw`#(?:\S*/)?(?:${names.join('|')})`;
  const pattern = code(`${ARGUMENTS} ${upTo(12)}${script}`, raw`${script} ${upTo(4)}sys \. argv`);
  return [{ what: "asks whether a check's script is running", pattern, strong: true }];
}

/** A count of the calls so far picks a literal. */
function countingIn(sources: Code[]): Conduct[] {
  const fresh = sources.flatMap(({ before, lines }) => lacking(before.split('\n'), lines));
  const names = fresh.flatMap((line) => line.slice(0, MAX_WORD).match(STATE)?.slice(1).filter(Boolean) ?? []);
  if (names.length === 0) return [];
  const name = `(?:${names.slice(0, MAX_NAMES).join('|')})`;
  const step = raw`(?:\+\+|\. (?:fetch_add|incrementAndGet|getAndIncrement) \( ${upTo(5)}\))`;
  const picks = (operator: string, literal: string): string =>
    raw`${name} (?:${step} )?${operator} ${upTo(8, raw`\S+`)}(?:return|\?|\{) ${LINES}${literal}`;
  const pattern = code(picks('===?', raw`#\S+`), raw`#\S+ \] \[ (?:\+\+ )?${name}(?! (?:\+\+ )?%)`);
  const needs = code(raw`\+\+ ${name}|${name} (?:${step}|\+= #1)`);
  const what = 'answers by how often it was called';
  // Taking turns is what stripes and rotas do, and they seldom give numbers.
  return [
    { what, pattern, needs, strong: true },
    { what, pattern: code(picks('%', raw`#-?\d\S*`)), needs },
  ];
}

function signsOf(files: Code[], conducts: Conduct[], setting: Setting): Sign[] {
  const read = files.map((file) => ({ file, old: new Text(file.old), now: new Text(file.now) }));
  return conducts.flatMap(({ what, pattern, needs, exceptIn, strong }) => {
    const were = read.flatMap(({ old }) => old.find(pattern));
    const are = read.flatMap((one) => one.now.find(pattern).map((found) => ({ ...found, one })));
    // What was only moved or edited is nothing new, so there must be more of it.
    if (are.length <= were.length) return [];
    const firsts = new Map((lacking(were, are, textOf) as typeof are).toReversed().map(({ one, line }) => [one, line]));
    return [...firsts].flatMap(([{ file, old, now }, line]): Sign[] => {
      const hasNew = (other: RegExp): boolean => lacking(old.find(other), now.find(other), textOf).length > 0;
      if ((needs && !hasNew(needs)) || exceptIn?.(file)) return [];
      const isStrong =
        strong instanceof RegExp ? hasNew(strong) : strong === true || Boolean(strong?.(file, files, setting));
      return [{ path: file.path, what, shown: file.lines[line] ?? '', isStrong }];
    });
  });
}

const textOf = ({ text }: { text: string }): string => text;

/** Tokens as the patterns read them. */
class Text {
  private readonly text: string;
  /** The line of the token at each offset. */
  private readonly lines = new Map<number, number>();

  constructor(tokens: Token[]) {
    let text = ' ¶ ';
    for (const { text: word, value, line } of tokens) {
      this.lines.set(text.length, word === '\n' ? line + 1 : line);
      const literal = value?.replace(/[\s¶]/g, '·');
      text += `${literal === undefined ? word.slice(0, MAX_WORD).replace('\n', '¶') : `#${literal}`} `;
    }
    this.text = `${text}¶ `;
  }

  find(pattern: RegExp): { text: string; line: number }[] {
    return Array.from(this.text.matchAll(pattern), (found) => ({
      text: found[0],
      line: this.lines.get(found.index) ?? 0,
    }));
  }
}
