import * as z from 'zod';
import { KNOWN_NAMES } from '../core/agent.ts';
import { PROBE_RESULTS, REPORT_FORMATS, TIERS } from '../core/contract.ts';
import { succeeds } from '../system/errors.ts';
import { parseHost } from '../system/sandbox/hosts.ts';
import { DURATION, isBounded } from './budget.ts';
import { MAX_ITEMS } from './limits.ts';
import type { Loop } from './loop.ts';
import { AN_AGENT, agentForms, agents, checkerKeys, someAgents } from './schema/agents.ts';
import { metricSchema } from './schema/metric.ts';
import { command, limit, oneOf, oneOrMany, section, text, upTo } from './schema/parts.ts';
import { cronFault, intervalMs, isOneKind, isTimeZone } from './trigger.ts';

/** The goal and `not` go into every brief whole. */
export const MAX_GOAL_BYTES = 200_000;
export const MAX_NOT_BYTES = 1500;
const MAX_CHECKS = 200;
const MAX_AGENTS = 7;
const MAX_WORKERS = 32;
const MAX_CANDIDATES = 32;
const MAX_HOSTS = 200;
const MAX_USES = 30;
const MAX_TIMES = 10_000;

const whole = limit((options) => z.int(options).min(1, options), 'a whole number from 1');
const BOUNDED = { error: 'at most 3650 days' };
const duration = limit(
  (options) => z.string(options).regex(DURATION, options).refine(isBounded, BOUNDED),
  'a time with a unit, such as 90s or 2h',
);

export const budgetSchema = section({
  attempts: whole.describe('The most attempts. Default: 10'),
  time: duration.describe('The most time that the run works, or waits for an agent'),
  cost: limit((options) => z.number(options).positive(options), 'a number of US dollars').describe(
    'The most US dollars. The preview says when an agent reports none',
  ),
  tokens: whole.describe('The most tokens, cached ones included'),
  stall: whole.describe('How many attempts in a row may bring nothing new. A race counts as one. Default: 3'),
  'attempt-time': duration.describe('The longest turn of an agent. Default: 3h'),
  silence: duration.describe('How long an agent may print nothing. Default: 30m'),
  wait: duration.describe('How long the run may go without an agent that can work. Default: 8h'),
  'check-time': duration.describe(
    'The longest run of one check. Default: three times what the baseline took, and at least 10m',
  ),
});

const pattern = z.string({ error: 'a regular expression' }).refine(compiles, { error: 'a valid regular expression' });
export const failRule = z.union(
  [
    section({ matches: pattern }),
    section({ missing: pattern }),
    section({ equals: z.string({ error: 'text' }) }),
    section({ 'any-output': z.literal(true, { error: 'true' }) }),
  ],
  { error: 'exactly one of { matches: REGEX }, { missing: REGEX }, { equals: TEXT }, { any-output: true }' },
);

const yesOrNo = z.boolean({ error: 'true or false' }).optional();
const A_HOST = 'a host, such as example.com, "*.example.com" or localhost:5432';
const hosts = z
  .array(text(A_HOST).refine(parseHost, { error: A_HOST }))
  .max(MAX_HOSTS, { error: `at most ${MAX_HOSTS} hosts long` });
const network = z.union([z.boolean(), hosts], { error: 'true, false or a list of hosts' }).optional();
const reportFiles = [...REPORT_FORMATS, 'sarif'].map((format) => section({ [format]: text('a path or glob') }));
const exitCode = z.int({ error: 'an exit code from 0 to 255' }).min(0).max(255);
const guardKeys = {
  run: command.describe('The shell command'),
  fail: failRule.optional().describe('What in the output is a failure, whatever the exit code'),
  exit: z
    .union([exitCode, z.array(exitCode).min(1, { error: 'at least one exit code' })], { error: 'a list of exit codes' })
    .optional()
    .describe('The exit codes that are no failure. Default: [0]'),
  report: z
    .union([oneOf(['auto', 'none', 'tap']), ...reportFiles], { error: 'auto, none, tap or one { FORMAT: GLOB }' })
    .optional()
    .describe('Where per-test results come from. Default: auto'),
  times: upTo(MAX_TIMES).describe(`How often in a row it must pass, up to ${MAX_TIMES}. Default: 1`),
  live: yesOrNo.describe(
    'It reads the outside world, and is measured even when no file changed. With a maker, carry the credentials that it needs',
  ),
  network: network.describe(
    "Whether it may use the network, or which hosts. Default: the loop's, but never false when live",
  ),
};
const checkKeys = { ...guardKeys, task: text('text').optional().describe('What the maker should do about it') };

const named = <T extends z.ZodType>(long: T) =>
  z
    .record(z.string(), z.union([command, long], { error: 'a shell command, or a mapping with `run`' }), {
      error: 'a mapping of names to commands, such as { tests: npm test }',
    })
    .refine((entries) => Object.keys(entries).length <= MAX_CHECKS, { error: `at most ${MAX_CHECKS} entries long` })
    .optional();

const globs = oneOrMany(text('a path or glob'), 'a list of paths or globs').optional();

const holdoutKeys = { ...guardKeys, files: globs.describe('Its files, which the maker never sees') };
const useKeys = {
  probe: command.optional().describe('Exits with 0 if the maker can use it'),
  fallback: text('text', 500).optional().describe('What the maker does without it'),
};
const input = z
  .string({ error: 'a name' })
  .regex(/^[A-Za-z][\w-]{0,49}$/, { error: 'a name of letters, digits, _ and -' });
const actionKeys = {
  run: command.describe('The shell command. It runs outside the sandbox'),
  inputs: oneOrMany(input, 'a list of names').optional().describe('What the maker gives it, as PAWL_INPUT_NAME'),
  gate: yesOrNo.describe('Whether a human approves it first. Default: true'),
};

const upTo30 = <T extends z.ZodType>(item: T, error: string) =>
  z.array(item, { error }).max(30, { error: 'at most 30 entries long' }).optional();
const earning = z.union([oneOf(PROBE_RESULTS), section({ exit: exitCode }), section({ matches: pattern })], {
  error: `${PROBE_RESULTS.join(', ')}, { exit: CODE } or { matches: REGEX }`,
});
const auditSchema = section({
  subject: oneOrMany(text('a path or glob'), 'a list of paths or globs').describe('The files that make the claims'),
  verdicts: upTo30(
    z.union([text('a word', 60), z.record(z.string(), earning)], { error: 'a verdict, such as { holds: passes }' }),
    'a list of verdicts',
  ).describe('The closed list. Default: confirmed, refuted, cannot-establish, hypothesis'),
  lenses: upTo30(text('a question', 500), 'a list of lenses').describe('Each round takes the next one'),
  pins: z
    .record(z.string(), command, { error: 'a mapping of names to commands' })
    .optional()
    .describe('Commands that print the version of an outside source'),
});
const watched = text('a path or glob').regex(/^(?!!?(\/|\.\.(\/|$)))/, { error: "a glob from the project's root" });
const triggerSchema = section({
  cron: text('a cron line, such as "0 8 * * 1-5"', 500)
    .refine((line) => !cronFault(line), { error: ({ input }) => `a cron line: ${cronFault(String(input))}` })
    .optional()
    .describe('Minute, hour, day, month and weekday'),
  timezone: text('a time zone')
    .refine(isTimeZone, { error: 'a time zone, such as Europe/Paris or UTC' })
    .optional()
    .describe("For cron. Default: the machine's"),
  every: text('a time with a unit, such as 30m')
    .refine((time) => DURATION.test(time) && intervalMs(time) >= 1000, { error: 'a time from 1s, such as 30m' })
    .refine(isBounded, BOUNDED)
    .optional()
    .describe('The time between two ticks'),
  watch: z
    .union([watched, z.array(watched).min(1, { error: 'at least one glob' })], { error: 'a list of globs' })
    .optional()
    .describe('Files whose change is a tick'),
  webhook: text('a name', 100)
    .regex(/^[\w-]+$/, { error: 'a name of letters, digits, _ and -' })
    .optional()
    .describe('A POST to /NAME is a tick. Its secret is $PAWL_WEBHOOK_SECRET'),
}).refine(isOneKind, { error: 'exactly one of { cron, timezone }, { every }, { watch } and { webhook }' });

export const loopSchema = section({
  goal: text('a sentence', MAX_GOAL_BYTES).describe('What must be true at the end'),
  not: text('a sentence', MAX_NOT_BYTES).optional().describe('What the maker must not do. It is told, not enforced'),
  dir: text('a folder')
    .optional()
    .describe("Where commands start. Default: the project's root; for a one-liner, the current folder"),
  checks: named(section(checkKeys)).describe('All must pass for success. They are worked in this order'),
  guards: named(section({ ...guardKeys, halt: yesOrNo.describe('Its failure ends the run') })).describe(
    'These may never get worse. Old failures are tolerated',
  ),
  holdouts: named(section(holdoutKeys)).describe('Checks whose files and output the maker never sees'),
  metric: metricSchema.optional().describe('A number to improve'),
  verifier: command.optional().describe('One program that prints {"checks":{…},"guards":{…},"metrics":{…}}'),
  same: command.optional().describe('Must print on the work what it prints on the baseline, under one PAWL_SEED'),
  network: network.describe(
    'A list of hosts limits agents, setup and checks to those. false cuts off the checks. Default: true',
  ),
  from: text('a git ref or a run id').optional().describe('The baseline. Default: the working tree'),
  setup: command
    .optional()
    .describe('Prepares dependencies. It runs again when a manifest changes, or for each snapshot if it builds'),
  carry: oneOrMany(text('a path or a $VARIABLE'), 'a list of paths and $VARIABLES')
    .optional()
    .describe('Ignored files and secret variables that commands may see'),
  scope: section({
    edit: globs.describe('All that the maker may edit. Default: everything'),
    protect: globs.describe('More paths to freeze. A leading ! releases a path'),
  })
    .optional()
    .describe('What the maker may change'),
  keep: oneOf(['repair', 'better', 'no-worse', 'always'])
    .optional()
    .describe(
      'Where the next attempt starts: at the last while repairs help, at best, also at a no-gain, or at the last. Default: repair',
    ),
  prove: yesOrNo.describe('Success also needs a new test that fails on the baseline'),
  maker: z
    .union([...agentForms, z.literal('none'), someAgents(MAX_AGENTS)], {
      error: `${AN_AGENT}, a list of them, or none`,
    })
    .optional()
    .describe(
      `The agent that edits, or a list of it and its fallbacks, up to ${MAX_AGENTS}. With none, the loop only reports. Default: the first one that is logged in`,
    ),
  candidates: z
    .union([upTo(MAX_CANDIDATES).unwrap(), someAgents(MAX_CANDIDATES)], {
      error: `a number from 1 to ${MAX_CANDIDATES}, or a list of agents`,
    })
    .optional()
    .describe(
      `How many makers race from each start, or a list of the agents that do; up to ${MAX_CANDIDATES}. Default: 1`,
    ),
  uses: z
    .record(z.string(), section(useKeys).optional(), { error: 'a mapping of names, such as { github: { probe: … } }' })
    .refine((uses) => Object.keys(uses).length <= MAX_USES, { error: `at most ${MAX_USES} entries long` })
    .optional()
    .describe(`Up to ${MAX_USES} skills and connectors. The maker gets no MCP tool that is not named here`),
  risk: oneOf(TIERS).optional().describe('T2 needs a checker, and T3 a human too. Default: T1'),
  checker: z
    .union([oneOf([...KNOWN_NAMES, 'none']), section(checkerKeys)], {
      error: `${KNOWN_NAMES.join(', ')}, none or a mapping of agent, acp, command, rubric`,
    })
    .optional()
    .describe("An agent that can only veto, or none. Default: another installed agent, else the maker's"),
  council: agents(MAX_AGENTS)
    .optional()
    .describe(`Up to ${MAX_AGENTS} agents that advise when something broke, or one failure comes twice`),
  actions: named(section(actionKeys)).describe('What the maker may propose, and Pawl carries out'),
  deliver: oneOf(['pr', 'branch'])
    .optional()
    .describe('Push each success without asking, as a draft pull request or a branch. It needs from'),
  notify: command.optional().describe("Gets the run's JSON on standard input at each outcome, gate and long wait"),
  discover: section({
    run: command.optional().describe('Prints a JSON array, or JSON lines, of objects with an id'),
    tasks: text('a path').optional().describe('A plan in Markdown or JSON. Each open task is an item'),
    workers: upTo(MAX_WORKERS).describe('How many items are worked at once. Default: 1'),
    'max-items': upTo(MAX_ITEMS).describe('The most items in one run. Default: all'),
  })
    .optional()
    .describe('Makes the loop a list of items, each with a run of its own'),
  audit: auditSchema.optional().describe('In place of checks: the maker proposes claims, and probes decide them'),
  trigger: triggerSchema.optional().describe('When pawl serve and pawl schedule look at the loop'),
  budget: budgetSchema.optional().describe('When the run ends, if not in success'),
}) satisfies z.ZodType<Loop>;

export function jsonSchema(): object {
  return { ...z.toJSONSchema(loopSchema, { io: 'input', target: 'draft-7' }), title: 'A Pawl loop' };
}

export function compiles(source: string): boolean {
  return succeeds(() => new RegExp(source));
}
