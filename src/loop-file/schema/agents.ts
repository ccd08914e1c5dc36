import * as z from 'zod';
import { KNOWN_NAMES } from '../../core/agent.ts';
import { command, oneOf, section, text } from './parts.ts';

const MAX_RUBRIC_BYTES = 1000;

const agent = oneOf(KNOWN_NAMES);
const word = z.union([z.string().regex(/^[^\0]*$/), z.number()], { error: 'text in quotes' });
const env = z
  .record(z.string().regex(/^[A-Za-z_]\w*$/), z.union([word, z.boolean()], { error: 'text' }).optional(), {
    error: 'a mapping of variable names to values',
  })
  .optional()
  .describe('Variables for this agent alone. $NAME reads one of yours, and an empty value takes one away');
const cliKeys = {
  model: text("a model's name", 200).optional().describe("Default: the program's own"),
  args: z.array(word, { error: 'a list of arguments' }).optional().describe('More arguments for the program'),
  env,
  bin: text('a path').optional().describe('The program to start in place of the usual one'),
};
const agentKey = agent.describe('Which program');
const commandKey = command.describe('A shell command that is an agent of your own');
const acpKey = command.describe('A shell command that starts an agent which speaks the Agent Client Protocol');
const home = text('a path')
  .optional()
  .describe('With acp: the folder of its settings and login, which a sandbox lends it');
export const AN_AGENT = `${KNOWN_NAMES.join(', ')}, { acp: COMMAND } or { command: COMMAND }`;
export const agentForms = [
  agent,
  section({ agent: agentKey, ...cliKeys }),
  section({ acp: acpKey, model: cliKeys.model, env, home }),
  section({ command: commandKey, env }),
] as const;
export const agents = (most: number) =>
  z
    .array(z.union(agentForms, { error: AN_AGENT }), { error: 'a list of agents' })
    .max(most, { error: `at most ${most} agents long` });
export const someAgents = (most: number) => agents(most).min(1, { error: 'at least one agent long' });
export const checkerKeys = {
  agent: agent.optional(),
  command: command.optional(),
  acp: command.optional(),
  ...cliKeys,
  home,
  rubric: text('text', MAX_RUBRIC_BYTES).optional().describe('What the work must also meet, in its judgement'),
};
