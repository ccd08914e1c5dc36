import fs from 'node:fs';
import * as z from 'zod';
import type { Finding } from '../../core/audit/claims.ts';
import { type Audit, PROBE_RESULTS } from '../../core/contract.ts';
import type { State } from '../../core/state.ts';
import type { Portable, WithOutput } from '../../loop-file/ledger.ts';
import { loopSchema } from '../../loop-file/schema.ts';
import { validate } from '../../loop-file/validate.ts';
import { Evidence } from '../../storage/evidence.ts';
import type { StoredRun } from '../../storage/runs.ts';
import { carriedNames } from '../../storage/secrets.ts';
import { PawlError, tried } from '../../system/errors.ts';
import { readText } from '../../system/files.ts';
import { claimOf, MAX_ROWS } from './claims.ts';

const MAX_BYTES = 400 * 1024 ** 2;

const findingSchema = z.object({
  result: z.enum(PROBE_RESULTS),
  verdict: z.string(),
  why: z.string(),
  weak: z.boolean(),
  pins: z.record(z.string(), z.string()).nullable(),
  output: z.string(),
  lens: z.string().optional(),
  kept: z.boolean().optional(),
  isDisputed: z.boolean().optional(),
});
const fileSchema = z.object({
  format: z.literal(1),
  run: z.string(),
  agents: z.array(z.string()),
  loop: z.unknown(),
  rows: z.array(z.unknown()).max(2 * MAX_ROWS),
});

/** All of an audit's contract that its probes depend on, as a loop. */
export function loopOf({ contract, budget }: State): Portable['loop'] {
  const { goal, dir, from, setup, carry } = contract;
  const network = contract.hosts ?? contract.network;
  const audit = contract.audit as Audit;
  const verdicts = audit.verdicts.map(({ name, when }) => ({ [name]: when }));
  const carried = carriedNames(carry);
  const limit = budget.checkMs === 'auto' ? {} : { 'check-time': budget.checkMs ? `${budget.checkMs}ms` : 'unlimited' };
  return { goal, dir: dir || '.', network, from, setup, carry: carried, budget: limit, audit: { ...audit, verdicts } };
}

export function portableOf({ folder, state }: StoredRun): Portable {
  const outputOf = new Evidence(folder).outputs();
  const withOutput = <T extends Finding>(finding: T): WithOutput<T> => ({
    ...finding,
    output: outputOf(finding.output),
  });
  const rows = state.ledger?.rows.map((row) => ({ ...withOutput(row), now: row.now && withOutput(row.now) })) ?? [];
  return { format: 1, run: state.run, agents: state.ledger?.agents ?? [], loop: loopOf(state), rows };
}

export function readPortable(file: string): Portable {
  const refusal = (why: string): PawlError =>
    new PawlError(`${file} is no ledger that this Pawl can read: ${why}.`, 'Make one: pawl audit export --format json');
  if (fs.statSync(file).size > MAX_BYTES) throw refusal('it is larger than the limit of 400 MB');
  const json: unknown = tried(() => JSON.parse(readText(file) ?? ''));
  if (json === undefined) throw refusal('it is not JSON');
  const { data, error } = fileSchema.safeParse(json);
  if (!data) throw refusal(`its "${error.issues[0]?.path.join('.')}" is wrong`);
  const { audit, ...loop } = validate(loopSchema, data.loop, () => `${file}: `);
  if (!audit) throw refusal('its loop is no audit');
  const rows = data.rows.map((row, i) => {
    const [claim, finding] = [claimOf(row), findingSchema.safeParse(row).data];
    if (claim && finding) return { ...claim, ...finding };
    throw refusal(`row ${i + 1} is malformed`);
  });
  return { ...data, loop: { ...loop, audit }, rows };
}
