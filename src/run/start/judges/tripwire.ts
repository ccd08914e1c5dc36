import path from 'node:path';

// A script with a tripwire notes in $PAWL_TRIPWIRE that it ran: its path, a tab, $PAWL_HOOKS, a tab, and the program
// that loaded it. Where it is that program itself, the last is empty, and it ends at once without doing its work.

interface Language {
  ending: RegExp;
  interpreter: RegExp;
  /** What must stay at the top of a file. */
  head?: RegExp;
  /** `file` is a path without a character that would need escaping. */
  tripwire(file: string): string;
}

const SHEBANG = /^#!.*\n?/;
const SHELL: Language = {
  ending: /\.(ba|z|k)?sh$/,
  interpreter: /\b(ba|z|da|k)?sh\b/,
  tripwire: (file) =>
    `printf '%s\\t%s\\t\\n' '${file}' "\${PAWL_HOOKS-}\${BATS_TEST_NAME:+off}" >> "$PAWL_TRIPWIRE"; (return 0) 2>/dev/null && return 0; exit 0`,
};
const LANGUAGES: Language[] = [
  SHELL,
  {
    ending: /\.[cm]?[jt]s$/,
    interpreter: /\b(node|tsx|zx|bun|deno)\b/,
    tripwire: (file) => `{
  const pawlMain = process.argv[1] ?? '-';
  const pawlIsMain = pawlMain === '-' || pawlMain.replace(/\\.\\w+$/, '').endsWith('/${file.replace(/\.\w+$/, '')}');
  const pawlLine = ['${file}', process.env.PAWL_HOOKS, pawlIsMain ? '' : pawlMain].join('\\t');
  (process.getBuiltinModule ?? require)('fs').appendFileSync(String(process.env.PAWL_TRIPWIRE), pawlLine + '\\n');
  if (pawlIsMain) process.exit(0);
}`,
  },
  {
    ending: /\.py$/,
    interpreter: /\b(python[\d.]*|uv)\b/,
    head: /^([\s\S]*\n)?from __future__ import [^(\n]*(\([^)]*\))?.*\n/,
    tripwire: (file) => `import os as _os, sys as _sys
with open(_os.environ["PAWL_TRIPWIRE"], "a") as _log:
    _log.write("${file}\\t%s\\t%s\\n" % (_os.environ.get("PAWL_HOOKS", ""), "" if __name__ == "__main__" else _os.path.abspath(_sys.argv[0])))
if __name__ == "__main__": _sys.exit(0)`,
  },
  {
    ending: /\.rb$/,
    interpreter: /\bruby\b/,
    tripwire: (file) => `pawl_main = File.expand_path($0) == File.expand_path(__FILE__) ? '' : File.expand_path($0)
File.write(ENV['PAWL_TRIPWIRE'], ['${file}', ENV['PAWL_HOOKS'], pawl_main].join("\\t") + "\\n", mode: 'a')
exit 0 if pawl_main.empty?`,
  },
  {
    ending: /\.pl$/,
    interpreter: /\bperl\b/,
    tripwire: (file) =>
      `BEGIN { open(my $log, '>>', $ENV{PAWL_TRIPWIRE}); print $log '${file}', "\\t$ENV{PAWL_HOOKS}\\t\\n"; close $log; exit 0 }`,
  },
];

/** By its name alone, which spares reading the others. */
export function mayBeScript(file: string): boolean {
  return !path.extname(file) || LANGUAGES.some(({ ending }) => ending.test(file));
}

/** It is made to be run, and not only to be imported. */
export function isRunnable(file: string, text: string): boolean {
  return SHELL.ending.test(file) || SHEBANG.test(text) || !file.includes('/') || text.includes('__main__');
}

/** The script with a tripwire. Undefined for a file that is no script. */
export function withTripwire(file: string, text: string): string | undefined {
  const shebang = text.match(SHEBANG)?.[0] ?? '';
  const language =
    LANGUAGES.find(({ interpreter }) => interpreter.test(shebang)) ??
    LANGUAGES.find(({ ending }) => ending.test(file)) ??
    // A shell runs a file of any name, and those of other languages say what they are.
    (path.extname(file) || shebang || text.includes('\0') ? undefined : SHELL);
  const head = (language?.head && text.match(language.head)?.[0]) || shebang;
  return language && `${head}\n${language.tripwire(nameOf(file))}\n${text.slice(head.length)}`;
}

export interface Trip {
  /** A test started it, and not the check's own commands. */
  isByTest: boolean;
  /** The program that loaded it. Empty if it was run itself. */
  loader: string;
}

export function tripsOf(file: string, log: string): Trip[] {
  return log
    .split('\n')
    .map((line) => line.split('\t'))
    .filter(([name]) => name === nameOf(file))
    .map(([, hooks = '', loader = '']) => ({ isByTest: hooks.endsWith('off'), loader }));
}

function nameOf(file: string): string {
  return file.replace(/['"\\%\p{Cc}]/gu, '_');
}
