import path from 'node:path';
import querystring from 'node:querystring';

/** An error that a probe's output reports. */
export interface Crash {
  error: string;
  /** It is a mistake in the probe itself, which says nothing of the claim. */
  isOwn: boolean;
}

interface Report {
  error: string;
  /** The file of a mistake. A failed assertion and an error that is thrown on purpose have none. */
  file?: string;
}

const LONGEST_LINE = 1000;
/** As Node and Python print one, and as pytest and TAP quote it. */
const EXCEPTION = /^(?:E +|[# ]*(?:name: ')?)((?:[\w.]*(?:Error|Exception)|re\.error)(?: \[\w+\])?(?:: .*)?)'?$/;
const MISTAKE =
  /^(re\.|(Reference|Syntax|Type|Range|Name|UnboundLocal|Indentation|Tab|Import|Attribute|Key|Index|Value)Error\b)/;
const NODE_FRAME = /^[# ]+(?:at )?(?:.*?\()?([^()]+?):\d+:\d+\)?(?: \{)?$/;
/** Node quotes the line of a syntax error under this, and its stack has only the loader. */
const NODE_HEADER = /^(?:# )?(\S.*):\d+$/;
const PYTHON_FRAME = /^E? +File "(.+)", line \d+/;
const PYTEST_FRAME = /^(\S+\.py):\d+: /;
const LIBRARY = /^node:|node_modules\/|\/lib\/python|-packages\/|^<frozen |^<anonymous>/;

/** What a shell or a compiler says of a file that it cannot take. */
const REJECTIONS = [
  /^([^\s:]+): .*(syntax error|unexpected (EOF|operator)|bad substitution|illegal (number|option)|can't cd)/i,
  /^([^\s:]+): .*(expression expected|operator expected|parameter not set|unbound variable)/,
  /^syntax error at (\S+) line \d/,
  /^(?:vet: )?(\S+\.go):\d+:\d+: /,
  /^([^\s:]+):\d+(?::\d+)?: (?:fatal )?error: /,
  /^(\S+)\(\d+,\d+\): error TS/,
  /^(\S+?):\d+:.*(syntax error|\((Name|NoMethod|Load)Error\))/,
];
const SCRIPT = /(^|\/)(ba|da|z)?sh$|^-e$|\.\w+$/;
const RUST_PLACE = /^ *--> (.+):\d+:\d+$/;
const TOOL_COMPLAINT =
  /^(?:\/\S*\/)?([ef]?grep|rg|sed|[gm]?awk|jq|find|cut|tr|head|tail|sort|uniq|wc|cat|ls|date|stat|diff|xargs|git|go|node): (.*)/;
const MISUSE =
  /invalid|unrecognized|unknown|illegal|unmatched|unterminated|missing|requires|must|syntax|parse error|compile error|not defined|bad option|extra operand|trailing backslash|expression #|is not a git|cannot find main/i;

/** Reads the output of the probe `run`. `files` are the project's: what goes wrong in one of them is a finding. */
export function crashIn(output: string[], run: string, files: string[]): Crash | undefined {
  const lines = output.map((line) => line.slice(0, LONGEST_LINE));
  const misuse = lines.find((line) => {
    const [, tool, said = ''] = TOOL_COMPLAINT.exec(line) ?? [];
    return tool && run.includes(tool) && MISUSE.test(said);
  });
  if (misuse) return { error: misuse, isOwn: true };
  const { error, file } = exceptionIn(lines) ?? rejectionIn(lines) ?? {};
  return error ? { error, isOwn: file !== undefined && !isProjects(file, run, files) } : undefined;
}

/** The last one counts, since an earlier one may have been handled. */
function exceptionIn(lines: string[]): Report | undefined {
  const at = lines.findLastIndex((line) => EXCEPTION.test(line));
  const error = EXCEPTION.exec(lines[at] ?? '')?.[1];
  if (!error || !MISTAKE.test(error)) return error ? { error } : undefined;
  const named = (some: string[], frame: RegExp): string[] => some.flatMap((line) => frame.exec(line)?.[1] ?? []);
  const [before, after] = [lines.slice(0, at).reverse(), lines.slice(at + 1)];
  const innermostFirst = [
    ...named(before.slice(0, 5), NODE_HEADER),
    ...named(after, NODE_FRAME),
    ...named(before, PYTHON_FRAME),
    ...named([...after, ...before], PYTEST_FRAME),
  ];
  return { error, file: innermostFirst.find((file) => !LIBRARY.test(file)) };
}

function rejectionIn(lines: string[]): Report | undefined {
  for (const [i, error] of lines.entries()) {
    const rust = error.startsWith('error') && RUST_PLACE.exec(lines[i + 1] ?? '')?.[1];
    const file = rust || REJECTIONS.map((rejection) => rejection.exec(error)?.[1]).find(Boolean);
    if (file && (rust || SCRIPT.test(file))) return { error, file };
  }
  return undefined;
}

/** A probe may work in a subfolder or in a copy, so only the ends of two paths can be compared. */
function isProjects(file: string, run: string, files: string[]): boolean {
  const written = [...run.matchAll(/(?:>|\btee )\s*([^\s;<>&|]+)/g)].map(([, to = '']) => to.replace(/["']/g, ''));
  const named = path.posix.join('/', file.startsWith('file:') ? querystring.unescape(file) : file);
  if (written.some((to) => path.basename(to) === path.basename(named))) return false;
  return files.some((own) => named.endsWith(`/${own}`) || `/${own}`.endsWith(named));
}
