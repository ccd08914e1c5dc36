import fs from 'node:fs';

/** Differs after every build or install of Pawl, whatever its version says. */
export function buildStamp(): string {
  return `${__filename} ${fs.statSync(__filename).ctimeMs}`;
}
