import type { Draft } from '../core/contract.ts';
import { draftContract } from '../loop-file/contract.ts';
import { goalFrom } from '../loop-file/file.ts';
import type { LoopFlags } from '../loop-file/flags.ts';
import { MAX_GOAL_BYTES } from '../loop-file/schema.ts';
import type { Project } from '../storage/home.ts';
import { readInput } from './ask.ts';

/** The loop that a command line names. `-` is a goal on standard input. */
export async function draftOf(project: Project, loop: string | undefined, flags: LoopFlags): Promise<Draft> {
  const isGoal = loop === '-';
  const given = isGoal ? goalFrom(await readInput('the goal', MAX_GOAL_BYTES), 'Standard input') : loop;
  return draftContract({ loop: given, isGoal, flags, cwd: process.cwd(), root: project.root });
}
