import fs from 'node:fs';
import path from 'node:path';
import { emptyFolder, sha256 } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import type { Confinement } from '../../system/sandbox/confinement.ts';
import { holdsSecret } from './credentials.ts';
import { homeOf, pathOf, smallText } from './folders.ts';
import { GIT_INCLUDE, type Settings, toolSettings } from './settings.ts';

export type Cleaned = Required<Pick<Confinement, 'readOnly' | 'standIns' | 'env'>>;

/** A login shell sets PATH anew, and the user's own start-up files, which would put it right, are hidden. */
const PROFILE = `PATH=$(tr '\\0' '\\n' < /proc/$$/environ | sed -n 's/^PATH=//p')\n`;

/** Writes the user's settings into `folder` without their logins, and says how commands find them there. */
export function cleanSettings(
  env: Env,
  folder: string,
  remounts: boolean,
  isCarried: (file: string) => boolean,
): Cleaned {
  const { settings: all, named } = toolSettings(env);
  const profile = { file: path.join(homeOf(env), '.profile'), text: PROFILE };
  const settings: Settings[] = [...all, profile].filter(({ file }) => !isCarried(file));
  const sourceOf = (file: string): string =>
    settings.some((one) => one.file === file) ? path.join(folder, sha256(file).slice(0, 12)) : file;
  emptyFolder(folder);
  if (remounts) {
    for (const { file, text } of settings) fs.writeFileSync(sourceOf(file), text);
    const standIns = settings.map(({ file }) => ({ source: sourceOf(file), path: file }));
    return { readOnly: [folder, ...named], standIns, env: {} };
  }

  // No file can stand in another's place, so variables lead git and npm to theirs. Others are shown if they are harmless.
  const include = (file: string): string => `path = ${JSON.stringify(sourceOf(file))}`;
  for (const { file, text, git } of settings) {
    const moved = text.replace(GIT_INCLUDE, (_, word: string) => include(pathOf(word, path.dirname(file), env)));
    fs.writeFileSync(sourceOf(file), git ? moved : text);
  }
  const global = all.filter(({ git }) => git === 'global').map(({ file }) => include(file));
  fs.writeFileSync(path.join(folder, 'git'), ['[include]', ...global, ''].join('\n'));
  const npm = env.NPM_CONFIG_USERCONFIG || path.join(homeOf(env), '.npmrc');
  const harmless = all.map(({ file }) => file).filter((file) => !holdsSecret(smallText(file)));
  return {
    readOnly: [folder, ...named, ...harmless],
    standIns: [],
    env: { GIT_CONFIG_GLOBAL: path.join(folder, 'git'), NPM_CONFIG_USERCONFIG: sourceOf(npm) },
  };
}
