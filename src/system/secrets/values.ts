import { tried } from '../errors.ts';
import { loginsIn, looksRandom, shapesIn } from './shapes.ts';

/** A text that is not for others. */
export interface Secret {
  text: string;
  /** Where it comes from, in words that may be shown: `$NAME`, or `NAME in FILE`. */
  source: string;
  /** False for a private setting, such as a host's name, which honest code may well hold too. */
  isKey: boolean;
}

const TOKEN_LIKE =
  /SECRET|PASSW|PASSPHRASE|CREDENTIAL|(TOKEN|(API|ACCESS|PRIVATE)KEY|API_KEYS|SSHPASS)\d*(_|$)|(^|_)(KEY|PAT|AUTH|PASS|DSN)\d*(_|$)|_(PWD?|COOKIE|WEBHOOK(_URL)?)(_?\d+)?$|(^|_)(JWT|BEARER|CREDS|AUTHORIZATION|BW_SESSION|MNEMONIC|SEED_PHRASE)$/i;
/** Such a name counts only with a value that looks random: `signingKey`, but not `KEYTIMEOUT` or `MAX_TOKENS`. */
const HINTS = /(KEY|TOKEN|PASS|SALT|HEADER)S?$|^OP_SESSION_/i;
/** Git's settings, and a folder that a tool was started in. */
const ONLY_LOOKS_SO = /^GIT_CONFIG_KEY_\d+$|(^|_)(OLD|ORIG|ORIGINAL|INIT|HOST|CALLER|START)_PWD$/i;
/** Such a name leaves no doubt. `SORT_KEY` and `TOKEN_HEADER` do. */
const NAMES_A_KEY =
  /(SECRET|PASS(WORD|WD|PHRASE)?|_PWD?|TOKEN|MNEMONIC|SEED_PHRASE|(API|SECRET|ACCESS|PRIVATE)_?KEYS?)(_?\d+)?$/i;
const NAMES_NO_KEY =
  /PUBLI(C|SHABLE)|(^|_)(ID|SHA|HASH|COMMIT|VERSION|NAME|BUCKET|HOST|DOMAIN|ADDRESS|MODEL|PATH|FILE|DIR|SOCK)$/i;
const URL_IS_KEY = /WEBHOOK|DSN|SECRET|TOKEN$/i;

const PATH = /^(~|\.\.?|\/[A-Z]?[a-z._-]+)\//;
const URL = /^[a-z][\w+.:-]{0,30}:\/\//i;
const SWITCH = /^(true|false|yes|no|on|off|0|1)$/i;
const OWN_SERVER = /^https?:\/\/(localhost|127\.0\.0\.1)(:\d+)?[a-z/-]*$/;
const TEMPLATE = /^(\$[A-Z_]+|\$\d|\$[{(].*|\{.*\}|<.*>|%\w+%|[*x]+|\[redacted\].*)$/;
const WORD = /^([A-Z]?[a-z]{0,12}|[A-Z]{0,12}|[\d.]{0,9})$/;
const SETTING =
  /(?:passw(?:or)?d|pwd|secret|token|(?:account|access|api)[-_]?key|\bsig)["']?\s?(?:=|(?<=["']\s?):)\s?["']?([^\s;&,"']{1,2000})/gi;
const AUTHORIZATION = /\b(?:Bearer|Basic) ([\w.~+/=-]{16,})|\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,})/gi;
/** A whole part of a URL's path or query. Hashes and ids are seldom in both letter cases, and keys mostly are. */
const IN_URL = /(?<=[/=])(?=[\w-]{0,200}[a-z])(?=[\w-]{0,200}[A-Z])[\w-]{20,200}(?=$|[/?&])/g;
/** How Go's MySQL driver and Oracle write a login. */
const OTHER_LOGIN = /^(?:jdbc:oracle:\w+:)?([\w.-]+)(?::(.+)@(?:tcp|unix)\(|(?<=^jdbc:.*)\/(.+)@\/*)/;
const STAND_INS = new Set(
  `a access admin api app auth change changeit changeme ci client db default demo dev development dummy example fake guest here
  id jwt key local me minioadmin mock mongo my mysql no none not pass passwd password placeholder postgres pw rabbitmq real redis
  refresh root sample secret super test testing token user value your`.split(/\s+/),
);

export function isTokenLike(name: string): boolean {
  return TOKEN_LIKE.test(name) && !ONLY_LOOKS_SO.test(name);
}

/** Whether a variable's name makes its value a secret. `SKIP_AUTH=1` and `AUTH_URL=http://localhost` only sound so. */
export function namesSecret(name: string, value: string): boolean {
  if (SWITCH.test(value) || OWN_SERVER.test(value)) return false;
  return isTokenLike(name) || (HINTS.test(name) && looksRandom(value) && !PATH.test(value));
}

/** A default, a sample or a template, such as `postgres`, `test-token` or `${PASSWORD}`. It guards nothing. */
export function isStandIn(value: string): boolean {
  if (TEMPLATE.test(value)) return true;
  const words = value.toLowerCase().replace(/(?<=\D)\d{1,4}$/, '');
  return words.split(/[-_. ]/).every((word) => word === '' || STAND_INS.has(word));
}

/** A word or a number, which turns up in any text. */
export function isWord(value: string): boolean {
  return WORD.test(value);
}

/** What is secret within a value, whatever its name: also a password in a connection string, or a token in a header. */
export function keysWithin(value: string): string[] {
  const settings = Array.from(value.matchAll(SETTING)).flatMap(([whole, key = '']) => {
    if (isStandIn(key) || PATH.test(key) || /^(true|false|\d{1,4})$/i.test(key)) return [];
    return isWeak(key) ? whole : key;
  });
  const headers = Array.from(value.matchAll(AUTHORIZATION), ([, given, jwt]) => given ?? jwt ?? '');
  const parts = /^(https?|wss?):\/\/\S+$/.test(value) ? (value.match(IN_URL) ?? []) : [];
  const shaped = keysByShape(value.replace(OTHER_LOGIN, '://$1:$2$3@'));
  return [...new Set([...shaped, ...settings, ...[...headers, ...parts].filter(looksRandom)])];
}

/** The logins in a text's URLs, and its well-known kinds of key. */
export function keysByShape(text: string): string[] {
  const passwords = loginsIn(text).flatMap(({ user, password, host, isLocal }) => {
    if (isLocal && (isStandIn(password) || isStandIn(password.replace(user, '')))) return [];
    if (TEMPLATE.test(password)) return [];
    return isWeak(password)
      ? `${user}:${password}@${host}`
      : [password, tried(() => decodeURIComponent(password)) ?? password];
  });
  const users = Array.from(text.matchAll(/:\/\/([\w-]{16,256})(?::[\w-]{0,20})?@/g), ([, user = '']) => user);
  // Each line of a private key is known alone, since a diff or an indent parts them.
  const shapes = shapesIn(text).flatMap(({ id }) => id.replace(/^-----.*?-----/, '').split(/\s+|\\+[nr]/));
  return [...new Set([...passwords, ...users.filter(looksRandom), ...shapes])].filter(Boolean);
}

/** Such a password is known only with what stands beside it, so that the word alone means nothing. */
function isWeak(password: string): boolean {
  return password.length < 8 || isWord(password) || isStandIn(password);
}

/**
 * The secrets in a variable, or in one setting of a file. Where the value `isPrivate`, as a carried one is, it is
 * a secret under any name.
 */
export function secretsIn(name: string, given: string, source: string, isPrivate = false): Secret[] {
  const value = given.trim();
  const secret = (text: string, isKey: boolean): Secret => ({ text, source, isKey });
  const keys = keysWithin(value).map((text) => secret(text, true));
  const isNamed = namesSecret(name, value);
  if (!(isNamed || isPrivate) || isStandIn(value) || PATH.test(value)) return keys;
  const isSure = NAMES_A_KEY.test(name) && !NAMES_NO_KEY.test(name);
  if (isWeak(value)) {
    const inPlace = isSure && value.length > 5 ? [secret(`${name}=${value}`, true)] : [];
    return isWord(value) ? inPlace : [...inPlace, secret(value, false)];
  }
  if (URL.test(value)) return keys.length > 0 ? keys : [secret(value, URL_IS_KEY.test(name) && looksRandom(value))];
  const mayBeKey = looksRandom(value) || (isNamed && /\d/.test(value) && value.length >= 10);
  return [...keys, secret(value, isSure || (mayBeKey && !NAMES_NO_KEY.test(name)))];
}
