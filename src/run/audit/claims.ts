import * as z from 'zod';
import { type Claim, fileOf } from '../../core/audit/claims.ts';
import { clip } from '../../core/words.ts';
import { failRule } from '../../loop-file/schema.ts';
import { sha256 } from '../../system/files.ts';

export const MAX_ROWS = 20_000;
export const CLAIM_LIMITS = 'its text may have 4,000 characters, its place 1,000, and its probe 20,000';

const words = (most: number) =>
  z
    .string()
    .max(most)
    .regex(/^[^\0]*$/);
const probeSchema = z.object({
  run: words(20_000).regex(/\S/),
  fail: failRule.nullish(),
  exit: z.union([z.int(), z.array(z.int())]).nullish(),
});
const claimSchema = z.object({
  text: words(4000).regex(/\S/),
  where: words(1000).nullish(),
  probe: probeSchema.nullish(),
});

/** Undefined for a malformed one. All else that a maker says of a claim, its verdict too, is dropped. */
export function claimOf(written: unknown): Claim | undefined {
  const { text, where, probe } = claimSchema.safeParse(written).data ?? {};
  if (!text) return undefined;
  const claim = { id: idOf(text, where ?? ''), text: clip(text, 4000), where: clip(where ?? '', 1000) };
  if (!probe) return claim;
  const exit = probe.exit == null ? undefined : [probe.exit].flat();
  return { ...claim, probe: { run: probe.run, fail: probe.fail ?? undefined, exit } };
}

export function isTooLong(written: unknown): boolean {
  return claimSchema.safeParse(written).error?.issues.some(({ code }) => code === 'too_big') ?? false;
}

/** Case, spacing, quotes, the final stop and the line make no other claim. */
function idOf(text: string, where: string): string {
  const gist = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[`"'“”‘’]/g, '')
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/ ?[.!]$/, '');
  return sha256(`${fileOf(where)}\n${gist}`).slice(0, 10);
}
