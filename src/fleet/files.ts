import fs from 'node:fs';
import path from 'node:path';
import { PawlError } from '../system/errors.ts';
import { isWithin, list, lstat } from '../system/files.ts';
import type { Files } from './protocol.ts';

const MAX_BYTES = 100 * 1024 ** 2;

/** Reads files and folders that are in no snapshot. A link is followed only where it is one of the paths. */
export function packFiles(root: string, paths: string[]): Files {
  const files: Files = {};
  let bytes = 0;
  const visit = (file: string, source: string): void => {
    const stat = lstat(source);
    if (stat?.isDirectory()) {
      files[file] = { isFolder: true };
      for (const name of list(source)) visit(path.join(file, name), path.join(source, name));
    }
    if (stat?.isSymbolicLink()) files[file] = { link: fs.readlinkSync(source) };
    if (!stat?.isFile()) return;
    bytes += stat.size;
    if (bytes > MAX_BYTES) {
      throw new PawlError(
        `Carried files and holdouts travel with a step, and with ${file} they pass the limit of 100 MB.`,
        'Have "setup" fetch or build them on the workers.',
      );
    }
    files[file] = { base64: fs.readFileSync(source, 'base64'), mode: stat.mode & 0o777 };
  };
  for (const file of paths.filter((one) => fs.existsSync(path.join(root, one)))) {
    visit(file, fs.realpathSync(path.join(root, file)));
  }
  return files;
}

export function unpackFiles(root: string, files: Files): void {
  for (const [file, entry] of Object.entries(files)) {
    const target = path.join(root, file);
    if (!isWithin(root, target)) throw new Error(`${file} lies outside the project`);
    fs.mkdirSync('isFolder' in entry ? target : path.dirname(target), { recursive: true });
    if ('link' in entry) fs.symlinkSync(entry.link, target);
    if ('base64' in entry) fs.writeFileSync(target, entry.base64, { encoding: 'base64', mode: entry.mode });
  }
}
