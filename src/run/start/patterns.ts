import path from 'node:path';
import { closest, distance } from 'fastest-levenshtein';
import picomatch from 'picomatch';
import type { Contract } from '../../core/contract.ts';
import { clip } from '../../core/words.ts';
import { againWith, fromHere } from '../../system/command-line.ts';
import { PawlError } from '../../system/errors.ts';
import { isWithin, parents } from '../../system/files.ts';
import { matcher } from '../../workspace/kinds.ts';

/**
 * Refuses a pattern of the scope that matches none of `files`, unless it plainly names files that are yet to come.
 * `unseen` is what the project has and no snapshot does.
 */
export function requireMatches(contract: Contract, files: string[], unseen: string[]): void {
  const { edit, protect, release } = contract.scope;
  const isMatched = (glob: string): boolean =>
    [files, unseen].some((paths) => paths.some(matcher([glob]))) || unseen.some((one) => isWithin(one, glob));

  for (const [key, globs] of Object.entries({ edit, protect, '!protect': release })) {
    for (const glob of globs.filter((one) => !isMatched(one))) {
      // Beside `a.js`, an `a.ts` is no slip.
      const isListed = matcher(globs);
      const others = files.filter((file) => !isListed(file));
      const meant = respelled(glob, contract.dir, others) ?? misspelled(glob, others);
      const isAnnounced = isNamedIn(contract, glob);
      // A pattern that forbids may be for what must not come. An exact name, or a miss in a folder that is there, is a slip.
      const isOpen = isPattern(glob) && !files.some((file) => parents(file).includes(picomatch.scan(glob).base));
      const isToCome = key === 'protect' ? !meant && (isAnnounced || isOpen) : !meant || isAnnounced;
      if (isToCome) continue;
      const nearest = meant ?? closest(glob, pathsOf(files));
      const unprotected = meant
        ? 'Correct it, or take it off the list.'
        : `To forbid a file that is yet to come, write **/${glob}`;
      const cure = key === 'protect' ? unprotected : 'If the maker is to create it, name it in the goal.';
      const [flag, not] = [`--${key.replace('!', '')}`, key.startsWith('!') ? '!' : ''];
      const paths = meant?.match(/^the list \[(.*)\]$/)?.[1]?.split(', ') ?? [nearest ?? []].flat();
      const retry = againWith(
        paths.flatMap((one) => [flag, not + fromHere(one)]),
        [flag, not + fromHere(glob)],
      );
      throw new PawlError(
        `"${key.replace('!', '')}" names ${clip(glob, 200)}, which matches no file of the project.`,
        `${nearest ? `Did you mean ${nearest}? ` : ''}Paths start at the project's root. ${cure}${retry ? `\n${retry}` : ''}`,
      );
    }
  }
}

function isPattern(glob: string): boolean {
  return picomatch.scan(glob).isGlob;
}

function isNamedIn({ goal, checks, holdouts }: Contract, glob: string): boolean {
  const name = (isPattern(glob) && picomatch.scan(glob).base) || glob;
  const words = [goal, ...[...checks, ...holdouts].map(({ run }) => run)].join(' ').split(/[\s"'`,;:=()<>|&]+/);
  return words.some((word) => isWithin(name, path.normalize(word.replace(/(?<=\w)[.!?]$/, ''))));
}

/** What does match: the same with slashes, as a list, from the loop's folder, in another folder or in another case. */
function respelled(glob: string, dir: string, files: string[]): string | undefined {
  const slashed = glob.replaceAll('\\', '/');
  const parts = slashed.split(/[,;\s]+(?![^{]*\})/).filter(Boolean);
  if (parts.length > 1 && parts.some((part) => files.some(matcher([part])))) return `the list [${parts.join(', ')}]`;
  const rooted = [slashed, path.join(dir, slashed)].find((one) => files.some(matcher([one])));
  if (rooted) return rooted;
  const spellings = [slashed, `**/${slashed}`].map((one) => picomatch(one, { dot: true, nocase: true }));
  const paths = pathsOf(files);
  const found = spellings.flatMap((matches) => paths.find((one) => matches(one)) ?? [])[0];
  return found && isPattern(slashed) && files.some(matcher([`**/${slashed}`])) ? `**/${slashed}` : found;
}

/** An existing path that is a slip of the hand away from the pattern's fixed part. Another number is another file. */
function misspelled(glob: string, files: string[]): string | undefined {
  const fixed = isPattern(glob) ? picomatch.scan(glob).base : glob;
  const near = closest(fixed, pathsOf(files));
  if (!near || near.replace(/\d+/g, '') === fixed.replace(/\d+/g, '')) return undefined;
  const isSwap = [...near].sort().join() === [...fixed].sort().join();
  const allowed = isSwap || path.parse(fixed).name.length >= 8 ? 2 : Number(path.parse(fixed).name.length >= 3);
  return distance(near, fixed) <= allowed ? near + glob.slice(fixed.length) : undefined;
}

function pathsOf(files: string[]): string[] {
  return [...new Set([...files.flatMap(parents), ...files])];
}
