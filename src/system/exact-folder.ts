import fs from 'node:fs';
import path from 'node:path';
import { emptyFolder, list, lstat, remove } from './files.ts';

/** What lies in a folder, by name. */
type Tree = Map<string, Tree | Buffer>;

const OWNER_BITS = 0o7700;
const LEADS_ELSEWHERE = /(^|\/)(\.\.?(\/|$)|\/)/;

/**
 * Leaves a folder with these files and nothing else, whatever was done to it. A path that ends in a slash is a folder.
 * What is right already stays, since to remove and make a file costs far more than to read it.
 */
export function writeExactly(dir: string, files: Record<string, string | Buffer>): void {
  const top: Tree = new Map();
  for (const [file, content] of Object.entries(files)) {
    // All else in a folder that is named goes, so none may lie outside.
    if (LEADS_ELSEWHERE.test(file)) throw new Error(`${file} is no plain path`);
    const names = file.split('/');
    const last = names.pop();
    const folder = names.reduce(folderIn, top);
    if (last) folder.set(last, Buffer.from(content));
  }
  settleFolder(dir, top);
}

function folderIn(tree: Tree, name: string): Tree {
  const known = tree.get(name);
  const folder = known instanceof Map ? known : new Map();
  tree.set(name, folder);
  return folder;
}

function settleFolder(dir: string, tree: Tree): void {
  const stat = lstat(dir);
  if (!stat?.isDirectory() || (stat.mode & 0o700) !== 0o700) {
    remove(dir);
    fs.mkdirSync(dir, { recursive: true });
  }
  const strays = list(dir).filter((name) => !tree.has(name));
  for (const name of strays) remove(path.join(dir, name));
  // A name that is no UTF-8 cannot be removed by the text that it is listed as.
  if (strays.some((name) => name.includes('\uFFFD'))) emptyFolder(dir);
  for (const [name, content] of tree) {
    if (content instanceof Map) settleFolder(path.join(dir, name), content);
    else settleFile(path.join(dir, name), content);
  }
}

function settleFile(file: string, content: Buffer): void {
  const stat = lstat(file);
  const isPlain = stat?.isFile() && stat.nlink === 1 && (stat.mode & OWNER_BITS) === 0o600;
  if (isPlain && stat?.size === content.length && fs.readFileSync(file).equals(content)) return;
  remove(file);
  fs.writeFileSync(file, content, { flag: 'wx' });
}
