import { update } from '../attempts.ts';
import type { Action } from '../contract.ts';
import type { Proposal, Snapshot } from '../events.ts';
import type { LoopState } from '../state.ts';
import { clip } from '../words.ts';

const MAX_ACTIONS = 25;
/** An input is passed in a variable too, and Linux takes none much longer. */
const MAX_INPUT_LENGTH = 30_000;

/** Sorts what a reply says under `actions` into what can be carried out, and why the rest cannot. */
export function readProposals(
  state: LoopState,
  said: unknown,
  snapshot: Snapshot,
): { proposals: Proposal[]; refused: string[] } {
  if (said === undefined || said === null) return { proposals: [], refused: [] };
  if (!Array.isArray(said)) return { proposals: [], refused: ['"actions" must be a list'] };
  if (said.length > MAX_ACTIONS)
    return { proposals: [], refused: [`an attempt may propose ${MAX_ACTIONS} actions at most`] };

  // Without inputs, an action can only be about the files.
  const identity = ({ name, inputs }: Proposal, files?: Snapshot): string =>
    JSON.stringify([name, Object.keys(inputs).length > 0 ? inputs : files]);
  const done = new Set(
    state.attempts.flatMap(({ proposals = [], candidate }) =>
      proposals.filter(mayHaveActed).map((proposal) => identity(proposal, candidate?.snapshot)),
    ),
  );
  const proposals: Proposal[] = [];
  const refused: string[] = [];
  for (const entry of said) {
    const read = readOne(state.contract.actions, Object(entry));
    if (typeof read === 'string') refused.push(read);
    else if (done.has(identity(read, snapshot))) refused.push(`"${read.name}" is not run twice with the same inputs`);
    else {
      done.add(identity(read, snapshot));
      proposals.push(read);
    }
  }
  return { proposals, refused };
}

export function changeProposal(
  state: LoopState,
  { n, index }: { n: number; index: number },
  change: (old: Proposal) => Partial<Proposal>,
): LoopState {
  const proposals = state.attempts[n - 1]?.proposals?.map((one, i) => (i === index ? { ...one, ...change(one) } : one));
  return update(state, n, { proposals });
}

/** Only one that never started, or that said itself that it failed, is safe to ask for again. */
function mayHaveActed({ starts, result }: Proposal): boolean {
  return starts > 0 && (!result || result.ok || result.cut === true);
}

function readOne(actions: Action[], { name, inputs }: { name?: unknown; inputs?: unknown }): Proposal | string {
  const action = actions.find((one) => one.name === name);
  if (!action) return `there is no action "${clip(typeof name === 'string' ? name : '', 60)}"`;
  const given = new Map(Object.entries(Object(inputs ?? {})));
  if (given.size !== action.inputs.length || action.inputs.some((input) => !given.has(input))) {
    return `"${action.name}" takes exactly these inputs: ${action.inputs.join(', ') || 'none'}`;
  }
  const wrong = action.inputs.find((input) => !isText(given.get(input)));
  if (wrong) return `the input "${wrong}" of "${action.name}" must be text of at most ${MAX_INPUT_LENGTH} characters`;
  const texts = action.inputs.map((input) => [input, String(given.get(input))]);
  return { name: action.name, inputs: Object.fromEntries(texts), starts: 0 };
}

function isText(value: unknown): boolean {
  if (typeof value === 'number' || typeof value === 'boolean') return true;
  return typeof value === 'string' && value.length <= MAX_INPUT_LENGTH && !value.includes('\0');
}
