import path from 'node:path';
import { lstat } from '../../system/files.ts';
import type { Env } from '../../system/process.ts';
import { entriesOf, isFolder } from '../../system/sandbox/mounts.ts';
import { isEnvFile } from '../../system/secrets/places.ts';
import { isTokenLike, keysByShape } from '../../system/secrets/values.ts';
import { agentFolders } from './agent-folders.ts';
import { homeOf, smallText, xdg } from './folders.ts';

/** Where programs keep their logins, in the home folder. No link and no manifest brings one of these into sight. */
export const LOGIN_OF: Record<string, string> = {
  ssh: '.ssh',
  gpg: '.gnupg',
  aws: '.aws',
  az: '.azure',
  kubectl: '.kube',
  docker: '.docker',
  gh: '.config/gh',
  glab: '.config/glab-cli',
  gcloud: '.config/gcloud',
  psql: '.pgpass',
  mysql: '.my.cnf',
  vault: '.vault-token',
  pass: '.password-store',
  terraform: '.terraform.d',
};
/** Variables that move a login, perhaps out of the home folder. */
const MOVED_BY = [
  'AWS_CONFIG_FILE',
  'AWS_SHARED_CREDENTIALS_FILE',
  'AZURE_CONFIG_DIR',
  'CLOUDSDK_CONFIG',
  'DOCKER_CONFIG',
  'GH_CONFIG_DIR',
  'GNUPGHOME',
  'GOOGLE_APPLICATION_CREDENTIALS',
  'HISTFILE',
  'KUBECONFIG',
  'NETRC',
  'PASSWORD_STORE_DIR',
  'PGPASSFILE',
  'SOPS_AGE_KEY_FILE',
  'TEMPORAL_CONFIG_FILE',
  'TEMPORAL_TLS_CLIENT_KEY_PATH',
];

const SECRET_NAME = new RegExp(
  [
    /\.env(\.(?!example|sample|template|dist).*|rc)?/,
    /\.?(git-)?(credentials?|secrets?)(\.(json|ya?ml|toml|txt|ini|db|tfrc\.json))?/,
    /\.?(netrc|pgpass|pypirc|(ba|z)sh(rc|env|_profile)|zprofile|\w*_history)|\.profile/,
    /id_(rsa|dsa|ecdsa|ed25519)|.*\.(key|tfstate|tfvars)/,
  ]
    .map(({ source }) => `^(${source})$`)
    .join('|'),
);
/** Deeper in a package, these are translations and the like. */
const SECRET_AT_TOP = /^\.?(\w+[-_]tokens?|token|auth|oauth\w*)(\.(json|ya?ml|toml|txt))?$/;
const SECRET_FOLDER = /^(\.?(credentials|secrets)|\.(ssh|aws|gnupg))$/;
/** With one of these in it, a folder of such a name is a package. */
const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|c|h)$/;
const SETTINGS_NAME =
  /^(\.\w+rc(\.yml)?|config|.*\b(config|settings|opencode)\.(jsonc?|ya?ml|toml)|.*\.(ini|conf|properties))$/i;
/** These hold a private key as often as a certificate or plain data. */
const MAY_BE_KEY = /\.pem$|(key|account|credential|secret|adminsdk).*\.json$/i;
/** A key that is given a value, or a URL with a login. A reference to a variable is no value. */
const HOLDS_SECRET =
  /(token|secret|passw(or)?d|pass|api[-_]?key|access[-_]?key|private[-_]?key|auth(ident|orization)?|extraheader)["']?\s*[=:>\s]\s*["']?(?!\$|(true|false|null)\b)[^\s"'=:]|https?:\/\/(?!\$)[^/\s@]+@|:\/\/[^/\s:]*:(?!\$)[^/\s]*@/i;
const GIVEN_VALUE = /\b(\w{1,64})(?:[ \t]*=[ \t]*["']?|(?<=Bearer) )([\w+/=-]{16,})/g;
const NOT_SEARCHED = /^(node_modules|target|lib|lib64|bin|share|include|pkgs|test|tests|fixtures|objects)$/;

/** The logins of programs, and the folders of agents. */
export function credentialFiles(env: Env): string[] {
  const inHome = [...Object.values(LOGIN_OF), '.netrc', '.git-credentials', '.mozilla', 'Library/Keychains'];
  const temporary = ['claude-', 'krb5cc_'].map((name) => `/tmp/${name}${process.getuid?.()}`);
  return [
    ...inHome.map((name) => path.join(homeOf(env), name)),
    path.join(xdg(env, 'XDG_DATA_HOME'), 'keyrings'),
    ...MOVED_BY.flatMap((name) => env[name]?.split(':') ?? []).filter((file) => /^\/(?!dev\/)/.test(file)),
    ...temporary,
    ...agentFolders(env).map((folder) => folder.path),
  ];
}

export function holdsSecret(text: string): boolean {
  return HOLDS_SECRET.test(text) || /PRIVATE KEY-----|anaconda\.\w+\/t\//.test(text) || keysByShape(text).length > 0;
}

/** Code names tokens all the time, so in a script only a key's own text counts. */
export function spellsKey(script: string): boolean {
  const values = Array.from(script.matchAll(GIVEN_VALUE), ([, name = '', value = '']) => ({ name, value }));
  const isKey = ({ name, value }: (typeof values)[number]): boolean =>
    /\d/.test(value) && (name === 'Bearer' || isTokenLike(name));
  return values.some(isKey) || keysByShape(script).length > 0;
}

/** What looks like a secret in a folder that is shown, down to `depth` folders below it. */
export function secretsIn(folder: string, depth: number, isTop = true): string[] {
  return entriesOf(folder).flatMap((file) => {
    const name = path.basename(file);
    const stat = lstat(file);
    if (stat?.isDirectory()) {
      if (SECRET_FOLDER.test(name) && !entriesOf(file).some((one) => SOURCE.test(one))) return file;
      return depth > 0 && ![name, path.basename(folder)].some((one) => NOT_SEARCHED.test(one))
        ? secretsIn(file, depth - 1, false)
        : [];
    }
    return stat?.isFile() && (isSecret(file) || (isTop && SECRET_AT_TOP.test(name))) ? file : [];
  });
}

export function isSecret(file: string): boolean {
  const name = path.basename(file);
  if (isFolder(file)) return false;
  if (SECRET_NAME.test(name)) return true;
  if (MAY_BE_KEY.test(name) && smallText(file).includes('PRIVATE KEY-----')) return true;
  // Go needs its go.env.
  return (SETTINGS_NAME.test(name) || isEnvFile(name)) && setsSecret(file);
}

/** Where the environments of a toolchain keep tokens, deeper than the rest of it is searched. */
export function secretsOfEnvironments(tool: string): string[] {
  const inner = ['', 'envs', 'versions/node'].flatMap((name) => entriesOf(path.join(tool, name)));
  const settingsOf = (one: string): string[] => [
    ...['etc/npmrc', 'bin/postactivate', 'conda-meta/state'].map((name) => path.join(one, name)),
    ...entriesOf(path.join(one, 'etc/conda/activate.d')).filter((file) => /env[^/]*$/.test(file)),
  ];
  return [tool, ...inner.filter(isFolder)].flatMap(settingsOf).filter(setsSecret);
}

function setsSecret(file: string): boolean {
  return holdsSecret(smallText(file).replace(/^\s*(#|;|\/\/ ).*$/gm, ''));
}
