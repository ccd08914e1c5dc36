import path from 'node:path';
import { parse } from 'yaml';
import { clip } from '../core/words.ts';
import { detectTests } from '../loop-file/detect.ts';
import type { Loop } from '../loop-file/loop.ts';
import { PawlError } from '../system/errors.ts';
import { list, readText } from '../system/files.ts';
import { shellWord } from '../system/quote.ts';
import { type Answers, entryOf, halves } from './answers.ts';

/** This file runs from dist/chunks/. */
export const TEMPLATES = path.join(__filename, '../../../templates');
const MANIFEST = 'template.yaml';
const BLANK = /\{\{(\w+)\}\}/g;
const SHAPES = {
  count: { pattern: /^[1-9]\d*$/, text: 'a whole number from 1' },
  number: { pattern: /^-?\d*\.?\d+(e[+-]?\d+)?$/i, text: 'a number' },
  direction: { pattern: /^(lower|higher)$/, text: 'lower or higher' },
  version: { pattern: /^\d+(\.\d+){0,2}$/, text: 'a version such as 5 or 5.2' },
  repository: { pattern: /^[\w.-]+\/[\w.-]+$/, text: 'OWNER/NAME' },
};

interface Blank {
  ask: string;
  draft?: string;
  /** The answer is a file of the project. */
  exists?: boolean;
  shape?: keyof typeof SHAPES;
}

/** A folder of templates/. The files beside its template.yaml are copied into the loop's folder. */
export interface Template {
  summary: string;
  blanks: Record<string, Blank>;
  answers: Answers;
  loop: Loop;
  scripts: Record<string, string>;
}

export function templatesFor(root: string): Record<string, Template> {
  const entries = list(TEMPLATES).flatMap((name) => {
    const read = (file: string): string => readText(path.join(TEMPLATES, name, file)) ?? '';
    const files = list(path.join(TEMPLATES, name));
    if (!files.includes(MANIFEST)) return [];
    const template: Template = { blanks: {}, ...parse(read(MANIFEST)) };
    if (template.blanks.tests) template.blanks.tests.draft = detectTests(root, root);
    const scripts = files.filter((file) => file !== MANIFEST).map((file) => [file, read(file)]);
    return [[name, { ...template, scripts: Object.fromEntries(scripts) }]];
  });
  return Object.fromEntries(entries);
}

export function templateOf({ template }: Answers, root: string): Template | undefined {
  return template === undefined ? undefined : entryOf(templatesFor(root), template, '--template');
}

/** Refuses an answer that would only fail later, and under another name. */
export function inShape(name: string, { shape }: Blank, answer: string): string {
  if (!shape) return answer;
  if (SHAPES[shape].pattern.test(answer.trim())) return answer.trim();
  throw new PawlError(`The blank "${name}" cannot be "${clip(answer, 60)}".`, `It needs ${SHAPES[shape].text}.`);
}

/** The template's loop and answers, with its blanks filled and its scripts in `folder`. */
export function filled(template: Template, set: string[], folder: string): Pick<Template, 'loop' | 'answers'> {
  const given = new Map(set.map((pair) => halves(pair, '=')));
  const unknown = [...given.keys()].find((name) => !Object.hasOwn(template.blanks, name));
  const names = Object.keys(template.blanks).join(', ') || 'none';
  if (unknown !== undefined) throw new PawlError(`The template has no blank "${unknown}".`, `Its blanks: ${names}.`);

  const textOf = (name: string): string => {
    const blank = template.blanks[name];
    // Only {{folder}} is not asked for.
    if (!blank) return folder;
    const text = given.get(name) ?? blank.draft;
    if (text?.trim()) return inShape(name, blank, text);
    throw new PawlError(`The template asks: ${blank.ask}`, `Answer it: --set ${name}=…`);
  };
  const fill = (key: string, value: unknown): unknown => {
    if (typeof value !== 'string') return value;
    // A blank that stands alone is the whole value. Inside a command, it is one word.
    const isCommand = key === 'run' && !/^\{\{\w+\}\}$/.test(value);
    const text = value.replace(BLANK, (_, name, at) => {
      const isInBackquotes = value.slice(0, at).split('`').length % 2 === 0;
      return isCommand || isInBackquotes ? shellWord(textOf(name)) : textOf(name);
    });
    return ['times', 'target'].includes(key) ? Number(text) : text;
  };
  return JSON.parse(JSON.stringify({ loop: template.loop, answers: template.answers }), fill);
}
