// The tools that a part goes without, each with the arguments under which it only judges.

const ALWAYS = /^/;
const CHECK = / --check(-only)? /;
const COVERAGE_REPORT = /^ (report|check-coverage) /;

/** Known by their package, in whichever way Node is made to start them. */
const NODE_TOOLS = {
  '@arethetypeswrong/cli': ALWAYS,
  '@biomejs/biome': /^ (check|ci|lint) /,
  c8: COVERAGE_REPORT,
  eslint: ALWAYS,
  jshint: ALWAYS,
  knip: ALWAYS,
  'markdownlint-cli': ALWAYS,
  nyc: COVERAGE_REPORT,
  oxlint: ALWAYS,
  prettier: / (--check|-c|--list-different|-l) /,
  publint: ALWAYS,
  semistandard: ALWAYS,
  standard: ALWAYS,
  stylelint: ALWAYS,
  'ts-standard': ALWAYS,
  tsc: / --noEmit (?!false)/,
  tsd: ALWAYS,
  tslint: ALWAYS,
  'vue-tsc': / --noEmit (?!false)/,
  xo: ALWAYS,
};

/** Known by a shim on PATH, or after `python -m`. */
const PROGRAMS = {
  black: CHECK,
  cargo: /^ (\+\S+ )?(clippy |check |fmt .*--check )/,
  coverage: /^ (report|html|xml|json|lcov) /,
  flake8: ALWAYS,
  go: /^ vet /,
  'golangci-lint': /^ run /,
  isort: CHECK,
  mypy: ALWAYS,
  pylint: ALWAYS,
  pyright: ALWAYS,
  ruff: /^ (check |format .*--(check|diff) )/,
  staticcheck: ALWAYS,
};

export const SKIPPED_PROGRAMS = Object.keys(PROGRAMS);

export const STAGES = Object.fromEntries(
  Object.entries({ ...NODE_TOOLS, ...PROGRAMS }).map(([tool, { source }]) => [tool, source]),
);
