import * as z from 'zod';

/** Linux passes no longer argument to a program. */
const MAX_COMMAND_BYTES = 120_000;

/** Each `error` completes the sentence "KEY must be …". */
export const text = (error: string, maxBytes = 2000) =>
  z
    .string({ error })
    .regex(/^[^\0]*$/, { error: 'free of NUL characters' })
    .regex(/\S/, { error })
    .refine((value) => Buffer.byteLength(value) <= maxBytes, { error: `at most ${maxBytes} bytes long` });
export const oneOf = <const T extends readonly string[]>(values: T) =>
  z.enum(values, { error: `one of ${values.join(', ')}` });
export const oneOrMany = <T extends z.ZodType>(item: T, error: string) => z.union([item, z.array(item)], { error });
export const command = text('a shell command', MAX_COMMAND_BYTES);

/** An unknown key's message is the list of the known ones, from which the reader picks the nearest. */
export const section = <T extends z.ZodRawShape>(shape: T, error = `a mapping of ${Object.keys(shape).join(', ')}`) =>
  z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? Object.keys(shape).join(' ') : error),
  });

export const upTo = (most: number) =>
  z
    .int({ error: `a whole number from 1 to ${most}` })
    .min(1)
    .max(most)
    .optional();
export const limit = <T extends z.ZodType>(make: (options: { error: string }) => T, what: string) => {
  const error = `${what}, or unlimited`;
  return z.union([make({ error }), z.literal('unlimited')], { error }).optional();
};
