import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import type { TestResult } from '../../core/results.ts';
import type { Site } from '../../system/site.ts';
import type { Case } from './cases.ts';

const MAX_MESSAGE = 2000;
const FOREIGN_FRAME = /^\s*(at .*\b(node:|node_modules\/|pawl-hooks\/)|at .*\(<anonymous>\)$|\S.* \(node:.*\d\)$)/;

/** Gives each case an id and a message that are the same in every copy, whichever file finished first. */
export function identify(cases: Case[], site: Site): TestResult[] {
  const roots = rootsOf(site);
  const unroot = unrooter(roots);
  const unique = numberer();
  return cases
    .map((one) => ({ ...one, file: one.file && relative(one.file, roots) }))
    .sort((a, b) => compare(a.file ?? '', b.file ?? ''))
    .map(({ file, names, status, message }) => {
      const parts = [file ?? '', ...names].map((name) => unroot(name).replace(/\s+/g, ' ').trim());
      const test: TestResult = { id: unique(parts.filter(Boolean).join(' > ') || '(unnamed)'), status };
      if (file) test.file = file;
      const isRed = status === 'fail' || status === 'error';
      if (isRed && message && typeof message === 'string') test.message = shorten(unroot(message));
      return test;
    });
}

/** The paths by which a runner may know the copy. */
export function rootsOf({ root, dir }: Site): string[] {
  return root === dir ? [fs.realpathSync(dir), root] : [root];
}

/** By code unit, so that the order does not depend on the locale. */
export function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

function relative(file: string, roots: string[]): string {
  if (!path.isAbsolute(file)) return file;
  const root = roots.find((one) => file.startsWith(`${one}/`));
  return root ? path.relative(root, file) : file;
}

/** Takes the copy's path out of a text, however a runner spelled it. */
function unrooter(roots: string[]): (text: string) => string {
  const spellings = roots.flatMap((root) => [
    pathToFileURL(root).href,
    `file://${root}`,
    pathToFileURL(root).pathname,
    JSON.stringify(root).slice(1, -1),
    pythonEscaped(root),
    root,
  ]);
  const escaped = [...new Set(spellings)].map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  // The copy at /work is not the one in /workers or in src/work.
  const pattern = new RegExp(`(?<![\\w.])(?:${escaped.join('|')})(?:(/)|(?!\\w))`, 'g');
  return (text) => stripVTControlCharacters(text).replace(pattern, (_, slash) => (slash ? '' : '.'));
}

/** As pytest writes a parameter into a test's name. */
function pythonEscaped(text: string): string {
  return text.replace(/[^ -~]/gu, (character) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16);
    if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
    return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
  });
}

function numberer(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    let id = name;
    let count = counts.get(name) ?? 1;
    while (counts.has(id)) id = `${name} #${++count}`;
    counts.set(id, 1).set(name, count);
    return id;
  };
}

/** Keeps both ends of a long message: the assertion leads, and the stack follows its diff. */
function shorten(message: string): string {
  const lines = message.split('\n').filter((line) => line.length > 1000 || !FOREIGN_FRAME.test(line));
  const text = lines.join('\n').trim();
  if (text.length <= MAX_MESSAGE) return text;
  return `${text.slice(0, MAX_MESSAGE - 503)}\n…\n${text.slice(-500)}`;
}
