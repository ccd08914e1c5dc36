import type { Contract } from '../../core/contract.ts';
import type { Baseline } from '../../core/events.ts';
import { PawlError } from '../../system/errors.ts';
import { isWithin, outermost } from '../../system/files.ts';
import { digestHidden, findHidden, keepHidden } from '../../workspace/hidden.ts';

/** Copies a run's hidden files into `folder`: from the baseline in `dir`, and what a ref lacks from the user's `root`. */
export function takeHoldouts(contract: Contract, dir: string, root: string, folder: string): Baseline['hidden'] {
  const found = new Set<string>();
  for (const glob of contract.scope.hidden) {
    const source = findHidden(dir, [glob]).length > 0 ? dir : root;
    const paths = findHidden(source, [glob]);
    if (paths.length === 0 && contract.holdouts.some(({ files }) => files.includes(glob))) {
      throw new PawlError(
        `A holdout's "files" names ${glob}, which matches nothing.`,
        "Write it from the project's root.",
      );
    }
    requireNotCarried(paths, contract.carry.files);
    const fresh = paths.filter((file) => ![...found].some((outer) => isWithin(outer, file)));
    keepHidden(source, fresh, folder);
    for (const file of fresh) found.add(file);
  }
  const paths = outermost([...found].sort());
  return paths.length > 0 ? { paths, ...digestHidden(folder) } : undefined;
}

/** Every copy gets what is carried, the maker's too. */
function requireNotCarried(hidden: string[], carried: string[]): void {
  for (const file of hidden) {
    const shown = carried.find((one) => isWithin(one, file) || isWithin(file, one));
    if (!shown) continue;
    throw new PawlError(
      `"carry" names ${shown}, which would show the maker the holdout ${file}.`,
      'Carry only what the maker may see. A holdout gets its own files, even ignored ones.',
    );
  }
}
