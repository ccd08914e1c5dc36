import fs from 'node:fs';
import { isAcp, KNOWN_NAMES, type KnownName, TITLES } from '../../core/agent.ts';
import { detectTests } from '../../loop-file/detect.ts';
import { probeUnnamed } from '../../run/turn/agent.ts';
import { createFolder, findProject, type Project } from '../../storage/home.ts';
import { stayAwake } from '../../system/awake.ts';
import { messageOf, PawlError } from '../../system/errors.ts';
import { EXIT } from '../../system/exit.ts';
import { git } from '../../system/git.ts';
import { chooseSandbox } from '../../system/sandbox/sandbox.ts';
import { type MarkedRow, marked } from '../../text/rows.ts';
import { accountText, cautions } from '../../views/agents.ts';
import { cureLines } from '../../views/weaknesses.ts';
import { answer, type CommonFlags } from '../output.ts';

const LEAST_GIT = [2, 32] as const;

/** `absent` is something that a run can do without. This shape is public. */
interface Finding {
  name: string;
  status: 'ok' | 'absent' | 'missing';
  message: string;
  hint?: string;
}

export async function doctor(flags: CommonFlags): Promise<void> {
  const project = findProject(process.cwd());
  const findings: Finding[] = [
    { name: 'Node', status: 'ok', message: process.versions.node },
    await examine('git', gitVersion),
    await examine('State folder', async () => stateFolder(project)),
    await examine('Sandbox', () => sandbox(project)),
    await sleep(),
    ...(await Promise.all(KNOWN_NAMES.map(agent))).flat(),
    tests(project),
  ];
  const ready = findings.every(({ status }) => status !== 'missing');
  const document = { ready, findings: findings.map(({ hint = null, ...finding }) => ({ ...finding, hint })) };
  answer(flags, document, findings.map(rowOf));
  process.exitCode = ready ? 0 : EXIT.refused;
}

function rowOf({ name, status, message, hint }: Finding): MarkedRow {
  return [name, marked(status, message), ...(hint?.split('\n') ?? [])];
}

/** A plain text means that all is well. */
async function examine(name: string, look: () => Promise<string | Omit<Finding, 'name'>>): Promise<Finding> {
  try {
    const found = await look();
    return typeof found === 'string' ? { name, status: 'ok', message: found } : { name, ...found };
  } catch (error) {
    const hint = error instanceof PawlError ? error.hint : undefined;
    return { name, status: 'missing', message: messageOf(error), hint };
  }
}

async function gitVersion(): Promise<string> {
  const [version = '', major, minor] =
    (await git(['--version'], { cwd: '/' })).toString().match(/(\d+)\.(\d+)\S*/) ?? [];
  if ((Number(major) - LEAST_GIT[0] || Number(minor) - LEAST_GIT[1]) >= 0) return version;
  throw new PawlError(`${version} is too old.`, `Install git ${LEAST_GIT.join('.')} or later.`);
}

function stateFolder(project: Project): string {
  try {
    createFolder(project);
    fs.accessSync(project.folder, fs.constants.W_OK);
  } catch (error) {
    throw new PawlError(messageOf(error), 'Set PAWL_HOME to a folder that you can write to.');
  }
  const { bavail, bsize } = fs.statfsSync(project.folder);
  return `${project.home}, with ${((bavail * bsize) / 1024 ** 3).toFixed(1)} GB free`;
}

async function sandbox({ home, folder }: Project): Promise<string | Omit<Finding, 'name'>> {
  const choice = await chooseSandbox(home, folder);
  if (choice.sandbox) return `${choice.sandbox.name}, ${choice.sandbox.overlays ? 'with' : 'without'} overlays`;
  return { status: 'absent', message: choice.problem, hint: cureLines(choice).join('\n') || undefined };
}

/** A maker can be any command, so no agent is required. Of those that speak ACP, it lists the ones that are there. */
async function agent(name: KnownName): Promise<Finding | []> {
  const probed = await probeUnnamed(name);
  const { readiness, fault } = probed;
  if (fault && isAcp(probed.agent)) return [];
  return {
    name: TITLES[name],
    status: fault ? 'absent' : 'ok',
    message: readiness?.installed ? accountText(readiness) : 'not installed',
    hint: fault?.hint ?? (cautions(probed).join(' ') || undefined),
  };
}

async function sleep(): Promise<Finding> {
  const { problem, release } = await stayAwake();
  release();
  const name = 'Staying awake';
  if (!problem) return { name, status: 'ok', message: 'the machine does not fall asleep while a run works' };
  return { name, status: 'absent', message: problem, hint: 'On a laptop, turn sleep off before a long run.' };
}

function tests({ root }: Project): Finding {
  const command = detectTests(process.cwd(), root);
  if (command) return { name: 'Tests', status: 'ok', message: command };
  return { name: 'Tests', status: 'absent', message: 'no test command found here', hint: 'Name one with --check.' };
}
