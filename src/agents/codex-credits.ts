import type { Unavailable } from '../core/turn.ts';
import { shell } from '../system/process.ts';
import type { LaunchRequest } from './adapter.ts';
import { overrides } from './codex-toml.ts';
import { type Json, objectOf, parseObject, sumOf } from './json.ts';
import { extraUsage } from './wording.ts';

const PATIENCE_S = 20;
const QUESTIONS = [
  { id: 1, method: 'initialize', params: { clientInfo: { name: 'pawl', version: '1' } } },
  { id: 2, method: 'account/rateLimits/read' },
];
/** Its server leaves as soon as its input ends, with or without an answer. One that fails has an empty answer. */
const HELD_OPEN = `{ cat; sleep ${PATIENCE_S}; } | { "$0" "$@"; echo '{"id":2}'; }`;

/** Past a plan's limit Codex spends the account's credits, and a turn's events do not say so. This asks, with no model. */
export async function creditsDue(
  program: string,
  { site, env, signal }: LaunchRequest,
): Promise<Unavailable | undefined> {
  const answered = new AbortController();
  let limits: Json = {};
  await site.run({
    argv: [...shell(HELD_OPEN), program, ...overrides(['features.plugins=false', 'features.apps=false']), 'app-server'],
    input: QUESTIONS.map((question) => `${JSON.stringify(question)}\n`).join(''),
    env,
    timeoutMs: PATIENCE_S * 1000,
    signal: AbortSignal.any([signal, answered.signal]),
    onLine(line) {
      const answer = parseObject(line);
      if (answer?.id !== 2) return;
      limits = objectOf(objectOf(answer.result).rateLimits);
      answered.abort();
    },
  });
  const full = [limits.primary, limits.secondary].filter((window) => sumOf(window, ['usedPercent']) >= 100);
  if (full.length === 0 || objectOf(limits.credits).hasCredits !== true) return undefined;
  const seconds = Math.max(...full.map((window) => sumOf(window, ['resetsAt'])));
  return extraUsage('Codex', seconds ? seconds * 1000 : undefined);
}
