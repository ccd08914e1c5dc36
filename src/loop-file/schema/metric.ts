import * as z from 'zod';
import { typedAmount } from '../../core/units.ts';
import { command, oneOf, section, text } from './parts.ts';

/** A number, or one with its unit. */
function amount(error: string, least = -Infinity): z.ZodType<number | string> {
  const isSound = (typed: number | string): boolean => (typedAmount(typed)?.value ?? Number.NaN) >= least;
  return z.union([z.number(), z.string()], { error }).refine(isSound, { error });
}

export const metricSchema = section({
  run: command.optional().describe('A benchmark tool, or a command that prints a number or NAME=NUMBER'),
  time: command.optional().describe('A command that Pawl times from outside, in milliseconds'),
  name: text('a name', 100).optional().describe('Which benchmark or printed value it is'),
  direction: oneOf(['lower', 'higher'])
    .optional()
    .describe('Which way is better. Default: lower for a time, higher for a rate'),
  target: amount('a number, which may have a unit, such as 200 or 1.5ms')
    .optional()
    .describe('What is good enough, such as 200 or 1.5ms. Without it the run is open-ended'),
  'min-delta': amount('a number from 0, which may have a unit', 0)
    .optional()
    .describe('The least gain that counts. Default: 0'),
});
