import { DOES_NOT_FIT } from '../core/audit/claims.ts';
import { type Audit, PROBE_RESULTS } from '../core/contract.ts';
import { PawlError } from '../system/errors.ts';
import type { Loop, LoopAudit } from './loop.ts';

const USUAL: Audit['verdicts'] = [
  { name: 'confirmed', when: 'passes' },
  { name: 'refuted', when: 'fails' },
  { name: 'cannot-establish', when: 'cannot-run' },
  { name: 'hypothesis', when: 'no-probe' },
];
const KEYS = 'goal not dir audit maker uses network from setup carry notify trigger budget'.split(' ');

/** `fromRoot` spells a glob as snapshots do. */
export function auditOf(loop: Loop, fromRoot: (glob: string) => string): Audit | undefined {
  if (!loop.audit) return undefined;
  const [idle] = Object.entries(loop).find(([key, value]) => !KEYS.includes(key) && !isEmpty(value)) ?? [];
  if (idle || loop.maker === 'none') {
    throw new PawlError(`An audit changes no file, so it has no use for "${idle ?? 'maker: none'}".`, 'Take it out.');
  }
  const { subject, verdicts, lenses = [], pins = {} } = loop.audit;
  if ('project' in pins) throw new PawlError('The pin "project" is always the snapshot.', 'Rename yours.');
  return {
    subject: [subject].flat().map((glob) => fromRoot(glob) || '**'),
    verdicts: verdicts ? verdictsOf(verdicts) : USUAL,
    lenses,
    pins,
  };
}

function verdictsOf(written: NonNullable<LoopAudit['verdicts']>): Audit['verdicts'] {
  const verdicts = written.flatMap((entry) => {
    if (typeof entry !== 'string') return Object.entries(entry).map(([name, when]) => ({ name, when }));
    const name = entry.trim().toLowerCase();
    const usual = USUAL.filter((one) => one.name === name);
    if (usual.length > 0 || name === DOES_NOT_FIT) return usual;
    throw new PawlError(
      `The verdict "${entry}" does not say which result of a probe earns it.`,
      `Write { ${entry}: WHEN }, where WHEN is ${PROBE_RESULTS.join(', ')}, { exit: CODE } or { matches: REGEX }.`,
    );
  });
  for (const verdict of verdicts) {
    const first = verdicts.find(({ when }) => JSON.stringify(when) === JSON.stringify(verdict.when));
    if (first === verdict) continue;
    throw new PawlError(`One result would earn both "${first?.name}" and "${verdict.name}".`, 'Keep one of them.');
  }
  return verdicts;
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value ? Object.values(value).every(isEmpty) : !value;
}
