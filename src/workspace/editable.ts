import path from 'node:path';
import { isFile, isWithin, real } from '../system/files.ts';
import { entriesOf, onPath } from '../system/sandbox/mounts.ts';
import { otherCheckouts } from './access.ts';
import { smallText } from './home/folders.ts';

const RECORD = /\.(pth|egg-link)$|\/(__editable__|_editable_)[^/]*\.py$/;
/** In a finder's source, a module's name and its place. */
const MAPPED = /['"]([\w.]+)['"][:,] ['"](\/[^'"]+)['"]/g;

/** The files in which a Python environment records its editable installs. */
export function editableRecords(environment: string): string[] {
  const libraries = [environment, path.join(environment, 'lib')]
    .flatMap(entriesOf)
    .filter((one) => /\/python[\d.]+t?$/.test(one));
  return libraries.flatMap((one) => entriesOf(path.join(one, 'site-packages'))).filter((file) => RECORD.test(file));
}

/**
 * The project's folders that an active environment imports from the user's own files: from another checkout of the
 * repository, or from the project itself where no copy stands at its path.
 */
export function editableRoots(project: string, remounts: boolean): string[] {
  const { VIRTUAL_ENV, CONDA_PREFIX, PATH } = process.env;
  const local = ['.venv', 'venv'].map((name) => path.join(project, name));
  const around = [...onPath(PATH).map(path.dirname), ...local].filter((one) => isFile(path.join(one, 'pyvenv.cfg')));
  const environments = new Set([VIRTUAL_ENV, CONDA_PREFIX, ...around].flatMap((one) => real(one) ?? []));
  const places = [...environments].flatMap(editableRecords).flatMap(foldersNamedIn);
  if (places.length === 0) return [];

  // A worktree may lie inside the main checkout.
  const checkouts = [project, ...otherCheckouts(project)].sort((a, b) => b.length - a.length);
  return places.flatMap((place) => {
    const checkout = checkouts.find((one) => isWithin(one, place));
    const isInstalled = [...environments].some((one) => isWithin(one, place));
    if (!checkout || isInstalled || (checkout === project && remounts)) return [];
    return path.relative(checkout, place) || '.';
  });
}

function foldersNamedIn(record: string): string[] {
  const text = smallText(record);
  const named = record.endsWith('.py')
    ? Array.from(text.matchAll(MAPPED), ([, name = '', place = '']) => place.replace(endingOf(name), ''))
    : text.split('\n').filter(path.isAbsolute);
  return named.flatMap((place) => real(place) ?? []);
}

function endingOf(module: string): RegExp {
  return new RegExp(`/${module.replaceAll('.', '/')}(/__init__)?(\\.py)?$`);
}
