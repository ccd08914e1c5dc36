import type { State } from '../core/state.ts';
import { some } from '../core/words.ts';

const SHOWN_HOSTS = 12;

/** What the sandbox did not keep in, and what it kept out. */
export function confinementNotes(state: State): string[] {
  const { confined, contract } = state;
  if (!confined) return [];
  if ('problem' in confined) {
    return [`No sandbox (${confined.problem}): what ran had your rights, and could read and change your own files.`];
  }
  const refused = refusedLines(state);
  const isOpen = contract.mode === 'unattended' && !contract.hosts;
  return refused.length === 0 && isOpen ? ["The sandbox left the maker's network open."] : refused;
}

export function refusedLines({ refusedHosts = [] }: State): string[] {
  if (refusedHosts.length === 0) return [];
  return [`The sandbox refused these hosts, which "network" does not list: ${some(refusedHosts, SHOWN_HOSTS)}`];
}

/** Only a sandbox around all of a run keeps it from the user's files. In step mode none stands around the maker. */
export function notAppliedText({ confined, contract }: State): string {
  const isSure = confined && 'name' in confined && contract.mode !== 'step';
  return isSure ? 'Not yet: your files are untouched.' : 'Not yet.';
}
