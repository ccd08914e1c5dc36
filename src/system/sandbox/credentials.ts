import fs from 'node:fs';
import path from 'node:path';
import { readText } from '../files.ts';
import type { Env } from '../process.ts';

export const AGENT_LOGINS = ['.claude', '.codex', '.gemini', '.local/share/opencode'];
const IN_HOME = [
  ...AGENT_LOGINS,
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.docker/config.json',
  '.netrc',
  '.git-credentials',
  '.npmrc',
  '.yarnrc.yml',
  '.pypirc',
  '.pgpass',
  '.my.cnf',
  '.vault-token',
  '.password-store',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.gem/credentials',
  '.terraform.d/credentials.tfrc.json',
  '.cache/huggingface/token',
  '.local/share/keyrings',
  '.mozilla',
  '.claude.json',
  'Library/Keychains',
  'Library/Application Support/temporalio',
];
const IN_CONFIG = [
  'gh',
  'glab-cli',
  'hub',
  'gcloud',
  'git/credentials',
  'op',
  'rclone',
  'temporalio',
  'google-chrome',
  'chromium',
];
/** Variables that move one of the above. */
const MOVED_BY = [
  'AWS_SHARED_CREDENTIALS_FILE',
  'GNUPGHOME',
  'KUBECONFIG',
  'GH_CONFIG_DIR',
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'GOOGLE_APPLICATION_CREDENTIALS',
  'TEMPORAL_CONFIG_FILE',
  'TEMPORAL_TLS_CLIENT_KEY_PATH',
];
/** These also name the user's registry, which installs need. Without a login in them, they are no secret. */
const MIXED = /\/\.(npmrc|yarnrc\.yml)$/;
const HAS_LOGIN = /_auth|_password|npmAuth|:\/\/[^/\s]*:[^/\s]*@/i;

/** The user's well-known credential files and folders that exist. */
export function credentialFiles(env: Env): string[] {
  const home = env.HOME ?? '/';
  const config = env.XDG_CONFIG_HOME || path.join(home, '.config');
  const all = [
    ...IN_HOME.map((name) => path.join(home, name)),
    ...IN_CONFIG.map((name) => path.join(config, name)),
    ...MOVED_BY.flatMap((name) => env[name]?.split(':') ?? []),
    ...(env.CARGO_HOME ? [path.join(env.CARGO_HOME, 'credentials.toml')] : []),
    ...(env.GEMINI_CLI_HOME ? [path.join(env.GEMINI_CLI_HOME, '.gemini')] : []),
    ...(env.XDG_DATA_HOME ? [path.join(env.XDG_DATA_HOME, 'opencode')] : []),
  ];
  return all.filter((file) => fs.existsSync(file) && (!MIXED.test(file) || HAS_LOGIN.test(readText(file) ?? '')));
}
