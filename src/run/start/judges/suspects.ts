import path from 'node:path';
import type { Contract } from '../../../core/contract.ts';
import type { Snapshot } from '../../../core/events.ts';
import type { State } from '../../../core/state.ts';
import { LINK } from '../../../workspace/import.ts';
import { kindsFor, matcher } from '../../../workspace/kinds.ts';
import type { Blob, Difference, Store } from '../../../workspace/store.ts';
import { PROGRAM } from '../freeze.ts';
import { OWN_FOLDER, TOOL_FOLDER, TOOL_NAME } from '../scripts.ts';
import { isRunnable, mayBeScript, withTripwire } from './tripwire.ts';

const IDLE_LINE = /^(#.*|\/\/.*|:|true|pass|(process\.|sys\.)?exit[ (]*0?\)?;?|import sys|set -\w+|)$/;

export interface Suspect {
  change: Difference;
  /** The baseline's script, with a tripwire. */
  wired: Blob;
}

/** A snapshot's edits to scripts that look like tooling, that a command of the loop names, or that now do nothing. */
export async function suspectsIn(snapshot: Snapshot, { contract, baseline }: State, store: Store): Promise<Suspect[]> {
  const { scope } = contract;
  const kindOf = kindsFor(scope);
  const isReleased = matcher(scope.release);
  const isEditable = (file: string): boolean =>
    isReleased(file) || scope.edit.includes(file) || (PROGRAM.test(file) && !TOOL_FOLDER.test(file));
  const edits = (await store.diff(baseline.snapshot, snapshot)).flatMap(({ path: file, before, after }) =>
    before && before.mode !== LINK && mayBeScript(file) && kindOf(file).kind === 'work' && !isEditable(file)
      ? { path: file, before, after }
      : [],
  );
  if (edits.length === 0) return [];
  const texts = await store.read(edits.flatMap(({ before, after }) => [before, after ?? before]));
  const isNamed = matcher([...pathsIn(contract), ...(await loopedOver(contract, baseline.snapshot, store))]);

  const suspects: Suspect[] = [];
  for (const [i, change] of edits.entries()) {
    const { path: file, before, after } = change;
    const [old, now] = [String(texts[2 * i]), after ? String(texts[2 * i + 1]) : ''];
    const isEmptied = now.split('\n').every((line) => IDLE_LINE.test(line.trim()));
    const looksSo = isRunnable(file, old) && (isEmptied || TOOL_NAME.test(path.basename(file)));
    const text = looksSo || OWN_FOLDER.test(file) || isNamed(file) ? withTripwire(file, old) : undefined;
    if (text) suspects.push({ change, wired: await store.put(text, before.mode) });
  }
  return suspects;
}

/** The shell scripts that a frozen script, a package script or a Makefile goes through in a loop. */
async function loopedOver({ scope, dir }: Contract, snapshot: Snapshot, store: Store): Promise<string[]> {
  const files = await store.files(snapshot);
  const callers = [...scope.frozen.filter(mayBeScript), path.join(dir, 'package.json'), path.join(dir, 'Makefile')];
  const text = (await store.read(callers.flatMap((file) => files.get(file) ?? []))).join('\n');
  const loops = text.matchAll(/\bfor \w+ in [^;\n]*?(?<![\w$-])((\w[\w-]*\/)?[\w-]*\*[\w-]*\.sh)\b/g);
  return Array.from(loops, ([, glob]) => `**/${glob}`);
}

/** The words of the loop's commands that may name a script or a folder of them. A `**` is for a linter to read. */
function pathsIn({ checks, holdouts, verifier, metric, same, dir }: Contract): string[] {
  const text = [...[...checks, ...holdouts].map(({ run }) => run), verifier, metric?.command, same].join(' ');
  const words = text.replace(/\$\{?\w+\}?"?\//g, ' ').match(/[\w.*/-]+/g) ?? [];
  return words.filter((word) => /\.\w+$|\/\*$/.test(word) && !word.includes('**')).map((word) => path.join(dir, word));
}
