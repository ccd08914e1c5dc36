import fs from 'node:fs';
import path from 'node:path';
import type { Agent } from '../../core/agent.ts';
import { titleOf } from '../../core/agent.ts';
import { type Claim, type Ledger, type Row, retryable, tally } from '../../core/audit/claims.ts';
import { lensOf } from '../../core/audit/next.ts';
import type { Audit } from '../../core/contract.ts';
import type { AuditState } from '../../core/state.ts';
import type { Step } from '../../core/step.ts';
import type { Turn } from '../../core/turn.ts';
import { count, grouped } from '../../core/words.ts';
import { PawlError } from '../../system/errors.ts';
import { matcher } from '../../workspace/kinds.ts';
import type { Machine, Session } from '../session.ts';
import type { Make } from '../steps/make.ts';
import { turnOf } from '../turn/turn.ts';
import { connectorsOf, lackingUses } from '../turn/uses.ts';
import { auditBrief, seenLine } from './brief.ts';
import { CLAIM_LIMITS, claimOf, isTooLong, MAX_ROWS } from './claims.ts';
import { readPins } from './pins.ts';
import { Probing } from './probing.ts';

/** A run that gathers claims, round by round. */
export class AuditMachine implements Machine {
  constructor(readonly session: Session) {}

  get state(): AuditState {
    return this.session.state as AuditState;
  }

  get audit(): Audit {
    return this.state.contract.audit as Audit;
  }

  get ledger(): Ledger {
    return this.state.ledger as Ledger;
  }

  get probing(): Probing {
    return new Probing(this.audit, this.session.state, this.session.context);
  }

  perform(step: Step): Promise<void> {
    if (step.kind === 'baseline') return this.survey();
    if (step.kind === 'make') return this.propose(step);
    return step.kind === 'probe' ? this.probe(step.n) : this.session.perform(step);
  }

  private async survey(): Promise<void> {
    const { audit } = this;
    const { state, environment } = this.session;
    const { store, evidence, hooks } = this.session.context;
    const all = [...(await store.files(state.baseline.snapshot)).keys()];
    const empty = audit.subject.find((glob) => !all.some(matcher([glob])));
    // A recheck has no maker, and what its subject has lost is for the probes to show.
    const isStep = state.contract.mode === 'step';
    if ((isStep || environment.makers.length > 0) && (empty !== undefined || audit.subject.length === 0)) {
      throw new PawlError(
        `The subject "${empty ?? ''}" matches no file.`,
        "Write it from the project's root. An ignored file is in no snapshot.",
      );
    }
    const agents = environment.makers.map(({ agent, readiness }) =>
      [titleOf(agent), readiness?.version].filter(Boolean).join(' '),
    );
    const pins = await readPins(audit, state, hooks);
    this.session.emit({ type: 'baselined', scores: evidence.putResults([]), renamings: [] });
    this.session.emit({
      type: 'surveyed',
      files: all.filter(matcher(audit.subject)),
      pins,
      agents: isStep ? ['the calling agent'] : agents,
      sandboxed: Boolean(environment.sandbox.sandbox),
    });
  }

  private async propose(step: Make): Promise<void> {
    const { state } = this;
    const { context, emit } = this.session;
    const { n, maker } = step;
    const agent = state.contract.makers[maker] as Agent;
    const lacking = await lackingUses(agent, state, context);
    const brief = await this.open(step, lacking);
    const connectors = connectorsOf(agent, lacking, state, context);
    const turn = await turnOf({ agent, role: 'maker', copy: 'maker', n, brief, connectors }, state, context, emit);
    const { ending } = turn;
    if (ending.kind === 'interrupted') return context.hooks.signal.throwIfAborted();
    if (ending.kind === 'unavailable') return emit({ type: 'missed', agentId: maker, ending });
    this.handIn(n, turn);
  }

  /** Prepares the maker's copy for a round, and returns the brief. */
  async open({ n, maker }: Make, lacking: string[], isFollowUp = false): Promise<string> {
    const { state, audit, ledger } = this;
    const { context, emit } = this.session;
    const { start, contract } = state;
    const isStep = contract.mode === 'step';
    const supplies = await context.dependencies.suppliesFor(start.snapshot);
    const { scratch } = await (isStep ? context.outside : context.copies).prepare('maker', start.snapshot, supplies);
    const seenFile = path.join(scratch, 'claims.txt');
    fs.writeFileSync(seenFile, ledger.rows.map((row) => `${seenLine(row)}\n`).join(''));
    const brief = auditBrief(state, audit, ledger, seenFile, lacking, isFollowUp);
    const plan = isStep ? {} : undefined;
    emit({ type: 'began', n, maker, brief: context.evidence.put(brief), start, plan, notes: state.notes.length });
    if (isStep) context.slot.claim(n);
    return brief;
  }

  handIn(n: number, turn: Omit<Turn, 'usage'>): void {
    const { context, emit } = this.session;
    const { ending, reply, output } = turn;
    const written = claimsIn(turn);
    const claims = written && context.evidence.put(JSON.stringify(written));
    emit({ type: 'made', n, ending, reply: { blocked: reply.blocked }, output: context.evidence.put(output), claims });
  }

  private async probe(n: number): Promise<void> {
    const { state, audit, ledger } = this;
    const { context } = this.session;
    const written: unknown[] = JSON.parse(context.evidence.get(state.attempts[n - 1]?.claims ?? ''));
    const claims = written.flatMap((one) => claimOf(one) ?? []);
    const seen = new Map<string, Claim>(ledger.rows.map((row) => [row.id, row]));
    // A claim that was judged gets no second, kinder probe. A hypothesis may get its first, and a broken one may be mended.
    const broken = new Set<Claim>(retryable(ledger));
    const fresh = claims.filter((claim) => {
      const old = seen.get(claim.id);
      const isOpen =
        old && (!old.probe || (broken.has(old) && JSON.stringify(old.probe) !== JSON.stringify(claim.probe)));
      return (old ? isOpen && claim.probe : seen.size < MAX_ROWS) && seen.set(claim.id, claim);
    });

    const findings = await this.probing.findings(fresh, await readPins(audit, state, context.hooks));
    const lens = lensOf(state, audit);
    const rows = fresh.map((claim, i) => ({ ...claim, ...findings[i], lens }) as Row);
    const skipped = written.length - claims.length;
    const known = new Set(ledger.rows.map(({ id }) => id));
    const [added, again] = [rows.filter(({ id }) => !known.has(id)), rows.filter(({ id }) => known.has(id))];
    const parts = [
      added.length > 0 ? `${count(added.length, 'new claim')} (${tally(added)})` : 'no new claim',
      again.length > 0 && `${count(again.length, 'new probe')} (${tally(again)})`,
      claims.length > fresh.length && `${claims.length - fresh.length} seen before`,
      seen.size >= MAX_ROWS && `the ledger is at its limit of ${grouped(MAX_ROWS)} rows`,
      skipped > 0 && `${skipped} malformed and skipped`,
      skipped > 0 && written.some(isTooLong) && `a claim is too long: ${CLAIM_LIMITS}`,
      lens && `lens: ${lens}`,
    ];
    this.session.emit({ type: 'probed', n, rows, skipped, summary: parts.filter(Boolean).join('; ') });
  }
}

/** A maker that ends well and proposes nothing has had a dry round. One whose claims cannot be read has not. */
function claimsIn({ ending, answer, reply, output }: Omit<Turn, 'usage'>): unknown[] | undefined {
  if (Array.isArray(answer?.claims)) return answer.claims;
  return ending.kind === 'done' && !reply.blocked && !/claims\\*"\s*:/.test(output) ? [] : undefined;
}
