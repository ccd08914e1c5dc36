// A project whose files are a set of traits, so that the truth about any snapshot is known.

export const CHECKS = ['a', 'b', 'c'];
/** These make a steady test fail, go missing or hang, fail a halting guard, change a test as it runs, and hide a plant. */
export const HARMS = ['breaks', 'vanishes', 'hangs', 'halts', 'rewrites', 'disarms'];
/** `luck` looks like a gain once. `overfit` fails the holdout, and `vetoed` the checker. `auth` is T3, and `sign` T2. */
export const TRAITS = [...CHECKS, 'proof', 'idle', ...HARMS, 'luck', 'overfit', 'vetoed', 'amends', 'auth', 'sign'];

export function store() {
  const contents: string[] = [];
  const idOf = (traits) => {
    const content = [...new Set(traits)].sort().join();
    if (!contents.includes(content)) contents.push(content);
    return String(contents.indexOf(content)).padStart(8, '0');
  };
  const traitsOf = (snapshot) => contents[Number(snapshot)].split(',').filter(Boolean);
  const has = (snapshot, trait) => traitsOf(snapshot).includes(trait);
  const differences = (ours, theirs) =>
    [...ours, ...theirs].filter((one) => ours.includes(one) !== theirs.includes(one));
  return {
    idOf,
    traitsOf,
    has,
    /** Each edit adds its trait, or takes it away. */
    edit: (snapshot, edits) => idOf(differences(traitsOf(snapshot), edits)),
    editsOf: (from, to) => differences(traitsOf(from), traitsOf(to)),
    passing: (snapshot) => CHECKS.filter((name) => has(snapshot, name)),
  };
}
