import { runProcess } from './process.ts';

/** With these set, `gh` writes for a terminal even into a pipe. */
const PLAIN = { GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined };

export const PULL_SETTING =
  '"Allow GitHub Actions to create and approve pull requests" in Settings > Actions > General';

interface Said {
  code: number | null;
  isLate: boolean;
  stdout: string[];
  stderr: string[];
}

/** Calls GitHub's API through the user's `gh`, and gives the lines that it printed. */
export async function ghApi(
  host: string,
  args: string[],
  job: { input?: string; timeoutMs: number; signal?: AbortSignal },
): Promise<Said> {
  const lines = { stdout: [] as string[], stderr: [] as string[] };
  const { code, cut } = await runProcess({
    argv: ['gh', 'api', '--hostname', host, ...args],
    cwd: process.cwd(),
    env: { ...process.env, ...PLAIN },
    onLine: (line, stream) => void lines[stream].push(line),
    ...job,
  });
  return { code, isLate: Boolean(cut), ...lines };
}
