import { isFlipped } from '../core/audit/claims.ts';
import { clip, count, some } from '../core/words.ts';
import { recheck } from '../run/audit/recheck.ts';
import { requireEnforced } from '../run/start/confining.ts';
import { readRun, type StoredRun } from '../storage/runs.ts';
import { amendRecord, readRecord } from '../storage/ticks.ts';
import { PawlError } from '../system/errors.ts';
import { type Choice, chooseSandbox } from '../system/sandbox/sandbox.ts';
import { UNCONFINED } from '../views/audit.ts';
import { type Tick, tell } from './tick-alerts.ts';
import type { Skipped } from './tick-choice.ts';

/** Rechecks the latest of a loop's audits that has ended with claims. Undefined where there is none yet. */
export async function recheckLatest(tick: Tick, runs: StoredRun[]): Promise<(Skipped & { run: string }) | undefined> {
  const { project, target, hooks } = tick;
  const latest = runs.findLast(({ state }) => state.end && state.ledger?.rows.length);
  const sandbox = await sandboxForProbes(tick, latest);
  if (!latest) return undefined;
  await recheck(latest, false, { project, sandbox, observer: hooks, onlyNews: true });

  const { run, ledger } = readRun(project, latest.state.run).state;
  const rows = ledger?.rows.filter(isFlipped) ?? [];
  const flips = new Map(rows.map((row) => [`${run} ${row.id} ${row.now?.verdict}`, row]));
  const told = new Set(readRecord(target.folder).flips);
  const claims = [...flips]
    .filter(([mark]) => !told.has(mark))
    .map(([, { id, text, where, verdict, now }]) => ({ id, text, where, was: verdict, verdict: now?.verdict }));
  const news = `${count(claims.length, 'claim')} newly flipped: ${some(claims.map(({ text }) => clip(text, 80)))}`;
  // A flip that could not be told is still news at the next tick.
  if (claims.length === 0 || (await tell(tick, 'flipped', news, { run, claims })))
    amendRecord(target, { flips: [...flips.keys()] });

  if (flips.size === 0) return { result: 'quiet', reason: `No verdict of run ${run} has flipped.`, run };
  const reason = `${count(flips.size, 'claim')} of run ${run} flipped. See: pawl audit recheck --run ${run}`;
  return { result: 'flipped', reason, run };
}

/** Probes are an agent's commands, and nobody is there to ask: the user must have chosen to do without a sandbox. */
async function sandboxForProbes({ project, target }: Tick, latest?: StoredRun): Promise<Choice> {
  const choice = await chooseSandbox(project.home, project.folder);
  if (latest) requireEnforced(latest.state.contract, choice);
  if (choice.sandbox || choice.consent || latest?.state.ledger?.sandboxed === false) return choice;
  throw new PawlError(UNCONFINED, `${choice.hint}\nOr run ${target.loop} by hand first.`);
}
