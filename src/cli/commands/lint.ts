import path from 'node:path';
import { lintLoop } from '../../builder/lint.ts';
import { clip, count } from '../../core/words.ts';
import { findLoop, loopsIn } from '../../loop-file/find.ts';
import { findProject } from '../../storage/home.ts';
import { PawlError } from '../../system/errors.ts';
import { EXIT } from '../../system/exit.ts';
import { marked } from '../../text/rows.ts';
import type { Row } from '../../views/text.ts';
import { answer, type CommonFlags } from '../output.ts';

export function lint(loop: string | undefined, flags: CommonFlags): void {
  const cwd = process.cwd();
  const { root } = findProject(cwd);
  const files = loop === undefined ? loopsIn(cwd, root) : [findLoop(loop, cwd, root) ?? []].flat();
  if (files.length === 0) {
    const message =
      loop === undefined ? 'This project has no loop.' : `"${clip(loop, 80)}" is no loop and no file here.`;
    throw new PawlError(message, "Give a loop file or a loop's name, or build one: pawl new");
  }
  const findings = files.flatMap((file) => lintLoop(file, cwd, root));
  const rows = findings.map(({ rule, file, line, message, hint }): Row => {
    return ['Finding', `${file}${line ? `:${line}` : ''}: ${rule}`, message, hint];
  });
  const total = `${count(findings.length, 'finding')} in ${count(files.length, 'loop')}`;
  answer(flags, { loops: files.map((file) => path.relative(cwd, file)), findings }, [
    ...rows,
    ['Lint', findings.length > 0 ? total : marked('ok', total)],
  ]);
  if (findings.length > 0) process.exitCode = EXIT.refused;
}
