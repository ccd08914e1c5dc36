import path from 'node:path';
import { Cron } from 'croner';
import { stringify } from 'yaml';
import type { KnownName } from '../../core/agent.ts';
import { PawlError } from '../../system/errors.ts';
import { PULL_SETTING } from '../../system/gh.ts';
import { noTrigger } from '../trigger.ts';
import { plainGlob } from '../watch.ts';
import { agentsOf, portableCron, type Scheduler, type Subject } from './scheduler.ts';

/** One that npm does not have needs a step of the user's. */
const AGENTS: Record<KnownName, { module?: string; keys: string[] }> = {
  claude: { module: '@anthropic-ai/claude-code', keys: ['CLAUDE_CODE_OAUTH_TOKEN', 'ANTHROPIC_API_KEY'] },
  codex: { module: '@openai/codex', keys: ['CODEX_API_KEY'] },
  gemini: { module: '@google/gemini-cli', keys: ['GEMINI_API_KEY'] },
  opencode: { module: 'opencode-ai', keys: ['ANTHROPIC_API_KEY'] },
  antigravity: { keys: ['GEMINI_API_KEY'] },
  cline: { module: 'cline', keys: ['CLINE_API_KEY'] },
  copilot: { module: '@github/copilot', keys: ['COPILOT_GITHUB_TOKEN'] },
  cursor: { keys: ['CURSOR_API_KEY'] },
  goose: { keys: ['GOOSE_PROVIDER', 'GOOSE_MODEL', 'ANTHROPIC_API_KEY'] },
  qwen: { module: '@qwen-code/qwen-code', keys: ['OPENAI_API_KEY', 'OPENAI_BASE_URL', 'OPENAI_MODEL'] },
};
const LEAST_GAP_MS = 5 * 60_000;
/** GitHub drops a cache that nobody has read for a week, and a schedule may come late. */
const LONGEST_GAP_MS = 5 * 86_400_000;
const KEEP_CRON = '17 3 * * 1,3,5';
const RUNNER = 'ubuntu-24.04';
/** Ubuntu's AppArmor rule keeps bubblewrap from the user namespaces that it needs. */
const PREPARE = `sudo apt-get update && sudo apt-get install --yes bubblewrap
sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
npm install --global "\${PAWL_PACKAGE:?Set the repository variable PAWL_PACKAGE}"`;
const IDENTITY = `git config --global user.name 'github-actions[bot]'
git config --global user.email '41898282+github-actions[bot]@users.noreply.github.com'
`;
const TICK = `if [ -n "$GATE" ]; then pawl approve --yes -- "$GATE"; fi
# 3 is a loop that waits for a human.
pawl serve --once -- "$LOOP" || [ $? = 3 ]
pawl status
`;

const expression = (text: string): string => `\${{ ${text} }}`;

export const github: Scheduler = {
  notes: [
    'Set the repository variable PAWL_PACKAGE to the git URL or packed file that you install Pawl from.',
    'Add the secrets that it names, and any step or permission that your commands need, such as installing an agent that npm lacks. Then commit it.',
    'For Claude Code, one is enough: CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token` uses your subscription.',
    `For "deliver: pr", turn on ${PULL_SETTING}. Such a pull request does not start your CI by itself.`,
    "Runs are kept in the Actions cache, which a pull request's workflow can read. It has never run on GitHub.",
  ],
  pieces(subject) {
    const { project, target } = subject;
    if (path.isAbsolute(target.loop) || target.loop.includes('${{')) {
      throw new PawlError(`A workflow cannot name ${target.file}.`, 'Move it into the project, under a plain name.');
    }
    // The end of a key is this machine's own.
    const name = target.key.replace(/-\w+$/, '');
    const text = stringify(workflow(subject, name), { lineWidth: 0, aliasDuplicateObjects: false });
    return [{ path: path.join(project.root, '.github/workflows', `${name}.yml`), text }];
  },
};

/** No expression stands in a script: whatever comes from outside goes through a variable. */
function workflow(subject: Subject, name: string): object {
  const { draft, target } = subject;
  const agents = agentsOf(draft).map((agent) => AGENTS[agent]);
  const secrets = [...agents.flatMap(({ keys }) => keys), ...draft.carry.variables].filter((key) => /^\w+$/.test(key));
  const modules = [...new Set(agents.map(({ module }) => (module ? ` ${module}` : '')))].join('');
  const home = `${expression('runner.temp')}/pawl`;
  const cache = { path: home, key: `${name}-state-${expression('github.run_id')}-${expression('github.run_attempt')}` };
  const env = {
    ...Object.fromEntries(secrets.map((key) => [key, expression(`secrets.${key}`)])),
    GH_TOKEN: expression('github.token'),
    PAWL_HOME: home,
    PAWL_SANDBOX: 'require',
    LOOP: target.loop,
    GATE: expression('inputs.approve'),
  };
  const restore = { uses: 'actions/cache/restore@v6', with: { ...cache, 'restore-keys': `${name}-state-` } };
  const steps = [
    { uses: 'actions/checkout@v7', with: { 'persist-credentials': false, 'fetch-depth': draft.from ? 0 : 1 } },
    { uses: 'actions/setup-node@v7', with: { 'node-version': 22 } },
    { name: 'Install', env: { PAWL_PACKAGE: expression('vars.PAWL_PACKAGE') }, run: `${PREPARE}${modules}\n` },
    restore,
    { name: 'Tick', env, run: `${draft.from ? 'gh auth setup-git\n' : ''}${draft.deliver ? IDENTITY : ''}${TICK}` },
    { if: 'always()', uses: 'actions/cache/save@v6', with: cache },
  ];
  const approve = { description: 'A gate to approve first, as the last log names it', type: 'string' };
  const on = events(subject);
  const concurrency = { group: name, 'cancel-in-progress': false };
  const tick = { 'runs-on': RUNNER, 'timeout-minutes': 350, concurrency, steps };
  const keep = { name: 'Keep the runs in the cache', 'runs-on': RUNNER, 'timeout-minutes': 15, steps: [restore] };
  const when = (comparison: string): string => `github.event.schedule ${comparison} '${KEEP_CRON}'`;
  const isRare = !on.schedule?.some(({ cron }) => isFrequent(cron));
  return {
    name,
    on: {
      ...on,
      ...(isRare && { schedule: [...(on.schedule ?? []), { cron: KEEP_CRON }] }),
      workflow_dispatch: { inputs: { approve } },
    },
    permissions: {
      contents: draft.deliver ? 'write' : 'read',
      ...(draft.deliver === 'pr' && { 'pull-requests': 'write' }),
    },
    jobs: isRare ? { tick: { if: when('!='), ...tick }, keep: { if: when('=='), ...keep } } : { tick },
  };
}

function events({ trigger, target }: Subject): {
  schedule?: { cron: string; timezone?: string }[];
  [event: string]: unknown;
} {
  if (!trigger) throw noTrigger(`Nothing in ${target.loop}`);
  if (trigger.webhook) return { repository_dispatch: { types: [trigger.webhook] } };
  if (trigger.watch) return { push: { paths: [...[trigger.watch].flat().flatMap(pathFilters), '!loops/*/STATE.md'] } };
  const { cron, timezone } = portableCron(trigger, 'GitHub');
  if (gapsOf(cron).some((gap) => gap < LEAST_GAP_MS))
    throw new PawlError('GitHub ticks at most every 5 minutes.', 'Use a slower trigger, or pawl serve.');
  return { schedule: [timezone === 'UTC' ? { cron } : { cron, timezone }] };
}

function isFrequent(cron: string): boolean {
  const onceADay = cron.replace(/^\S+ \S+/, '0 0');
  return gapsOf(onceADay).every((gap) => gap <= LONGEST_GAP_MS);
}

/** The times between its next ticks, which for a daily line span more than a year. */
function gapsOf(cron: string): number[] {
  const times = new Cron(cron, { timezone: 'UTC' }).nextRuns(400).map(Number);
  return times.slice(1).map((time, i) => time - (times[i] ?? 0));
}

/** To GitHub, a folder's name does not stand for what is in it, and `./` matches nothing. */
function pathFilters(written: string): string[] {
  const not = written.startsWith('!') ? '!' : '';
  const glob = plainGlob(written);
  return glob.includes('*') ? [not + glob] : [not + glob, `${not}${glob}/**`];
}
