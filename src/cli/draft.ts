import path from 'node:path';
import type { Draft } from '../core/contract.ts';
import { draftContract } from '../loop-file/contract.ts';
import { goalFrom } from '../loop-file/file.ts';
import type { LoopFlags } from '../loop-file/flags.ts';
import { MAX_GOAL_BYTES } from '../loop-file/schema.ts';
import type { Project } from '../storage/home.ts';
import { noteCommandLine } from '../system/command-line.ts';
import { readInput } from './ask.ts';

/** The loop that a command line names. `-` is a goal on standard input. */
export async function draftOf(project: Project, loop: string | undefined, flags: LoopFlags): Promise<Draft> {
  const isGoal = loop === '-';
  const given = isGoal ? goalFrom(await readInput('the goal', MAX_GOAL_BYTES), 'Standard input') : loop;
  const words = process.argv.slice(2).map((word) => (isGoal && word === '-' ? String(given) : word));
  // A tick comes here too, and takes none of a run's flags.
  if (['run', 'preview', 'start'].includes(words[0] ?? ''))
    noteCommandLine(words, path.relative(project.root, process.cwd()));
  return draftContract({ loop: given, isGoal, flags, cwd: process.cwd(), root: project.root });
}
