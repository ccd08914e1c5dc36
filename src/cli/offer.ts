import fs from 'node:fs';
import path from 'node:path';
import { count } from '../core/words.ts';
import type { LoopFlags } from '../loop-file/flags.ts';
import { MAX_PLAN_BYTES } from '../loop-file/limits.ts';
import { MAX_GOAL_BYTES } from '../loop-file/schema.ts';
import { PawlError, tried } from '../system/errors.ts';
import { isFile } from '../system/files.ts';
import { shellWord } from '../system/quote.ts';
import { printable } from '../text/terminal.ts';
import { asker, willAsk } from './ask.ts';
import type { CommonFlags } from './output.ts';

const PLAN_FILE = /\.(md|markdown|txt|json)$/i;
/** Any goal may have a list, or numbered headings. Those are tasks only in a file of such a name. */
const PLAN_NAME = /(^|[^a-z])(plan|todo|tasks|backlog|roadmap)s?([^a-z]|$)/i;

/** Whether the file that was given as a goal is a plan, which the user wants worked task by task. */
export async function isTakenAsPlan(file: string | undefined, flags: LoopFlags & CommonFlags): Promise<boolean> {
  if (!file || flags.tasks !== undefined || flags.step || !PLAN_FILE.test(file) || !isFile(file)) return false;
  const { size } = fs.statSync(file);
  if (size > MAX_PLAN_BYTES) return false;
  const { tasksOf } = await import('../run/list/plan.ts');
  const { items = [], form } = tried(() => tasksOf(fs.readFileSync(file))) ?? {};
  const isMarked = form === 'boxes' || form === 'headings' || form === 'stories';
  if (items.length === 0 || !(isMarked || PLAN_NAME.test(path.basename(file)))) return false;

  const seen = `${file} is a plan with ${count(items.length, 'open task')}.`;
  const canBeGoal = form !== 'stories' && size <= MAX_GOAL_BYTES;
  if (willAsk(flags)) {
    const isWanted = await (await asker(flags)).yes(`${printable(seen)} Work through them one by one?`, true);
    if (isWanted || canBeGoal) return isWanted;
  }
  const words = process.argv.slice(2).filter((word, i, all) => word !== '--' && i !== all.indexOf(file));
  const command = ['pawl', ...words, '--tasks', file].map(shellWord).join(' ');
  if (!canBeGoal) throw new PawlError(seen, `To work through them one by one: ${command}`);
  const notice = `${seen} It is taken as one goal, and nothing in it is ticked.\nTo work through them one by one: ${command}`;
  process.stderr.write(`${printable(notice)}\n`);
  return false;
}
