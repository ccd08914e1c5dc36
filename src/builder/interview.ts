import path from 'node:path';
import { some } from '../core/words.ts';
import { detectTests } from '../loop-file/detect.ts';
import { limitsFromFlags } from '../loop-file/flags.ts';
import type { Loop } from '../loop-file/loop.ts';
import { PawlError } from '../system/errors.ts';
import { lstat } from '../system/files.ts';
import { type Answers, FAILS, failRuleOf, halves, isNothing, nameOf } from './answers.ts';
import { loopFaults, type Rule } from './faults.ts';
import { requireFree } from './folder.ts';
import { MAX_ITEMS_DRAFT, STANDARD_GATES } from './plan.ts';
import { DRAFTS, PATTERNS } from './statements.ts';
import { Survey } from './survey.ts';
import { inShape, type Template, templateOf, templatesFor } from './templates.ts';
import { TRIGGERS, triggerOf } from './triggers.ts';

/** Someone to ask. `vet` throws a PawlError at an answer that will not do, and the question stays open. */
export interface Asker {
  text(question: string, draft?: string, vet?: (answer: string) => unknown): Promise<string>;
  pick(question: string, choices: Record<string, string>): Promise<string>;
  yes(question: string, draft?: boolean): Promise<boolean>;
}

interface Talk {
  ask: Asker;
  known: Answers;
  template?: Template;
  root: string;
}

/** In their order. A question is skipped once a flag or the template has answered its key. */
const QUESTIONS: [key: keyof Answers | undefined, ask: (talk: Talk) => Promise<Answers>][] = [
  ['template', askTemplate],
  ['name', askName],
  [undefined, askBlanks],
  ['goal', askGoal],
  ['byHand', askFit],
  ['ops', askOps],
  ['trigger', askTrigger],
  ['find', askDiscovery],
  ['action', async ({ ask }) => ({ action: await ask.text('What may the agent do, with what?', DRAFTS.action) })],
  [undefined, askCheck],
  ['state', askState],
  ['gate', askGates],
  ['convention', askConventions],
  ['attempts', askBudget],
  ['use', askUses],
  ['pattern', askPattern],
  ['deliver', askDelivery],
];
const SHOWN_NAMES = 12;
const ABOUT_AN_AGENT = ['action', 'convention', 'use', 'pattern', 'deliver'];

export async function interview(given: Answers, ask: Asker, root: string): Promise<Answers> {
  const answers = { ...given };
  for (const [key, question] of QUESTIONS) {
    const template = templateOf(answers, root);
    // A template's trigger is only a draft: when it runs is the user's to say.
    const known = { goal: template?.loop.goal, ...template?.answers, trigger: undefined, ...answers };
    if (key && known.ops && ABOUT_AN_AGENT.includes(key)) continue;
    if (!key || known[key] === undefined) Object.assign(answers, await question({ ask, known, template, root }));
  }
  return answers;
}

async function askTemplate({ ask, known, root }: Talk): Promise<Answers> {
  if (known.goal !== undefined) return {};
  const summaries = Object.entries(templatesFor(root)).map(([name, { summary }]) => [name, `${name}: ${summary}`]);
  const template = await ask.pick('Start from what?', { '': 'my own goal', ...Object.fromEntries(summaries) });
  return template ? { template } : {};
}

async function askName({ ask, known, root }: Talk): Promise<Answers> {
  const vet = (name: string): unknown => requireFree(nameOf(name), root);
  return { name: await ask.text("What is the loop's name?", known.template, vet) };
}

async function askBlanks({ ask, known, template, root }: Talk): Promise<Answers> {
  if (!template) return {};
  const set = [...(known.set ?? [])];
  for (const [name, blank] of Object.entries(template.blanks)) {
    const vet = blank.exists ? present(root) : (answer: string): string => inShape(name, blank, filled(answer));
    if (!set.some((pair) => halves(pair, '=')[0] === name))
      set.push(`${name}=${await ask.text(blank.ask, blank.draft, vet)}`);
  }
  return { set };
}

async function askGoal({ ask, known, root }: Talk): Promise<Answers> {
  const metric = known.metric === undefined ? undefined : {};
  const vet = (goal: string): void => challenge('vague-goal', { goal: filled(goal), metric }, root);
  const draft = detectTests(root, root) && 'Every test passes';
  return { goal: await ask.text('What is true when it is done?', draft, vet) };
}

/** The fit test. A job needs a FAIL, and one more yes. */
async function askFit({ ask, template }: Talk): Promise<Answers> {
  if (template) return {};
  const recurs = await ask.yes('Does this job come up every week, or more often?');
  if (!(await ask.yes('Can you write down now the exact result that means FAIL?')))
    throw new PawlError(
      'Without a FAIL nothing can say no, so there is no loop.',
      'Do this job by hand, or in a chat.',
    );
  const isWhole = await ask.yes('Can an agent do all of it?');
  const isFact = await ask.yes('Is "done" a fact, and no matter of taste?');
  if (isWhole && isFact) return {};
  if (!recurs && !isWhole && !isFact)
    throw new PawlError('This job gets only 1 of 4 in the fit test.', 'Do it by hand, or pick a factual part of it.');
  return { byHand: await ask.text('The loop takes the factual part. What stays with you?', '', filled) };
}

async function askOps({ ask, template }: Talk): Promise<Answers> {
  const kinds = { dev: 'dev: an agent works it out', ops: 'ops: a finished script does it, with no agent' };
  if (template || (await ask.pick('Who does the work?', kinds)) === 'dev') return {};
  return { ops: await ask.text('Which command does it? It must be safe to run twice.', '', filled) };
}

async function askDiscovery({ ask, known, root }: Talk): Promise<Answers> {
  if (known.discover || known.tasks) return {};
  const kind = await ask.pick('How does a run find its work?', {
    check: 'from the failures of its check',
    discover: 'a command lists items, such as issues, and each gets a run',
    ...(!known.ops && { tasks: 'from the open tasks of a plan' }),
  });
  if (kind === 'check') return {};
  if (kind === 'tasks') return { tasks: await ask.text('Which file is the plan?', 'PLAN.md', present(root)) };
  return {
    discover: await ask.text(
      'Which command prints them, as JSON objects with an id? Checks get one in $PAWL_ITEM.',
      '',
      filled,
    ),
    maxItems: known.maxItems ?? (await ask.text('How many items in one run at most?', `${MAX_ITEMS_DRAFT}`, whole)),
  };
}

async function askDelivery({ ask, known, template }: Talk): Promise<Answers> {
  if (template || triggerOf(known.trigger).text === TRIGGERS.demand?.label) return {};
  const deliver = await ask.pick('What becomes of a success?', {
    '': 'it waits for pawl apply',
    pr: 'Pawl pushes a branch and opens a draft pull request, without asking',
    branch: 'Pawl pushes a branch, without asking',
  });
  return deliver ? { deliver, from: known.from ?? (await ask.text('Off which branch?', 'origin/main', filled)) } : {};
}

async function askTrigger({ ask, template }: Talk): Promise<Answers> {
  const [usual, when] = halves(template?.answers.trigger ?? 'demand', ':');
  const labels = Object.entries(TRIGGERS).map(([key, { label }]) => [key, label]);
  // The first choice is the one that Enter takes.
  const kind = await ask.pick('When does it run?', { [usual]: '', ...Object.fromEntries(labels) });
  const detail = TRIGGERS[kind]?.detail;
  if (!detail) return { trigger: kind };
  const draft = kind === usual ? when : detail.example;
  return { trigger: `${kind}:${await ask.text(detail.question, draft, (text) => triggerOf(`${kind}:${text}`))}` };
}

async function askCheck({ ask, known, template, root }: Talk): Promise<Answers> {
  if (known.metric !== undefined && known.target === undefined) {
    return { target: (await ask.text('Which value is good enough? (nothing: open-ended)')) || undefined };
  }
  if (template || known.check || known.metric) return {};
  const vet = (run: string): void =>
    challenge('weak-oracle', { goal: '', checks: { run: { run: filled(run), fail: { 'any-output': true } } } }, root);
  // Each task brings its own proof, so the tests only guard.
  if (known.tasks)
    return known.guard
      ? {}
      : { guard: [await ask.text('Which command runs the tests?', detectTests(root, root), vet)] };
  const check = [await ask.text('Which command says no while it is not done?', detectTests(root, root), vet)];
  const kind = known.fail ?? (await ask.pick('What does its FAIL look like?', FAILS));
  const text = ['matches', 'missing', 'equals'].includes(kind)
    ? `:${await ask.text('Write it down exactly.', '', (typed) => failRuleOf(`${kind}:${typed}`))}`
    : '';
  const live = known.live ?? (!known.ops && (await ask.yes('Does it read the outside world?', false)));
  return { check, fail: kind + text, live: live || undefined };
}

async function askState({ ask, known, template }: Talk): Promise<Answers> {
  if (template) return {};
  return {
    state: await ask.text(`Progress goes in loops/${known.name}/STATE.md. Also on a board or tracker? (optional)`),
  };
}

async function askGates({ ask }: Talk): Promise<Answers> {
  const standard = STANDARD_GATES.join(', ').toLowerCase();
  for (;;) {
    const gate = await several(ask, `These always wait for you: ${standard}. What else must?`);
    if (gate.length > 0) return { gate };
    if (await ask.yes('No gate of your own. Can all else that it does be taken back?', false))
      return { gate: ['standard'] };
  }
}

async function askConventions({ ask, root }: Talk): Promise<Answers> {
  const guide = ['AGENTS.md', 'CLAUDE.md', 'CONTRIBUTING.md'].find((file) => lstat(path.join(root, file)));
  return { convention: await several(ask, 'Which rule holds on every run?', guide && `Follow ${guide}`) };
}

async function askBudget({ ask, known, template, root }: Talk): Promise<Answers> {
  const { audit, discover, budget }: Partial<Loop> = template?.loop ?? {};
  const vet = (attempts: string): void => {
    const most = limitsFromFlags({ attempts }).attempts;
    if (most) challenge('never-green', { goal: '', audit, budget: { attempts: most } }, root);
    else if (!known.time && !known.cost && !known.tokens) challenge('no-budget', { goal: '' }, root);
  };
  const unit = audit ? 'rounds' : discover || known.discover || known.tasks ? 'attempts for each item' : 'attempts';
  const draft = String(budget?.attempts ?? (known.ops ? 3 : 10));
  return { attempts: await ask.text(`How many ${unit} at most?`, draft, vet) };
}

async function askUses({ ask, root }: Talk): Promise<Answers> {
  const installed = new Set(new Survey(root).installed.map(({ name }) => name));
  const offer = `Installed: ${some([...installed], SHOWN_NAMES) || 'none'}. pawl reuse finds more.`;
  const use: string[] = [];
  for (const name of await several(ask, `Which skill or MCP server does it reuse? ${offer}`)) {
    use.push(`${name}=${await ask.text(`What does a run do without ${name}?`, '', filled)}`);
  }
  return { use };
}

async function askPattern({ ask, known, template }: Talk): Promise<Answers> {
  if (template || known.rubric) return {};
  const fitting = Object.entries(PATTERNS).filter(([name]) => name !== 'orchestrator' || known.discover);
  const labels = fitting.map(([name, text]) => [name, `${name}: ${text}`]);
  const pattern = await ask.pick('Which pattern? Take the simplest that fits.', Object.fromEntries(labels));
  if (pattern !== 'evaluator') return { pattern };
  return { pattern, rubric: await ask.text('What must the checker find?', '', filled) };
}

async function several(ask: Asker, question: string, draft?: string): Promise<string[]> {
  const all: string[] = [];
  let answer = await ask.text(`${question} (optional)`, draft);
  for (; !isNothing(answer); answer = await ask.text('Another? (optional)')) all.push(answer);
  return all;
}

function filled(answer: string): string {
  if (!answer) throw new PawlError('This needs an answer.', 'Ctrl-C leaves, and writes nothing.');
  return answer;
}

function present(root: string): (file: string) => void {
  return (file) => {
    if (!lstat(path.resolve(root, filled(file))))
      throw new PawlError('There is no such file.', "Make it now, or name another from the project's root.");
  };
}

function whole(answer: string): void {
  if (!/^[1-9]\d*$/.test(answer)) throw new PawlError('This needs a whole number from 1.', 'Type one.');
}

function challenge(rule: Rule, loop: Loop, root: string): void {
  const fault = loopFaults(loop, root).find((each) => each.rule === rule);
  if (fault) throw new PawlError(fault.message, fault.hint);
}
