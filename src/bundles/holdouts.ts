import fs from 'node:fs';
import type { Check, Contract } from '../core/contract.ts';
import { type Entry, FORMAT } from '../core/events.ts';
import { named } from '../core/results.ts';
import type { State } from '../core/state.ts';
import type { Scores } from '../core/verdict/scores.ts';
import { hashed } from '../run/start/freeze.ts';
import { chain, journalFile, readJournal } from '../storage/journal.ts';
import { matcher } from '../workspace/kinds.ts';

const LEFT_OUT = 'left out of this bundle';

/** Rewrites a staged journal, with a new chain. Of each holdout it keeps the name, and whether it passed. */
export function leaveOutHoldouts(folder: string, { contract }: State): void {
  let last = { line: '', hash: '' };
  const lines = readJournal<Entry>(folder).entries.map((entry) => {
    last = chain(last.hash, withoutHoldouts(entry, contract));
    return last.line;
  });
  fs.writeFileSync(journalFile(folder), lines.join(''));
}

function withoutHoldouts(given: Entry, { holdouts, scope }: Contract): Entry {
  const isVisible = ({ check }: { check: string }): boolean => !named(holdouts, { name: check });
  const isHidden = matcher(scope.hidden);
  const event = 'flaky' in given ? { ...given, flaky: given.flaky?.filter(isVisible) } : given;
  switch (event.type) {
    case 'started': {
      const { hidden } = event.baseline;
      const baseline = { ...event.baseline, hidden: hidden && { ...hidden, paths: [] }, sources: undefined };
      return { ...event, ...hashed(blankContract(event.contract)), baseline, format: FORMAT };
    }
    case 'reframed':
      return { ...event, ...hashed(blankContract(event.contract)) };
    case 'baselined':
      return {
        ...event,
        held: event.held && blankScores(event.held),
        renamings: event.renamings.filter(isVisible),
        rewritten: event.rewritten?.filter((file) => !isHidden(file)),
      };
    case 'held':
      return { ...event, holdoutResult: { ...event.holdoutResult, scores: blankScores(event.holdoutResult.scores) } };
    default:
      return event;
  }
}

/** A command may be the whole test, and a file's name may be a test's. */
function blankContract(contract: Contract): Contract {
  const bare = ({ name, role, times, live, network, halt }: Check): Check => {
    return { name, role, times, live, network, halt, run: LEFT_OUT, exit: [0], report: 'none', chain: [], files: [] };
  };
  return { ...contract, holdouts: contract.holdouts.map(bare), scope: { ...contract.scope, hidden: [] } };
}

function blankScores({ checks, evidence, signature }: Scores): Scores {
  const bare = checks.map(({ name, role, passed, exit, ms }) => {
    return { name, role, passed, exit, ms, why: passed ? undefined : LEFT_OUT };
  });
  return { checks: bare, evidence, signature };
}
