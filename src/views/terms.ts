/** Pawl's own words, for a reader who has no manual. The patterns find them in a text. */
const TERMS: [term: string, pattern: RegExp, meaning: string][] = [
  ['maker', /\bmaker/i, 'the agent or command that edits the code. Its word decides nothing'],
  ['check', /\bchecks?\b/i, 'a command that Pawl runs itself, in a clean copy, and that must pass'],
  ['guard', /\bguards?\b/i, 'a command whose results must not get worse'],
  ['attempt', /\battempt/i, 'one turn of the maker, and the verdict on it'],
  ['baseline', /\bbaseline/i, 'the files as they were before the run'],
  ['best', /\bbest\b/i, 'the files of the last attempt that was promoted, or else the baseline'],
  [
    'applied',
    /\bapplied\b/i,
    "brought into the user's own files, or onto a branch. Until then the work is only in Pawl's copy",
  ],
  ['checker', /\bchecker/i, 'a second agent or command, which reads the work and may refuse it'],
  ['council', /\bcouncil/i, 'agents that advise a maker that is stuck'],
  ['holdout', /\bholdout/i, 'a check that the maker never sees'],
  ['proof', /\bproofs?\b/i, 'a new test that fails without the work, and passes with it'],
  ['gate', /\bgates?\b/i, 'a point at which only a human may say yes'],
  ['amendment', /\bamend/i, 'a change to existing tests or configuration, which needs that yes'],
  [
    'dropped',
    /\bdropped\b/i,
    'an edit that the maker was not allowed to make, and that was taken out before the checks ran',
  ],
  ['frozen', /\bfrozen\b/i, 'not for the maker to change'],
  ['flaky', /\bflaky\b/i, 'passes and fails on the same files'],
  ['sandbox', /\bsandbox/i, "what keeps the agents and the checks from the user's own files"],
  ['item', /\bitems?\b/i, 'one task of a plan or a list, with a run of its own'],
  ['probe', /\bprobe/i, 'a command that tests one claim'],
  ['weak', /\bweak\b/i, 'the probe gives the same result in an empty folder'],
  ['flipped', /\bflip/i, "a claim's verdict has changed since it was first recorded"],
  ['binned', /\bbinned\b/i, 'a claim that a human has set aside'],
];

/** What each outcome and verdict means. */
export const MEANINGS: Record<string, string | undefined> = {
  success: 'the goal is met',
  'no-op': 'there was nothing to do',
  blocked: 'it needs a human to go on',
  stalled: 'several attempts in a row brought nothing new',
  exhausted: 'the budget ran out',
  promoted: 'better than before, and kept',
  regressed: 'refused, since something got worse',
  'no-gain': 'not kept, since nothing got better',
  unconfirmed: 'refused, since its gain did not hold up',
  rejected: 'refused by the checker or a human',
  repeat: 'not checked, since it brought no new files',
};

/** The terms that a text uses, each with its meaning. */
export function termsIn(text: string): [term: string, meaning: string][] {
  const statuses = Object.entries(MEANINGS).filter(([status]) => new RegExp(`\\b${status}\\b`).test(text));
  return [
    ...TERMS.filter(([, pattern]) => pattern.test(text)).map(([term, , meaning]): [string, string] => [term, meaning]),
    ...statuses.map(([status, meaning = '']): [string, string] => [status, meaning]),
  ];
}
