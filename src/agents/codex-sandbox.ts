import { messageOf, PawlError } from '../system/errors.ts';
import { type Ask, isCheckerWithShell, type LaunchRequest } from './adapter.ts';
import { overrides, settingsIn, toml } from './codex-toml.ts';

const OFF = 'danger-full-access';
const SANDBOX_FLAG = /^(?:-s|--sandbox(?==|$))=?(.*)$/;
const BYPASS = ['--dangerously-bypass-approvals-and-sandbox', '--yolo'];
const COMPLAINT = /\b(bwrap|sandbox-exec): .*|(?<=panicked at linux-sandbox\/.*\n).*/m;

const MEND =
  process.platform === 'linux'
    ? 'give it a writable temporary folder and user namespaces (on Ubuntu: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`)'
    : 'start Pawl outside any other sandbox';
export const SANDBOX_CURE = `A new run with \`maker: { agent: codex, args: [-s, ${OFF}] }\` does without Codex's sandbox. To keep it, ${MEND}`;

/** The flags that choose Codex's own sandbox. It is tried first: where it cannot start, commands may fail without a trace. */
export async function sandboxArgs({ role, site, args }: LaunchRequest, ask: Ask): Promise<string[]> {
  // Codex refuses a second choice of sandbox.
  const chosen = choiceIn(args);
  const mode = chosen ?? (role === 'maker' || isCheckerWithShell({ role, site }) ? 'workspace-write' : 'read-only');
  const flags = chosen ? [] : ['-s', mode];
  if (mode === OFF || role === 'council') return flags;

  const probe = ['sandbox', ...overrides([`sandbox_mode=${toml(mode)}`]), '--', '/bin/sh', '-c', ':'];
  // Pawl's sandbox takes a complaint of Codex's bubblewrap for its own, and throws it.
  const { code, output } = await ask(...settingsIn(args), ...probe).catch((error: unknown) => ({
    code: 1,
    output: messageOf(error),
  }));
  if (code === 0) return flags;
  if (site.isConfined && !chosen) return ['-s', OFF];
  const complaint = COMPLAINT.exec(output)?.[0];
  // Any other failure, such as a fault in its settings, is for the turn to report.
  if (!complaint) return flags;
  throw new PawlError(`its own sandbox does not work here (${complaint})`, SANDBOX_CURE);
}

function choiceIn(args: string[]): string | undefined {
  if (args.some((arg) => BYPASS.includes(arg))) return OFF;
  const at = args.findIndex((arg) => SANDBOX_FLAG.test(arg));
  return at < 0 ? undefined : SANDBOX_FLAG.exec(args[at] ?? '')?.[1] || args[at + 1];
}
