import type { Comparison, Sameness } from '../comparison.ts';
import type { Snapshot, Trial } from '../events.ts';
import { clip } from '../words.ts';
import type { Facts } from './facts.ts';
import { type Asking, ask } from './observe.ts';

// `same` is a command that must print on a candidate what it prints on the baseline, under one seed.

/** So many seeds may fail on the baseline before nothing is compared. */
const SEEDS = 3;

type Objection = Pick<Trial, 'trend' | 'summary' | 'output'>;

/** Compares under a fresh seed, and first under those that told earlier attempts apart. */
export function* sameness(facts: Facts): Asking<{ same?: Sameness; objection?: Objection }> {
  const { rules, attempt, candidate, best } = facts;
  const before = facts.sameAs ?? rules.baseline.snapshot;
  const after = candidate.withoutNewTests;
  if (!rules.contract.same || !best.scores || before === after) return {};

  let same: Sameness | undefined;
  for (const known of [...(attempt?.seeds ?? []), undefined]) {
    const found = yield* compared(before, after, known);
    const { seed, lines, fault, difference } = found;
    same = { seed, lines, holds: !fault && !difference };
    if (same.holds) continue;
    // The work is not to blame for what the baseline does by itself.
    const own = flawOf(fault?.side === 'before' ? found : yield* ask('same', before, before, seed));
    if (own) return { objection: yield* objecting('invalid', own.why, own.output) };
    const how = fault?.why ?? `line ${difference?.line} is not what the baseline prints`;
    const summary = `"same" differs with PAWL_SEED=${seed}: ${how}`;
    const command = `PAWL_SEED=${seed} ${clip(rules.contract.same, 300)}`;
    const output = fault?.output ?? differenceText(found, 'The baseline prints', 'This work prints');
    return { same, objection: yield* objecting('worse', summary, `$ ${command}\n${output}`) };
  }
  return { same };
}

/** Why a comparison of the baseline with itself shows that the command can judge nothing. */
export function flawOf(found: Comparison): { why: string; output: string } | undefined {
  const { seed, fault, difference } = found;
  const start = `"same" is of no use on the baseline with PAWL_SEED=${seed}`;
  if (fault) return { why: `${start}: ${fault.why}`, output: fault.output };
  const output = differenceText(found, 'First', 'Then');
  return difference && { why: `${start}: two runs differ at line ${difference.line}`, output };
}

/** A generator of inputs may trip the baseline now and then. */
function* compared(before: Snapshot, after: Snapshot, seed?: string): Asking<Comparison> {
  for (let tried = 1; ; tried++) {
    const found = yield* ask('same', before, after, tried === 1 ? seed : undefined);
    if (found.fault?.side !== 'before' || tried === SEEDS) return found;
  }
}

function* objecting(trend: Trial['trend'], summary: string, output: string): Asking<Objection> {
  return { trend, summary, output: yield* ask('storeText', output) };
}

function differenceText({ difference }: Comparison, first: string, second: string): string {
  if (!difference) return '';
  const side = (title: string, text: string): string =>
    `${title}, from line ${difference.line}:\n${text || '(nothing more)'}`;
  return `${side(first, difference.before)}\n${side(second, difference.after)}`;
}
