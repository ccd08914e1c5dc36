import fs from 'node:fs';
import path from 'node:path';
import { messageOf, PawlError } from '../../system/errors.ts';
import type { Site } from '../../system/site.ts';
import { find, freshSince } from '../reports/files.ts';
import type { Ledger } from './ledger.ts';
import { countSarif, MAX_SARIF_BYTES } from './sarif.ts';

const HINT = "Have the command write a whole SARIF log there on every run, or mend the check's `report`.";

/** Notes which SARIF files exist now. The returned function counts them, and throws unless all were written since. */
export function watchSarifFiles(glob: string, site: Site): (ledger: Ledger) => void {
  const cwd = path.join(site.dir, site.cwd);
  const isFresh = freshSince(find(glob, cwd));
  return (ledger) => {
    const files = find(glob, cwd);
    if (files.length === 0) throw new PawlError(`The report is missing: the command wrote no file at ${glob}.`, HINT);
    for (const file of files) {
      const report = `The report ${path.relative(cwd, file)}`;
      if (!isFresh(file)) throw new PawlError(`${report} is stale: this run of the command did not write it.`, HINT);
      try {
        countSarif(read(file), ledger);
      } catch (error) {
        throw new PawlError(`${report} could not be read: ${messageOf(error)}`, HINT);
      }
    }
  };
}

function read(file: string): string {
  if (fs.statSync(file).size > MAX_SARIF_BYTES) throw new Error('it is larger than 64 MB');
  const text = new TextDecoder().decode(fs.readFileSync(file));
  if (text.trim() === '') throw new Error('it is empty');
  return text;
}
