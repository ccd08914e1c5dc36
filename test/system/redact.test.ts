import { expect, test } from 'vitest';
import { redact, redactCode, withoutPath } from '../../src/system/redact.ts';
import { envFilesOf, inCarriedFiles, inEnvFiles } from '../../src/system/secrets/places.ts';
import { fingerprintsOf, masked, Scanner } from '../../src/system/secrets/scanner.ts';
import { secretsIn } from '../../src/system/secrets/values.ts';
import { leaksInFile } from '../../src/workspace/leaks.ts';
import { temporary } from '../support/folder.ts';
import { project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';

// Put together here, so that no scanner takes this file for a leak.
const TOKEN = ['ghp', 'a1B2c3'.repeat(6)].join('_');
const url = (scheme, login, host) => `${scheme}://${login}@${host}`;
const KEY = 'made/up "key" 0123456789';
const known = (text) => [{ text, source: '$A', isKey: true }];
const keysOf = (secrets) => secrets.filter(({ isKey }) => isKey).map(({ text }) => text);

test.each([
  [`cloned with ${TOKEN}`, TOKEN],
  [JSON.stringify(`cloned with\n${TOKEN}`), TOKEN],
  [`+-----BEGIN ${'PRIVATE'} KEY-----\n+${'made'.repeat(16)}\n+${'upup'.repeat(16)}\n[…]`, 'upup'],
  ['password: "made!up#word"', 'up#word'],
  ['Set API_KEY=madeup123.', 'madeup'],
  ['Authorization: Bearer made.up.value', 'made.up'],
  ['Authorization: Basic bWFkZTp1cA==', 'bWFkZT'],
  [`cannot reach ${url('redis', ':made@up', 'cache')}`, 'up'],
  ['mail someone@example.invalid', 'someone'],
  ['it printed plum-pudding', 'plum'],
])('masks case %# in prose', (text, secret) => {
  const redacted = redact(text, new Scanner(known('plum-pudding')));
  expect(redacted).toContain('[redacted]');
  expect(redacted).not.toContain(secret);
});

test.each([
  'const token = readNextToken(input); // true',
  'passwordOk = true||user.checked',
  'token = request.headers.authorization',
  "token = tokens2.first; token: 'identifier'; password = 'test-password'",
  `logo@2x.png, /${'home'}/feed, git@github.com:acme/calc.git, left-pad@1.2.3`,
  'accepts Bearer authentication',
  `AKIA${'IOSFODNN7EXAMPLE'} http://localhost:3000/@scope/name`,
])('leaves %s as it is, in prose and in code', (code) => {
  const scanner = new Scanner(known('true'));
  expect([redact(code, scanner), redactCode(code, scanner)]).toEqual([code, code]);
});

test("takes out the user's own folder, and none that only looks like it", () => {
  expect(withoutPath('/srv/ann/a "/srv/ann" /srv/anna x/srv/ann', '/srv/ann', '~')).toBe('~/a "~" /srv/anna x/srv/ann');
  expect(withoutPath('WORKDIR /app', '/app', '~')).toBe('WORKDIR /app');
});

test.each([
  ['DATABASE_URL', url('postgres', 'app:Made%2FUp1', 'db.internal/app'), ['Made%2FUp1', 'Made/Up1']],
  ['DATABASE_URL', url('postgres', 'postgres:postgres', 'db.internal/app'), ['postgres:postgres@db.internal']],
  ['DATABASE_URL', url('postgres', 'postgres:postgres', 'localhost:5432/app'), []],
  ['DATABASE_URL', url('postgres', 'shop:shop_dev', 'localhost/shop_dev'), []],
  ['DB', 'app:MadeUp04@tcp(db.internal:3306)/app', ['MadeUp04']],
  ['DB', 'root:root@tcp(localhost:3306)/app', []],
  ['DB', 'jdbc:oracle:thin:app/MadeUp05@//db.internal/app', ['MadeUp05']],
  ['NODE_URL', 'https://node.internal/v2/MadeUp0123456789madeUp', ['MadeUp0123456789madeUp']],
  ['JOB_URL', 'https://ci.internal/commit/0123456789abcdef0123456789abcdef', []],
  ['PROJECT_signingKey', 'madeup0123456789', ['madeup0123456789']],
  ['STORE', 'Server=a;Password=sunflower;AccountKey=MadeUp01==', ['Password=sunflower', 'MadeUp01==']],
  ['MIRROR', url('https', 'madeup0123456789ab', 'code.internal'), ['madeup0123456789ab']],
  ['NOTE', `use ${TOKEN}`, [TOKEN]],
  ['DB_PASSWORD', 'sunflower', ['DB_PASSWORD=sunflower']],
  ['DB_PASSWORD', 'password123', []],
  ['GITHUB_TOKEN', 'test-token', []],
  ['SORT_KEY', 'created_at', []],
  ['AUTH_URL', 'http://localhost:3000/auth', []],
  ['SSH_AUTH_SOCK', '/tmp/ssh-Ab12Cd34Ef56/agent.1', []],
])('the keys in %s=%s', (name, value, keys) => {
  expect(keysOf(secretsIn(name, value, name))).toEqual(keys);
});

test('variables are withheld by name and by value, and those that honest work needs are not', async () => {
  const secret = {
    CACHE_URL: url('redis', ':MadeUp01', 'localhost'),
    GIT_CONFIG_VALUE_0: 'Authorization: Bearer madeup0123456789ab',
    MYSQL_PWD: 'x',
    NOTE: TOKEN,
    OPENAI_API_KEY_2: 'x',
    OTLP_HEADERS: 'x-team=madeup0123456789',
  };
  const plain = {
    AUTH_URL: 'http://localhost:3000/auth',
    DATABASE_URL: url('postgres', 'postgres:postgres', 'localhost/test'),
    GIT_CONFIG_KEY_0: 'http.extraHeader',
    HTTPS_PROXY: url('http', 'ann:MadeUp02', '127.0.0.1:1'),
    JAVA_OPTS: '-Djavax.net.ssl.trustStorePassword=changeit',
    KEYBOARD: 'us',
    MAX_TOKENS: '100',
    PIP_INDEX_URL: url('http', 'ann:MadeUp03', '127.0.0.1:1'),
    SKIP_AUTH: '1',
    XAUTHORITY: '/tmp/x',
  };
  const user = project({}, { variables: { ...secret, ...plain, GIT_CONFIG_COUNT: '1' } });
  await user.run({ ...MARK, maker: { command: 'git status && env | cut -d= -f1 > ~/seen; touch mark' } });
  const seen = user.read('../home/seen').split('\n');
  expect(Object.keys({ ...secret, ...plain }).filter((name) => seen.includes(name))).toEqual(Object.keys(plain));
});

test('a key is known in its encodings, also by its fingerprints, which do not hold it', () => {
  const fingerprints = fingerprintsOf(known(KEY), 'salt');
  expect(JSON.stringify(fingerprints)).not.toMatch(/made|012345678/);
  const base64 = ['', 'a', 'ab'].map((start) => Buffer.from(`${start}${KEY}!`).toString('base64'));
  for (const scanner of [new Scanner(known(KEY)), new Scanner([], fingerprints)]) {
    for (const text of [JSON.stringify(KEY), encodeURIComponent(KEY), ...base64])
      expect(scanner.find(text)).not.toEqual([]);
    const text = `a ${KEY}${KEY} ${KEY.slice(1)}`;
    expect(masked(text, scanner.find(text))).toBe(`a [redacted][redacted] ${KEY.slice(1)}`);
  }
});

test('a key is found across the pieces of a large file, on its line', () => {
  const bytes = Buffer.from(`${'1234567\n'.repeat(1024 ** 2 - 1)}${KEY}\n${'1234567\n'.repeat(9000)}${TOKEN}`);
  const leaks = leaksInFile('big', bytes, new Scanner(known(KEY)));
  expect(leaks.map(({ place }) => place)).toEqual([`big:${1024 ** 2}`, `big:${1024 ** 2 + 9001}`]);
});

test('finds the values in carried files and folders, and tells keys from settings', () => {
  const dir = temporary({
    '.env': 'A=first-value # a note\r\nexport B_TOKEN="second value"\r\nC=MadeUp0123456789\r\nMODE=development\r\n',
    'keys/bare': 'MadeUp9876543210\n',
    'keys/app.json': '{"row":"a1b2c3d4e5f6a7","apiKey":"fourth-value"}',
    'keys/types.ts': 'password: string;\ntoken = request.headers.authorization;',
    'keys/deeper/file': '',
  });
  const secrets = inCarriedFiles(dir, { files: ['.env', 'keys', 'gone'], home: [] });
  expect(keysOf(secrets)).toEqual(['second value', 'MadeUp0123456789', 'fourth-value', 'MadeUp9876543210']);
  expect(secrets.filter(({ isKey }) => !isKey).map(({ text }) => text)).toEqual(['first-value', 'a1b2c3d4e5f6a7']);
});

test("the project's own env files are those that git does not have, without their templates' defaults", () => {
  const user = project({ '.gitignore': '.env\n', '.env.test': 'A_TOKEN=fixture-1', '.env.example': 'B_TOKEN=blank-1' });
  user.write({ '.env': 'B_TOKEN=blank-1\nC_TOKEN=made-up-1', 'new/api/.env.local': 'D_TOKEN=made-up-2' });
  expect(envFilesOf(user.dir)).toEqual(['.env', 'new/api/.env.local']);
  expect(keysOf(inEnvFiles(user.dir))).toEqual(['made-up-1', 'made-up-2']);
});
