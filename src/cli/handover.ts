import type { Begun, Question } from '../run/control/handover.ts';
import { callingAgent } from '../system/caller.ts';
import type { Row } from '../text/rows.ts';
import { printable } from '../text/terminal.ts';
import type { CommonFlags } from './output.ts';

/** Where the calling agent is to work, or how it gets a review. */
export function handoverRows({ begun, asked }: { begun?: Begun; asked?: Question }): Row[] {
  if (begun) {
    return [
      ['Workspace', begun.workspace],
      ['If refused', ...grantFor(begun.workspace)],
    ];
  }
  if (!asked) return [];
  return [
    [
      'Review',
      ...(asked.again ? ["Pawl has set the last reply's test aside, and asks once more."] : []),
      'Start a new sub-agent that has not seen your work. Tell it only to run the first command under Next, and to answer it.',
      'Give its reply, word for word, to the second. Never answer yourself.',
    ],
    ['If refused', ...grantFor(asked.folder)],
  ];
}

export function printBrief(flags: CommonFlags, begun?: Begun): void {
  if (begun && !flags.json) process.stdout.write(`\n${printable(begun.brief)}`);
}

/** Claude Code asks before each read or edit outside its folders. */
function grantFor(folder: string): string[] {
  return callingAgent()?.agent === 'claude' ? [`Ask the user to type: /add-dir ${folder}`] : [];
}
