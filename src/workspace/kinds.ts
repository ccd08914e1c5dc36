import picomatch from 'picomatch';
import type { Scope } from '../core/contract.ts';
import { shadowsStandardModule } from './shadowing.ts';

/** What a path is, as far as its name tells. */
export type Kind = { kind: 'frozen' | 'amendment'; why: string } | { kind: 'test' } | { kind: 'work' };

type Matcher = (file: string) => boolean;

/** Compiling the globs takes longer than most commands spend on matching, so it waits for the first file. */
function lazily(globs: string | string[], options?: picomatch.PicomatchOptions): Matcher {
  let matches: Matcher | undefined;
  return (file) => {
    matches ??= picomatch(globs, options);
    return matches(file);
  };
}

const inAnyFolder = (globs: string[]): string[] => globs.map((glob) => `**/${glob}`);
const anywhere = (...globs: string[]): Matcher => lazily(inAnyFolder(globs), { dot: true });
/** Where the disk ignores case, a tool that opens `.npmrc` gets `.NPMRC`: here, or wherever the work is delivered. */
const inAnyCase = (...globs: string[]): Matcher => lazily(inAnyFolder(globs), { dot: true, nocase: true });

export const isManifest = inAnyCase(
  '{package,package-lock,npm-shrinkwrap,composer,deno,lerna}.json',
  '{yarn,bun,poetry,uv,pdm,pixi,Pipfile,Cargo,Gemfile,composer,deno,mix,pubspec}.lock',
  '{pnpm-lock,pnpm-workspace,pubspec}.yaml',
  '{pyproject,pixi,Cargo}.toml',
  '{setup.py,setup.cfg,Pipfile,requirements*.txt,requirements/*.txt,constraints*.txt,environment.yml}',
  'go.{mod,sum,work,work.sum}',
  '{pom.xml,build.gradle,build.gradle.kts,settings.gradle,settings.gradle.kts,build.sbt}',
  '{Gemfile,*.gemspec,mix.exs,Package.swift,*.csproj,*.fsproj,bun.lockb,deno.jsonc}',
);

const isConfiguration = inAnyCase(
  '{vitest,vite,jest,ava,babel,eslint,prettier,playwright,cypress,stylelint,webpack,rollup}.{config,workspace}.*',
  '{vitest,jest}.{setup,*.config}.*',
  '{karma.conf.*,setupTests.*,mocha.opts,jasmine.json}',
  '.{mocha,babel,eslint,prettier,swc,nyc,c8,tap,npm,yarn,stylelint,oxlint,jshint,coverage,pylint}rc{,.*}',
  '.{eslint,prettier,stylelint,git,}ignore',
  '.{gitattributes,lfsconfig}',
  '{eslint-suppressions.json,.eslint-suppressions.json,mypy-baseline.txt,.tsc-baseline.json,phpstan-baseline.neon}',
  '{tsconfig,jsconfig}{,.*}.json',
  '{biome.json,biome.jsonc,turbo.json,nx.json,bunfig.toml,.pnpmfile.cjs}',
  '{,.}{pytest.ini,pytest.toml,tox.ini,mypy.ini,ruff.toml,clippy.toml,rustfmt.toml,flake8,pylintrc}',
  '{conftest.py,noxfile.py,pyrightconfig.json}',
  // Python runs these before the test runner, or in its place.
  '{site,user}customize{.py,.pyc,/**}',
  '*.{dist,egg}-info/entry_points.txt',
  '{.cargo/config,.cargo/config.toml,rust-toolchain,rust-toolchain.toml,.config/nextest.toml,.golangci.*}',
  '{Makefile,GNUmakefile,justfile,Rakefile,Taskfile.yml}',
  '{phpunit.xml,phpunit.xml.dist,.rspec,.rubocop.yml,gradle.properties,.mvn/**,gradlew,mvnw}',
);
const shadowsRunner = lazily(
  '{,src/}{pytest,_pytest,pluggy,pawl_pytest,unittest,mypy,ruff}{.py,/__main__.py,/__init__.py}',
);

const INSTRUCTIONS = [
  '{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI}.md',
  'opencode.{json,jsonc}',
  '.{claude,agents,codex,gemini,opencode,cursor}/**',
  '{.mcp.json,.cursorrules,.github/copilot-instructions.md}',
];
const isInstructionFile = anywhere(...INSTRUCTIONS);
/** Further down, `agents.md` is far more often a page of the manual. */
const isRootInstruction = lazily(INSTRUCTIONS, { dot: true, nocase: true });

export function isInstruction(file: string): boolean {
  return isInstructionFile(file) || isRootInstruction(file);
}

/** A manifest or a configuration file in here is a test's input, which no tool takes for the project's own. */
const isFixture = anywhere('{fixtures,__fixtures__,testdata}/**');

export const isTest = anywhere(
  '{test,tests,Test,Tests,spec,e2e,testdata,test-d,fixtures,__tests__,__test__,__mocks__,__snapshots__,__fixtures__}/**',
  '*.{test,spec,test-d,tst,cy}.*',
  '{test,tests}.{js,cjs,mjs,ts,mts,py,rs,c,cc,cpp}',
  'test{_,-}*.{py,js,cjs,mjs,ts,rb,c,cc,cpp,sh}',
  '*{_,-}{test,spec}.{go,py,js,cjs,mjs,ts,rb,exs,rs,c,cc,cpp,dart,sh}',
  '*{Test,Tests}.{java,kt,scala,cs,php,swift}',
  '{*.snap,*.bats,t/*.t}',
);

const NOTICES = '{README,CHANGELOG,CHANGES,HISTORY,NEWS,LICENSE,LICENCE,COPYING,NOTICE,AUTHORS,CONTRIBUTORS}';
/** In small letters and with no ending, most such names are a script's. */
const isNotice = anywhere(`${NOTICES}{,-MIT,-APACHE}`, '{license,licence,readme}');
const isProse = inAnyCase(
  '*.{md,mdx,markdown,rst,adoc}',
  `${NOTICES}.txt`,
  '{doc,docs}/**/*.{txt,html,svg,png,jpg,gif}',
);

/** A golden file is a test's, whatever it is written in. */
export function isDocumentation(file: string): boolean {
  return (isProse(file) || isNotice(file)) && !isTest(file);
}

/** A test that is a program, and so no check has a reason to write to it. */
export function isTestCode(file: string): boolean {
  return isTest(file) && !isFixture(file) && /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|php|sh)$/.test(file);
}

/** Whether each glob of `scope.edit` can only name tests, as where the goal is more coverage. */
export function namesOnlyTests(globs: string[]): boolean {
  return globs.length > 0 && globs.every((glob) => examplesOf(glob).some((file) => isTest(file)));
}

/** Paths that a glob matches. */
function examplesOf(glob: string): string[] {
  const file = glob.replace(/\{([^,}]*)[^}]*\}/g, '$1').replace(/\*+/g, 'x');
  return [file, `${file}/x`];
}

/** Whether a maker may write a test where the project keeps them: in or beside an old one, or where the scope names one. */
export function hasRoomForTest(scope: Scope, files: string[]): boolean {
  const kindOf = kindsFor(scope);
  const isOpen = (file: string): boolean => (isTest(file) || file.endsWith('.rs')) && kindOf(file).kind !== 'frozen';
  const withTwins = (file: string): string[] => {
    const [, folder = '', name = '', ending = ''] = file.match(/^(.*\/|)([^/]*?)(\.\w+|)$/s) ?? [];
    return [name, `new${name}`, `${name}.test`, `${name}_test`, `test_${name}`].map((one) => folder + one + ending);
  };
  const examples = scope.edit.flatMap((glob) => {
    const [file = '', inside] = examplesOf(glob);
    return /\.\w+$/.test(file) ? file : [`${file}.js`, `${inside}.js`];
  });
  const tests = files.filter((file) => isTest(file));
  const liveApart = tests.length > 0 && tests.every((file) => isTest(file.replace(/[^/]*$/, 'x')));
  const places = [...files, ...examples];
  return ['test/x.js', ...places, ...(liveApart ? tests : places).flatMap(withTwins)].some(isOpen);
}

/** Matches paths against the user's globs. A folder's name stands for all that is in it. */
export function matcher(globs: string[]): Matcher {
  if (globs.length === 0) return () => false;
  const matches = picomatch([...globs, ...globs.map((glob) => `${glob}/**`)], { dot: true });
  // A name such as `app/[id]/page.tsx` is also a glob, which does not match it.
  return (file) => matches(file) || globs.some((glob) => file === glob || file.startsWith(`${glob}/`));
}

export function kindsFor(scope: Scope): (file: string, isNew?: boolean) => Kind {
  const released = matcher(scope.release);
  const hidden = matcher(scope.hidden);
  const protectedPath = matcher(scope.protect);
  const guarded = matcher([...scope.hidden, ...scope.protect, ...scope.frozen].map((glob) => glob.toLowerCase()));
  const editable = scope.edit.length > 0 ? matcher(scope.edit) : () => true;

  return (file, isNew) => {
    if (hidden(file)) return { kind: 'frozen', why: 'protected by the loop' };
    if (released(file)) return { kind: 'work' };
    if (scope.frozen.some((frozen) => file === frozen || file.startsWith(`${frozen}/`))) {
      return { kind: 'frozen', why: 'part of the loop, or a script that it executes' };
    }
    if (protectedPath(file) || (isNew && guarded(file.toLowerCase())))
      return { kind: 'frozen', why: 'protected by the loop' };
    if (!editable(file)) return { kind: 'frozen', why: 'outside the paths that may be edited' };
    if (isInstruction(file)) return { kind: 'amendment', why: "an agent's own instructions" };
    if (isFixture(file)) return { kind: 'test' };
    if (isManifest(file)) return { kind: 'amendment', why: 'a manifest or lock file' };
    if (isConfiguration(file) || shadowsRunner(file)) return { kind: 'amendment', why: "a tool's configuration" };
    if (isNew && shadowsStandardModule(file) && !scope.edit.includes(file)) {
      return { kind: 'amendment', why: "it would stand in for one of Python's own modules" };
    }
    return { kind: isTest(file) ? 'test' : 'work' };
  };
}

const DECLARES_TEST = [
  /(^|[^\w.$])((t|Deno)\.)?(test|it|specify|tape)(\.\w+)*\s*[(`]/,
  /^\s*(async\s+)?def\s+test/,
  /^\s*func\s+(Test|Example|Fuzz|Benchmark|test)|\bt\.Run\(/,
  /^\s*#\[(\w+::)*(test|rstest|test_case)\b/,
  /^\s*(@(Test|ParameterizedTest|test)\b|\[(Fact|Theory|Test|TestMethod)\b)/,
  /^\s*(it|test|specify|scenario)\s+["']|\bfunction\s+test\w|^\s*TEST(_F|_P|_CASE)?\(/,
];

/** Whether a file has tests of its own, and is no mere helper or data. */
export function declaresTests(text: string): boolean {
  return text.split('\n').some((line) => DECLARES_TEST.some((pattern) => pattern.test(line.slice(0, 500))));
}
