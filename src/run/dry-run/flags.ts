import { parseArgs } from 'node:util';
import { replyOf } from '../../agents/reply.ts';
import type { Reply } from '../../core/turn.ts';
import { PawlError, tried } from '../../system/errors.ts';

const OPTIONS = {
  json: { type: 'boolean' },
  amend: { type: 'string' },
  'no-test': { type: 'string' },
  unrelated: { type: 'string' },
  // Every other step takes it. Here the folder names the run.
  run: { type: 'string' },
} as const;

/** The flags of `pawl check` in a maker's workspace. */
export function dryRunFlags(args: string[]): { json?: boolean; reply: Reply } {
  const { values } = tried(() => parseArgs({ args, options: OPTIONS })) ?? {};
  if (values) return { json: values.json, reply: replyOf({ ...values, no_test: values['no-test'] }) };
  throw new PawlError(
    "In a workspace, pawl check judges your folder by the run's own goal and checks.",
    'pawl check [--json] [--amend WHY] [--no-test WHY] [--unrelated WHY]',
  );
}
