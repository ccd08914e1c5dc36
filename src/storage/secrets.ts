import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Contract } from '../core/contract.ts';
import type { State } from '../core/state.ts';
import { readText, replaceFile } from '../system/files.ts';
import type { Env } from '../system/process.ts';
import { inCarriedFiles, inEnvFiles, inLogins, inVariables } from '../system/secrets/places.ts';
import { type Fingerprint, fingerprintsOf, Scanner } from '../system/secrets/scanner.ts';
import type { Secret } from '../system/secrets/values.ts';
import type { Project } from './home.ts';
import { listRuns, readRun, runFolder, topRun } from './runs.ts';

type Carry = Contract['carry'];

const NOTHING_CARRIED: Carry = { files: [], variables: [], home: [], nothing: true };

/** The one scan for all that leaves this machine. It knows the secrets that are here now, and those that the run had. */
export function scannerOf(project: Project, state: State): Scanner {
  const folders = lineOf(project, state).map((run) => runFolder(project, run));
  return new Scanner(secretsHere(project.root, state.contract.carry), folders.flatMap(remembered));
}

/** As a loop file writes them. */
export function carriedNames({ files, variables, home }: Carry): string[] {
  return [...files, ...variables.map((name) => `$${name}`), ...home.map((name) => `~/${name}`)];
}

export function secretsHere(root: string, carry = NOTHING_CARRIED): Secret[] {
  return [...inShell(carry), ...inCarriedFiles(root, carry), ...inEnvFiles(root)];
}

/** `agents` are the variables that a loop sets for each of its agents. */
export function inShell({ variables }: Carry, agents: Env[] = []): Secret[] {
  const own = agents.flatMap((env) => inVariables(env).map((key) => ({ ...key, source: `an agent's ${key.source}` })));
  const logins = [{}, ...agents].flatMap((env) => inLogins({ ...process.env, ...env }));
  return [...inVariables(process.env, variables), ...own, ...logins];
}

/** A later command may lack a variable, and a login may have been renewed. So a run keeps salted hashes of its keys. */
export function remember(folder: string, secrets: Secret[]): void {
  const before = remembered(folder);
  const keys = secrets.filter(({ isKey }) => isKey);
  const all = [...fingerprintsOf(keys, before[0]?.salt ?? randomUUID()), ...before];
  const distinct = [...new Map(all.map((one) => [one.hash, one])).values()];
  if (distinct.length !== before.length) replaceFile(fileOf(folder), JSON.stringify(distinct), 0o600);
}

export function remembered(folder: string): Fingerprint[] {
  return JSON.parse(readText(fileOf(folder)) ?? '[]');
}

/** The run, and those whose work it goes on from. */
function lineOf(project: Project, { run, baseline: { earlier } }: State): string[] {
  const isKept = earlier && listRuns(project).includes(earlier.run);
  return [topRun(run), ...(isKept ? lineOf(project, readRun(project, earlier.run).state) : [])];
}

function fileOf(folder: string): string {
  return path.join(folder, 'fingerprints.json');
}
