/** A place in a text that holds a secret. */
export interface Found {
  from: number;
  to: number;
  /** Where the secret comes from, or its kind, in words that may be shown. */
  source: string;
  /** The same for each place that holds this secret, in any encoding. It may be the secret itself. */
  id: string;
  /** False for a private setting, such as a host's name, which honest code may well hold too. */
  isKey: boolean;
}

/**
 * Keys that say what they are. A match can refuse a push, so what ordinary code and tests often hold is not here: a JWT,
 * or a word after `password =`. Each pattern starts with a literal and is bounded, which keeps the search linear.
 */
const SHAPES: Record<string, RegExp> = {
  'a GitHub token': /gh[pousr]_[A-Za-z\d]{36,255}|github_pat_\w{82}/,
  'a GitLab token': /glpat-[\w-]{20,128}/,
  'an npm token': /npm_[A-Za-z\d]{36}/,
  'a PyPI token': /pypi-AgE[\w-]{50,1000}/,
  'an Anthropic key': /sk-ant-[a-z]{3,5}\d\d-[\w-]{40,200}/,
  'an OpenAI key': /sk-(?:proj|svcacct|admin)-[\w-]{40,200}|sk-[A-Za-z\d]{48}/,
  'an OpenRouter key': /sk-or-v1-[\da-f]{64}/,
  'a Groq key': /gsk_[A-Za-z\d]{52}/,
  'a Hugging Face token': /hf_[A-Za-z]{34}\b/,
  'an AWS key': /A[KS]IA[A-Z\d]{16}\b|(?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY)["' :=]{1,6}[A-Za-z\d/+]{40}/,
  'an Azure key': /AccountKey=[A-Za-z\d/+]{86}==/,
  'a Google key': /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{50,2000}/,
  'a Stripe key': /[sr]k_live_[A-Za-z\d]{20,250}/,
  'a Slack token': /x(?:ox[abpors]|app)-\d{1,15}-[A-Za-z\d-]{10,200}|hooks\.slack\.com\/services\/T[\w/]{30,120}/,
  'a SendGrid key': /SG\.[\w-]{22}\.[\w-]{43}/,
  'a Shopify token': /shp(?:pa|ca|at|ss)_[A-Za-z\d]{32,64}/,
  'a Linear key': /lin_api_\w{32,128}/,
  'a Notion token': /ntn_\d{11}[A-Za-z\d]{35}/,
  'a Grafana token': /glc_[A-Za-z\d+/]{32,400}|glsa_\w{41}/,
  'a 1Password token': /ops_ey[A-Za-z\d+/]{100,2000}/,
  'a Vault token': /hv[sbr]\.[\w-]{90,300}/,
  'a Vercel token': /vc[piark]_[A-Za-z\d]{40,60}/,
  'a Databricks token': /dapi[\da-f]{32}/,
  'a Docker token': /dckr_pat_[\w-]{27}/,
  'a Figma token': /figd_[\w-]{40,200}/,
  'an age key': /AGE-SECRET-KEY-1[A-Z\d]{58}/,
  // Without its last line, since one in a diff or a shortened log may have none.
  'a private key':
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\{1,2}[nr]){1,40}-?[A-Za-z\d+/=]{16,4000}){1,200}/,
};
const KINDS = Object.keys(SHAPES);
const GROUPS = Object.values(SHAPES).map(({ source }) => `(${source})`);
const ANY_SHAPE = new RegExp(GROUPS.join('|'), 'g');
/** A key starts a word, though the letter of an escape such as `\n` may stand before it. */
const IN_A_WORD = /(?<!\\)[A-Za-z\d]$/;
const SAMPLE = /EXAMPLE|x{8}|X{8}/;

const LOGIN =
  /:\/\/([^\s:/@]{0,128}):(?!\d+[/,;?#])([^\s@"'`]{1,256}(?:@[^\s@/,"'`]{1,64})??)@([\w.-]{1,256}|\[::1\])(?![\w.-]*@)/g;
const NOBODYS_HOST = /^[^.]*$|^(127|0)\.|(^|\.)(example(\.\w+)?|test|invalid|localhost|docker\.internal)$/;

/** A user and a password in a URL. `at` is where the password starts. */
export interface Login {
  user: string;
  password: string;
  host: string;
  at: number;
  /** The host is this machine, a container beside it, or a name that is kept for samples. */
  isLocal: boolean;
}

export function loginsIn(text: string): Login[] {
  return Array.from(text.matchAll(LOGIN), ({ 1: user = '', 2: password = '', 3: host = '', index }) => {
    return { user, password, host, at: index + `://${user}:`.length, isLocal: NOBODYS_HOST.test(host) };
  });
}

/** It has a long run of both letters and digits, as no word or name does. */
export function looksRandom(text: string): boolean {
  return text.match(/[A-Za-z\d]{12,}/g)?.some((run) => /\d/.test(run) && /\D/.test(run)) ?? false;
}

/** Where a text holds a well-known kind of key. */
export function shapesIn(text: string): Found[] {
  const found = (id: string, from: number, source: string): Found[] =>
    SAMPLE.test(id) && !id.startsWith('-') ? [] : [{ from, to: from + id.length, source, id, isKey: true }];
  const keys = Array.from(text.matchAll(ANY_SHAPE)).flatMap((match) => {
    const [key, ...groups] = match;
    const isInWord = IN_A_WORD.test(text.slice(Math.max(0, match.index - 2), match.index));
    return isInWord ? [] : found(key, match.index, KINDS[groups.indexOf(key)] ?? '');
  });
  const passwords = loginsIn(text).flatMap(({ password, at, isLocal }) =>
    !isLocal && looksRandom(password) && !/[${<]/.test(password) ? found(password, at, 'a password in a URL') : [],
  );
  return [...keys, ...passwords];
}
