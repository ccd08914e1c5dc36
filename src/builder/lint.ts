import path from 'node:path';
import { LineCounter, parseDocument } from 'yaml';
import { draftContract } from '../loop-file/contract.ts';
import { offsetOf, readLoop } from '../loop-file/file.ts';
import { ownPath } from '../loop-file/find.ts';
import { list, readText } from '../system/files.ts';
import { checkerFaults, loopFaults, type Rule } from './faults.ts';

const PROGRESS_FILE = /^((state|progress|ledger)\.(md|txt|jsonl?|ya?ml)|.*\.log)$/i;
const PROGRESS_LINE = [
  /^\s*[-*+] \[x\]/i,
  /^\W*(last (run|checked|processed|seen)|attempts so far)\W*:\W*\d/i,
  /^[\W\d]*(record|append|write|log|track|save|keep)\b.{0,30}\b(progress|attempts)\b.{0,20}\b(in|to) (this (file|skill)|\W?SKILL\.md)/i,
];
const LIST_ITEM = /^\s*([-*+|]|\d+[.)]) +(?!(none|n\/a|todo|tbd)\W*$)\S/im;

/** This shape is public. */
export interface Finding {
  rule: Rule;
  file: string;
  line: number | null;
  message: string;
  hint: string;
}

/** Reads a loop and its folder, and runs nothing. Paths are given from `cwd`. */
export function lintLoop(file: string, cwd: string, root: string): Finding[] {
  const loop = readLoop(file, path.relative(cwd, file));
  const faults = loopFaults(loop, root);
  // What a run would refuse is an error here too, unless a finding has said it already.
  if (!faults.some(({ rule }) => rule === 'weak-oracle'))
    faults.push(...checkerFaults(draftContract({ loop, flags: {}, cwd, root })));

  const lineCounter = new LineCounter();
  const document = parseDocument(linesOf(file).join('\n'), { lineCounter });
  const findings: Finding[] = faults.map(({ rule, key, message, hint }) => {
    return { rule, file, line: lineCounter.linePos(offsetOf(document, key) ?? 0).line, message, hint };
  });
  const folder = path.dirname(file);
  if (ownPath(file) === folder) findings.push(...gateFindings(folder), ...progressFindings(folder));
  return findings.map((finding) => ({ ...finding, file: path.relative(cwd, finding.file) }));
}

function gateFindings(folder: string): Finding[] {
  const file = fileIn(folder, 'HUMAN-GATES.md');
  // The budget shares this page, and its lines are no gates.
  const sections = linesOf(file)
    .join('\n')
    .split(/^(?=#+ )/m);
  if (sections.some((section) => !/^#+ (budget|stop)/i.test(section) && LIST_ITEM.test(section))) return [];
  const hint = 'List there what waits for a human: at least merge, send, spend, delete, publish and push.';
  return [{ rule: 'no-gates', file, line: null, message: 'The loop has no gate list.', hint }];
}

function progressFindings(folder: string): Finding[] {
  const hint = `Move it to loops/${path.basename(folder)}/STATE.md. A skill is frozen during a run.`;
  const found = (file: string, line: number | null = null): Finding => {
    return { rule: 'progress-in-skill', file, line, message: 'Progress is stored in the skill.', hint };
  };
  const skill = fileIn(folder, 'SKILL.md');
  let isExample = false;
  const index = linesOf(skill).findIndex((line) => {
    if (/^\s*(```|~~~)/.test(line)) isExample = !isExample;
    return !isExample && PROGRESS_LINE.some((pattern) => pattern.test(line.slice(0, 300)));
  });
  const files = list(folder).filter((name) => PROGRESS_FILE.test(name));
  return [...(index < 0 ? [] : [found(skill, index + 1)]), ...files.map((name) => found(path.join(folder, name)))];
}

function fileIn(folder: string, name: string): string {
  return path.join(folder, list(folder).find((each) => each.toLowerCase() === name.toLowerCase()) ?? name);
}

function linesOf(file: string): string[] {
  return (readText(file) ?? '').split(/\r\n?|\n/);
}
