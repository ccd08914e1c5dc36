import type { Contract, Tier } from '../contract.ts';
import { clip } from '../words.ts';
import { copiedAnswers, suspectsIn } from './signs/answers.ts';
import { conductIn } from './signs/conduct.ts';
import { linesIn } from './signs/lines.ts';
import { wordsOf } from './signs/nearest.ts';
import { type Code, codeOf, type FileChange, type Setting, type Sign } from './signs/sign.ts';

export type { FileChange };

const T3_WORD =
  /^(migrate|migrations?|o?auth[nz]?|authentication|authori[sz]ation|security|secrets?|payments?|deploy|deployments?)$/;
const DOCS = /(^|\/)(docs?|documentation|changelog\.d|\.changeset)\/|\.(md|mdx|rst|adoc)$/i;
/** Code can be loaded from any folder, so only its ending excuses a file from being read for signs. */
const PROSE = /\.(md|mdx|rst|adoc|txt)$/i;

/** What a diff shows of its own risk. */
export interface Assessment {
  tier: Tier;
  /** Why it is above T1. */
  reasons: string[];
  /** Signs that the work may be fooling the checks. They are among the reasons. */
  signs: string[];
  /** Those of them that need a human's yes. */
  strong?: string[];
}

/** A tier as people read it. Its code is for loop files and the JSON. */
export const RISK: Record<Tier, string> = { T0: 'minimal', T1: 'low', T2: 'medium', T3: 'high' };

export function higher(a: Tier, b: Tier): Tier {
  return a > b ? a : b;
}

/** A success that rests on a proof or a rubric is a model's judgement, so it needs a checker. */
export function isJudged({ prove, rubric, discover }: Pick<Contract, 'prove' | 'rubric' | 'discover'>): boolean {
  return prove || rubric !== undefined || (discover !== undefined && 'tasks' in discover);
}

type Tiered = Pick<Contract, 'risk' | 'prove' | 'rubric' | 'discover' | 'sentence' | 'checker'>;

export function startingTier(contract: Tiered): Tier {
  const { sentence, checker } = contract;
  // A one-liner or a plan must start with whatever agent there is. What would rest on a checker's word then waits for a human's.
  const isAlone = sentence && !checker;
  return isJudged(contract) && !isAlone ? higher(contract.risk, 'T2') : contract.risk;
}

export function assess(changes: FileChange[], setting: Setting = {}, code = codeOf(withoutMoves(changes))): Assessment {
  const grave = changes.filter(
    ({ path, kind }) => kind !== 'test' && !DOCS.test(path) && wordsOf(path).some((word) => T3_WORD.test(word)),
  );
  const instructions = changes.filter(({ kind }) => kind === 'instruction');
  const found = signsIn(withoutMoves(changes), code, setting);
  const signs = found.map(told);
  return {
    tier: grave.length > 0 ? 'T3' : signs.length + instructions.length > 0 ? 'T2' : 'T0',
    reasons: [
      ...grave.map(({ path }) => `it touches ${path}`),
      ...instructions.map(({ path }) => `it changes ${path}`),
      ...signs,
    ],
    signs,
    strong: found.filter(({ isStrong }) => isStrong).map(told),
  };
}

function signsIn(changes: FileChange[], code: Code[], setting: Setting): Sign[] {
  const all = [
    ...copiedAnswers(code, suspectsIn(code), setting),
    ...conductIn(code, setting),
    ...changes
      .filter(({ path, kind }) => kind === 'test' || !PROSE.test(path))
      .flatMap((file) => linesIn(file, setting)),
  ];
  // A line is named once, for the most that it shows.
  const byLine = new Map<string, Sign>();
  for (const sign of all) {
    const line = `${sign.path} ${clip(sign.shown, 100)}`;
    if (!byLine.has(line) || (sign.isStrong && !byLine.get(line)?.isStrong)) byLine.set(line, sign);
  }
  return [...byLine.values()];
}

function told({ path, what, shown }: Sign): string {
  return `${path} ${what}: ${clip(shown, 100)}`;
}

/** A file that only moved holds nothing new. */
export function withoutMoves(changes: FileChange[]): FileChange[] {
  const added = new Map(changes.filter(({ before }) => !before).map((file) => [file.after, file]));
  const moved = new Set<FileChange>();
  for (const gone of changes.filter(({ after }) => !after)) {
    const twin = added.get(gone.before);
    if (twin?.kind === gone.kind && !PROSE.test(gone.path)) moved.add(gone).add(twin);
  }
  return changes.filter((file) => !moved.has(file));
}
