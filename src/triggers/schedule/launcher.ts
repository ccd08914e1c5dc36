import path from 'node:path';
import { quoted, shellWord } from '../../system/quote.ts';
import type { Piece, Subject } from './scheduler.ts';

/** Every scheduler on this machine starts this one script, and so has one path to quote. */
export function launcherOf(subject: Subject, on: string): Piece {
  const { project, target, launcher } = subject;
  const { PATH, PAWL_SANDBOX } = process.env;
  const variables = Object.entries({ PATH, PAWL_SANDBOX, PAWL_HOME: project.home });
  const pawl = quoted(process.argv[1] ?? '');
  const text = `here=$(dirname "$0")
exec >>"$here/log" 2>&1
# A git hook has these, and they would lead every command to your repository.
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_PREFIX
${variables.flatMap(([name, value]) => (value ? `export ${name}=${quoted(value)}` : [])).join('\n')}
if [ -f "$here/env" ]; then . "$here/env"; fi
if cd ${quoted(project.root)} && ls >/dev/null; then
  # An upgrade of Node may take the first away.
  for node in ${quoted(process.execPath)} node; do
    "$node" ${pawl} --version >/dev/null || continue
    rm -f "$here/told"
    exec "$node" ${pawl} serve ${quoted(target.file)} --once
  done
fi
${alarm(subject, on)}
exit 1
`;
  return { path: launcher, text };
}

/** Without Pawl, only the script is left to tell. It does so once. */
function alarm({ project, target, draft, launcher }: Subject, on: string): string {
  const reason = `The tick cannot start: Node, Pawl or the project is gone or cannot be read. See ${path.dirname(launcher)}/log`;
  const next = [`pawl schedule install ${shellWord(target.loop)} --on ${on}`];
  const say = `printf '%s\\n' ${quoted(JSON.stringify({ loop: target.loop, trouble: 'failing', reason, next }))}`;
  if (!draft.notify) return say;
  return `cd ${quoted(path.join(project.root, draft.dir))}
[ -f "$here/told" ] || { ${say} | tee -a "$here/log" | /bin/sh -c ${quoted(draft.notify)} && : >"$here/told"; }`;
}
