import path from 'node:path';
import { AGENT_NAMES } from '../core/agent.ts';
import type { Draft } from '../core/contract.ts';
import { startingTier } from '../core/verdict/risk.ts';
import { clip } from '../core/words.ts';
import { manifestIn } from '../loop-file/detect.ts';
import type { Loop, LoopCheck } from '../loop-file/loop.ts';
import { simpleCommands } from '../loop-file/shell.ts';
import { lstat, readText } from '../system/files.ts';

export type Rule =
  | 'vague-goal'
  | 'weak-oracle'
  | 'no-gates'
  | 'no-budget'
  | 'progress-in-skill'
  | 'no-fallback'
  | 'agent-in-ops'
  | 'never-green';

/** A fault in the design of a loop that is valid. `key` is where it stands in the loop file. */
export interface Fault {
  rule: Rule;
  key: string[];
  message: string;
  hint: string;
}

const WISH_WORDS = [
  'better|improve|optimi[sz]e|enhance|polish|tidy|clean ?up|moderni[sz]e|(fix|do) (it|stuff|things)|it work',
  'cleaner|healthy|nicer?|good|great|quality|faster|robust|maintainable|readable|elegant',
];
const WISH = new RegExp(`\\b(${WISH_WORDS.join('|')})\\b`, 'i');
const FACT =
  /\d|[:`]|\b(pass(es|ing)?|fail(s|ing)?|green|exits?|no|none|zero|every|each|equals?|match(es)?|under|below|above|until|without|so that|at (least|most))\b/i;
const ASKS_A_MODEL = /^(claude .*(-p|--print)\b|gemini .*(-p|--prompt)\b|codex exec|opencode run|ollama run|llm )/;
const PROSE =
  /^(rate|score|grade|judge|review|compare|check|does|is|looks?|make sure)( [a-z]+)? (the|it|this|that|your|whether|good|right)\b(?![-./])/i;
const IDLE = /^((\/usr)?\/bin\/)?(true|:|echo|printf|sleep|exit 0$)( |$)/;
/** Ways in which a script can end before its last command. */
const LEAVES_EARLY = /\b(exit|return)(?! 0\b)\b|\b(exec|trap|source|errexit|pipefail)\b|(\bset|sh) -\w*e|^[ \t]*\. /m;
/** Quoted text, comments and redirections. */
const NO_SYNTAX = /'[^']*'|"(\\.|[^"\\])*"|(?<!\S)#(?!!).*|\d?>&\d/g;
/** A line break that ends no command. */
const CONTINUED = /(?<=&&|\|)\s*\n|\\\n/g;
const FORGIVES = /\|\|[ \t]*(true|:|exit 0|(echo|printf)\b[^|;&\n]*)$/;
/** Pawl sees each command of a check's own text fail, but only the last one of a script. */
const HIDES_EXIT =
  /(\|\||[;\n])[ \t]*(true|:|exit 0|(echo|printf)\b[^|;&\n]*)$|^[^&]*[^|]\|\s*(tee|tail|head|cat|wc)\b[^|;&\n]*$/;
const IRREVERSIBLE = /^(merge|send|spend|pay|delete|publish|push)(?![a-z])/i;
const MAX_SCRIPT_BYTES = 64 * 1024;
/** One that brings a claim, and two dry ones. */
const LEAST_ROUNDS = 3;

/** What can be told from the loop file alone. Each rule errs towards silence. */
export function loopFaults(loop: Loop, root: string): Fault[] {
  const dir = path.resolve(root, loop.dir ?? '.');
  // An audit has no goal to test and no check: each claim brings its own probe.
  const own = loop.audit ? [roundFaults] : [goalFaults, checkFaults];
  return [...own, gateFaults, budgetFaults, reuseFaults, triggerFaults].flatMap((rule) => rule(loop, dir));
}

/** An agent program brings a default checker, and a command does not. */
export function checkerFaults(draft: Draft): Fault[] {
  const { makers, checker, checkerDeclined } = draft;
  const hasNone = !checker && makers.length > 0 && makers.every((maker) => 'command' in maker);
  if (!(hasNone || checkerDeclined) || startingTier(draft) < 'T2') return [];
  if (checkerDeclined) {
    const message = 'This work needs a checker, and the loop declines one, so no run would start.';
    return [{ rule: 'never-green', key: ['checker'], message, hint: 'Take it out, or name an agent.' }];
  }
  const message = 'This work needs a checker, and a maker that is a command brings none, so no run would start.';
  return [{ rule: 'never-green', key: ['maker'], message, hint: 'Name one under "checker", such as  agent: claude' }];
}

function roundFaults({ audit, budget }: Loop): Fault[] {
  const least = Math.max(LEAST_ROUNDS, audit?.lenses?.length ?? 0);
  if (typeof budget?.attempts !== 'number' || budget.attempts >= least) return [];
  const message = 'The cap comes before each lens has had its turn and two rounds were dry.';
  return [{ rule: 'never-green', key: ['budget', 'attempts'], message, hint: `Allow at least ${least} attempts.` }];
}

function goalFaults({ goal, metric }: Loop): Fault[] {
  const wish = WISH.exec(goal)?.[0] ?? /^\s*([a-z]+)\W*$/i.exec(goal)?.[1];
  // A metric says what "faster" means, and a long goal has room to.
  if (!wish || metric || goal.length > 200 || FACT.test(goal)) return [];
  const message = `The goal is vague: nothing can test "${clip(wish, 40)}".`;
  return [{ rule: 'vague-goal', key: ['goal'], message, hint: 'State a fact, such as "No link in docs/ is dead".' }];
}

function checkFaults(loop: Loop, dir: string): Fault[] {
  const { metric, verifier, same, checker } = loop;
  const fault = (key: string[], message: string): Fault => {
    const hint = 'Give a command whose exit code or output shows a FAIL. An opinion goes beside it, as a rubric.';
    return { rule: 'weak-oracle', key, message, hint };
  };
  const commands = (['checks', 'guards', 'holdouts'] as const).flatMap((role) =>
    Object.entries(loop[role] ?? {}).map(([name, entry]) => {
      const { run, fail, report }: LoopCheck = typeof entry === 'string' ? { run: entry } : entry;
      return {
        key: [role, name],
        run,
        readsOutput: fail !== undefined || typeof report === 'object' || report === 'tap',
      };
    }),
  );
  if (verifier) commands.push({ key: ['verifier'], run: verifier, readsOutput: true });
  if (metric?.run) commands.push({ key: ['metric', 'run'], run: metric.run, readsOutput: true });

  const rubric = typeof checker === 'object' && checker.rubric;
  const isJudged = loop.prove || loop.discover?.tasks || rubric;
  const deciding = commands.filter(({ key }) => key[0] !== 'guards' || isJudged);
  if (deciding.length === 0 && !metric) {
    return [
      fault(['checker'], rubric ? 'The only judge is an opinion: a rubric.' : 'No check can fail an unmet goal.'),
    ];
  }
  if (same) commands.push({ key: ['same'], run: same, readsOutput: true });
  return commands.flatMap(({ key, run, readsOutput }) => {
    const why = weakness(run, readsOutput, FORGIVES) ?? weakness(scriptBehind(run, dir), readsOutput);
    return why ? fault(key, `"${clip(run, 60)}" ${why}.`) : [];
  });
}

function weakness(script: string, readsOutput: boolean, hidesExit = HIDES_EXIT): string | undefined {
  const calls = simpleCommands(script).map((words) => words.join(' '));
  if (calls.length === 0) return undefined;
  const inner = /^(?:ba)?sh -c '([^']*)'$/.exec(script.trim())?.[1];
  if (inner) return weakness(inner, readsOutput);
  // A model that is called among other programs may well be the thing under test.
  const others = calls.filter((call) => !ASKS_A_MODEL.test(call));
  if (others.length < calls.length && others.every((call) => /^(grep|cat|jq|echo|git diff|tail|cd)\b/.test(call)))
    return "is only a model's opinion";
  if (PROSE.test(script)) return 'asks for an opinion, and is no command';
  const bare = script.replace(NO_SYNTAX, '').replace(CONTINUED, ' ').trim();
  const isConstant = !/[$`*]/.test(script) && calls.every((call) => IDLE.test(call));
  if (isConstant) return 'cannot fail: it looks at nothing';
  if (readsOutput || LEAVES_EARLY.test(bare) || !hidesExit.test(bare)) return undefined;
  return 'cannot fail by its exit code: its last command hides it';
}

/** The text of the package script or the shell script that a command does nothing but call. */
function scriptBehind(run: string, dir: string): string {
  const task = /^(?:npm|pnpm|yarn) (?:run )?([\w:-]+)$/.exec(run)?.[1];
  const scripts = manifestIn(dir).scripts ?? {};
  if (task) return `pre${task}` in scripts || `post${task}` in scripts ? '' : String(scripts[task] ?? '');
  const file = path.resolve(dir, /^(?:(?:ba)?sh )?([\w./-]+\.sh)$/.exec(run)?.[1] ?? '.');
  const stat = lstat(file);
  return stat?.isFile() && stat.size < MAX_SCRIPT_BYTES ? (readText(file) ?? '').replaceAll('\r', '') : '';
}

function gateFaults({ actions = {} }: Loop): Fault[] {
  return Object.entries(actions)
    .filter(([name, action]) => typeof action === 'object' && action.gate === false && IRREVERSIBLE.test(name))
    .map(([name]) => ({
      rule: 'no-gates',
      key: ['actions', name, 'gate'],
      message: `The action "${clip(name, 60)}" cannot be taken back, and waits for no human.`,
      hint: 'Remove  gate: false',
    }));
}

function budgetFaults({ budget = {}, discover, maker }: Loop): Fault[] {
  const isCap = (cap: unknown): boolean => cap !== undefined && cap !== 'unlimited';
  if ([budget.time, budget.cost, budget.tokens].some(isCap)) return [];
  if (discover?.run && !discover['max-items'] && maker !== 'none') {
    const message = 'Attempts are counted for each item, and nothing caps the items.';
    return [{ rule: 'no-budget', key: ['discover'], message, hint: 'Add max-items, or cap the time, cost or tokens.' }];
  }
  if (isCap(budget.attempts)) return [];
  const hint = 'Cap the attempts, time, cost or tokens, such as  budget: { attempts: 10 }';
  return [{ rule: 'no-budget', key: ['budget'], message: 'The loop sets no cap of its own.', hint }];
}

function triggerFaults({ maker, actions = {}, trigger, prove, discover }: Loop, dir: string): Fault[] {
  const jobs = maker === 'none' ? Object.entries(actions) : [];
  const faults = jobs.flatMap(([name, action]): Fault[] => {
    const run = typeof action === 'string' ? action : action.run;
    const calls = simpleCommands(`${run}\n${scriptBehind(run, dir)}`);
    if (!calls.some(([program]) => AGENT_NAMES.some((agent) => agent === program))) return [];
    const message = `The job "${clip(name, 60)}" starts an agent, with your rights and no cap on what it spends.`;
    return [{ rule: 'agent-in-ops', key: ['actions', name], message, hint: 'Make that agent the maker of a loop.' }];
  });
  if (!trigger || !prove || discover) return faults;
  const message = 'With "prove" no baseline meets the goal, so every tick would wake an agent for the same work.';
  const hint = 'Run it by hand, or have "discover" list what is still to be proved.';
  return [...faults, { rule: 'never-green', key: ['trigger'], message, hint }];
}

function reuseFaults({ uses = {} }: Loop): Fault[] {
  return Object.entries(uses)
    .filter(([, use]) => !use?.fallback)
    .map(([name]) => ({
      rule: 'no-fallback',
      key: ['uses', name],
      message: `"${clip(name, 60)}" is reused with no fallback.`,
      hint: 'Say what a run does without it: "fallback" in a loop file, or --use "NAME=FALLBACK".',
    }));
}
