import os from 'node:os';
import path from 'node:path';
import { PawlError } from '../../system/errors.ts';
import { isWithin, lstat } from '../../system/files.ts';
import { agentsOf, type Subject } from './scheduler.ts';

/** macOS keeps a program that runs in the background out of these. */
const GUARDED = ['Desktop', 'Documents', 'Downloads', 'Library/Mobile Documents', 'Library/CloudStorage'];

/** Cron runs outside the login session, where the keychain with Claude Code's login is locked. */
export function requireLoginForCron({ draft, launcher }: Subject): void {
  const keys = path.join(path.dirname(launcher), 'env');
  if (process.platform !== 'darwin' || !agentsOf(draft).includes('claude') || lstat(keys)) return;
  throw new PawlError(
    "On a Mac, cron cannot reach the keychain, where Claude Code's login is.",
    `Use --on launchd. Or run \`claude setup-token\`, and export CLAUDE_CODE_OAUTH_TOKEN in the file ${keys}`,
  );
}

export function diskAccessNotes({ project }: Subject, on: string): string[] {
  const folder = GUARDED.find((name) => isWithin(path.join(os.homedir(), name), project.root));
  if (process.platform !== 'darwin' || !folder) return [];
  const program = on === 'cron' ? '/usr/sbin/cron' : `/bin/sh and ${process.execPath}`;
  return [
    `macOS keeps ${on} out of ~/${folder}, so no tick can start yet. Move the project, or add ${program} in System Settings > Privacy & Security > Full Disk Access.`,
  ];
}
