/** An `error` is no test: a file that did not load, a hook that threw, a report that never came. */
export type TestStatus = 'pass' | 'fail' | 'skip' | 'todo' | 'error';

export interface TestResult {
  /** Unique within a check, readable, and the same in every copy and on every run. */
  id: string;
  status: TestStatus;
  /** What ties an error to the tests behind it. Absent when the runner does not say. */
  file?: string;
  /** Why it failed. */
  message?: string;
  /** It fails, and the baseline's run stopped at another failure before it, so nobody knows how it fared there. */
  wasUnreached?: boolean;
}

/** Some of a check's tests. A runner may run more than these, and never fewer. */
export interface Part {
  tests: Pick<TestResult, 'id' | 'file'>[];
  /** With every other test of their files, those that no run has reported yet too. */
  wholeFiles?: boolean;
}

/** What one compiler or linter found. */
export interface Tally {
  tool: string;
  errors: number;
  warnings: number;
  /** The errors that stop the tool from looking further, such as syntax errors. They are among `errors`. */
  blocking: number;
  /** The first few, one line each, blocking ones first. */
  lines: string[];
}

/** What one run of one check or guard showed. */
export interface Result {
  name: string;
  role: 'check' | 'guard' | 'holdout';
  passed: boolean;
  /** One line on why it did not pass. */
  why?: string;
  exit: number;
  /** Pawl had to end the command. */
  cut?: 'time' | 'output';
  ms: number;
  /** Present when the check gave per-test results. */
  tests?: TestResult[];
  /** Only a part was asked for, and the runner left the rest out. Nothing but `tests` then says anything about the work. */
  isPartial?: boolean;
  /** It left files in the copy, such as a build, that a later check may need. */
  builds?: boolean;
  /** The runners or formats that the tests came from. */
  formats?: string[];
  /** Present when a red check printed something to count, or a green one a blocking error. `chain` is the order in which its tools run. */
  diagnostics?: Tally[];
  chain?: string[];
  /** Present when it must pass several times in a row. The rest then tells of the last run. */
  times?: number;
  /** On the baseline: the ignored paths that the project has, and the copy still lacked after the checks. */
  lacking?: string[];
  /** On the baseline: how the output ends, where it failed with nothing to count. */
  lastLines?: string[];
  /** The packages that a change reached, and whose tests could say nothing about it. */
  unjudged?: string[];
  /** The first few failures that are `wasUnreached`, where the tests themselves are not kept. */
  unreached?: string[];
  output: string;
}

export function named<T extends { name: string }>(all: T[], { name }: { name: string }): T | undefined {
  return all.find((one) => one.name === name);
}
