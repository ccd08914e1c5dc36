import { clip } from '../core/words.ts';
import type { LoopTrigger } from '../loop-file/loop.ts';
import { loopSchema } from '../loop-file/schema.ts';
import { PawlError } from '../system/errors.ts';
import { shellWord } from '../system/quote.ts';
import { entryOf, halves } from './answers.ts';

const HOST_WARNING =
  'The syntax of /goal, /loop and /schedule belongs to the host and may have changed. Check it in its help.';
const MANAGED = 'Or export it for Claude Managed Agents (beta, untried), with the lines above as its fallback';

export interface Launch {
  where: string;
  line: string;
}

interface Launched {
  name: string;
  goal: string;
  /** Whose chat can run the loop. An ops loop or an audit is for none. */
  host?: string;
}

interface Kind {
  label: string;
  /** What follows the colon in `--trigger KIND:DETAIL`. Without `shape`, the kind is one of the loop's `trigger` key. */
  detail?: { question: string; example: string; shape?: RegExp };
  launches(loop: Launched, detail: string): Launch[];
}

const served = (name: string, where = 'In a shell that stays open'): Launch => ({ where, line: `pawl serve ${name}` });
const scheduled = (name: string, on: string): Launch => ({
  where: 'Or for good, also with --on cron, systemd, launchd or github',
  line: `pawl schedule install ${name} --on ${on}`,
});
/** Codex has no /loop and no /schedule. */
const inClaude = (host: string | undefined, line: string): Launch[] =>
  host === 'claude' ? [{ where: 'In Claude Code', line }] : [];

export const TRIGGERS: Record<string, Kind> = {
  demand: {
    label: 'on demand',
    launches: ({ name, goal, host }) => {
      const line = `/goal Run the ${name} loop until it reaches its budget or a gate, or this holds: ${clip(goal, 500)}`;
      return [{ where: 'In a shell', line: `pawl run ${name}` }, ...(host ? [{ where: 'In a chat', line }] : [])];
    },
  },
  every: {
    label: 'at an interval',
    detail: { question: 'How often?', example: '30m' },
    launches: ({ name, host }, interval) => [
      served(name),
      scheduled(name, process.platform === 'darwin' ? 'launchd' : 'systemd'),
      ...inClaude(host, `/loop ${interval} Run the ${name} loop`),
    ],
  },
  cron: {
    label: 'on a schedule',
    detail: { question: 'When, in the five fields of cron?', example: '0 8 * * 1-5' },
    launches: ({ name, host }, fields) => [
      served(name),
      scheduled(name, 'cron'),
      ...inClaude(host, `/schedule Run the ${name} loop on the cron schedule ${fields}`),
      ...(host ? [{ where: MANAGED, line: `pawl schedule show ${name} --on managed` }] : []),
    ],
  },
  watch: {
    label: 'when files change',
    detail: { question: 'Which files, as a glob?', example: 'src/**' },
    launches: ({ name }) => [served(name)],
  },
  webhook: {
    label: 'at a webhook',
    detail: { question: 'What is the last word of its address?', example: 'build-failed' },
    launches: ({ name }) => [served(name, 'In a shell that stays open, with $PAWL_WEBHOOK_SECRET set')],
  },
  hook: {
    label: 'after a git event',
    detail: {
      question: 'Which git hook: post-commit, post-merge, post-checkout or post-rewrite?',
      example: 'post-merge',
      shape: /^post-(commit|merge|checkout|rewrite)$/,
    },
    launches: ({ name }, hook) => [{ where: 'Once, in a shell', line: `pawl schedule install ${name} --on ${hook}` }],
  },
  event: {
    label: 'at another event',
    detail: { question: 'Which event?', example: 'the nightly build fails', shape: /./ },
    launches: ({ name, host }, event) => [
      { where: 'In the CI job or the program that sees it', line: `pawl serve ${name} --once` },
      ...inClaude(host, `/loop 15m Run the ${name} loop if this has happened since its last run: ${clip(event, 300)}`),
    ],
  },
};

export function hostWarnings(launch: Launch[]): string[] {
  return launch.some(({ line }) => line.startsWith('/')) ? [HOST_WARNING] : [];
}

export interface Trigger {
  text: string;
  /** The loop's `trigger` key. */
  key?: LoopTrigger;
  launches(loop: Launched): Launch[];
}

export function triggerOf(written = 'demand'): Trigger {
  const [kind, rest] = halves(written, ':');
  const { label, detail, launches } = entryOf(TRIGGERS, kind, '--trigger');
  const given = clip(rest, 300);
  const key: LoopTrigger | undefined = detail && !detail.shape ? { [kind.toLowerCase()]: given } : undefined;
  const [fault] = loopSchema.shape.trigger.safeParse(key).error?.issues ?? [];
  if (fault || (detail ? detail.shape?.test(given) === false : given)) {
    throw new PawlError(
      `"${clip(written, 60)}" is no trigger${fault ? `. It needs ${fault.message}` : ''}.`,
      `Write it like this: ${shellWord(detail ? `${kind}:${detail.example}` : kind)}`,
    );
  }
  const text = given ? `${label}: ${given}` : label;
  return { text, key, launches: (loop) => launches(loop, given) };
}
