import * as z from 'zod';
import { command, oneOf, section, text } from './parts.ts';

export const metricSchema = section({
  run: command.optional().describe('Prints a number, NAME=NUMBER or METRIC NAME=NUMBER'),
  time: command.optional().describe('A command that Pawl times from outside, in milliseconds'),
  name: text('a name', 100).optional().describe('Which of the printed values it is'),
  direction: oneOf(['lower', 'higher']).optional().describe('Which way is better. Default for a time: lower'),
  target: z.number({ error: 'a number' }).optional().describe('What is good enough. Without it the run is open-ended'),
  'min-delta': z
    .number({ error: 'a number from 0' })
    .min(0)
    .optional()
    .describe('The least gain that counts. Default: 0'),
});
