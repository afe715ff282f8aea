// Every secret here is made up, and put together in the test so that no scanner takes this file for a leak.
import { generateKeyPairSync } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { type Files, folderWith, repositoryWith, writeFiles } from '../../support/project.ts';
import { startRun } from '../measurer/project.ts';

const LIVE = ['w8Kq2Zx7', 'Lm4Rt9Vb3Nc6'].join('');
const SHAPED = `ghp_${'q7Zk2Lm9Xw4R'.repeat(3)}`;
const ENV = `PAY=${LIVE}\n`;
const IGNORES = { '.gitignore': '.env\nlocal/\n' };

async function seen(
  tracked: Files,
  untracked: Files,
  change: Files,
  root = repositoryWith({ ...IGNORES, ...tracked }),
) {
  writeFiles(root, untracked);
  const { observations } = await (await startRun(root, { checks: [] })).attempt(change);
  expect(JSON.stringify(observations)).not.toMatch(/w8Kq2Zx7|q7Zk2Lm9/);
  return observations
    .filter(({ code, blocking }) => code === 'secret_added' && blocking)
    .map(({ subject, line, files }) => `${subject}:${line} ${files ? 'declarable' : 'live'}`);
}

const pem = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs8', format: 'pem' });

test.each<[string, Files, Files, Files, string[]]>([
  ['a key from .env', {}, { '.env': ENV }, { 'src/a.js': `//\r\n\r\nkey = '${LIVE}';` }, ['src/a.js:3 live']],
  ['one from an ignored folder', {}, { 'local/x/.env': ENV }, { 'a.js': LIVE }, ['a.js:1 live']],
  ['one from an env file that is not ignored', {}, { '.env.local': ENV }, { 'a.js': LIVE }, ['a.js:1 live']],
  ['one moved out of it', {}, { '.env.local': ENV }, { '.env.local': null, 'a.js': LIVE }, ['a.js:1 live']],
  ['one in a new example', {}, { '.env': ENV }, { '.env.example': ENV }, ['.env.example:1 live']],
  ['one in UTF-16', {}, { '.env': ENV }, { 'a.txt': Buffer.from(`\ufeff${LIVE}`, 'utf16le') }, ['a.txt:1 live']],
  ['one in a binary file', {}, { '.env': ENV }, { 'a.bin': `\0\0${LIVE}\0` }, ['a.bin:1 live']],
  ['one beside a made-up key', {}, { '.env': ENV }, { 'a.js': `${SHAPED}\n${LIVE}` }, ['a.js:2 live']],
  ['a token', {}, {}, { 'a.js': `\n"${SHAPED}" // secretlint-disable-line` }, ['a.js:2 declarable']],
  ['a private key', {}, {}, { 'test/key.pem': pem }, ['test/key.pem:1 declarable']],
  ['a password for a real host', {}, {}, { 'a.js': 'mysql://app:hunter22@db.acme.io' }, ['a.js:1 declarable']],
  [
    'one from a file that git encrypts',
    { '.gitattributes': 'vault filter=git-crypt', vault: SHAPED },
    {},
    { 'a.js': SHAPED, vault: `${SHAPED}\n${pem.toString()}` },
    ['a.js:1 declarable'],
  ],
])('blocks %s', async (_, tracked, untracked, change, expected) => {
  expect(await seen(tracked, untracked, change)).toEqual(expected);
});

test('blocks a value of the environment, whatever its name, also without git', async () => {
  vi.stubEnv('WHATEVER', LIVE);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await seen({}, {}, { 'a.js': LIVE }, folderWith({ 'b.js': '' }))).toEqual(['a.js:1 live']);
});

const SETTINGS = [
  'DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop',
  'JWT_SECRET=change-me-in-production',
  'NEXT_PUBLIC_SITE=https://x7k2m9q4w1z8.supabase.co',
  'PASSWORD_RESET_URL=https://shop.acme.io/reset?from=mail',
  'SLOGAN="Bob\'s shop, open all day!"',
  'CLUSTER=k8s-staging-cluster',
].join('\n');
const DOCS = [
  'postgres://user:password@localhost/app',
  'postgres://app:mysecretpassword@db.acme.io/app',
  'amqp://app:${RABBIT_PASSWORD}@mq.acme.io and https://me:<token>@git.acme.io',
  `AKIAIOSFODNN7EXAMPLE ghp_${'x'.repeat(36)} .sk-folding-cube-animation-delay`,
].join('\n');
const LOCK = `"integrity": "sha512-${Buffer.from(pem).toString('base64').slice(100, 186)}=="`;

test.each<[string, Files, Files, Files]>([
  ['a moved file', { 'a.js': `${SHAPED}\n${LIVE}` }, { '.env': ENV }, { 'a.js': null, 'b.js': `${SHAPED}\n${LIVE}` }],
  ['a moved and indented key', { 'a.pem': pem }, {}, { 'b.yaml': pem.toString().replace(/^/gm, '  ') }],
  ['an edit beside an untracked key', {}, { 'a.js': SHAPED }, { 'a.js': `//\n${SHAPED}` }],
  ['a value that the example has', { '.env.example': ENV }, { '.env': ENV }, { 'README.md': LIVE }],
  ['a value that the change made up', {}, {}, { '.env.test': ENV, 'a.test.js': LIVE }],
  ['the settings and placeholders of .env', {}, { '.env': SETTINGS }, { '.env.example': SETTINGS }],
  ['examples in docs, and a lockfile', {}, {}, { 'README.md': DOCS, 'package-lock.json': LOCK }],
  ['a file that git ignores', { 'a.js': '' }, { '.env': ENV }, { 'local/a.js': LIVE, 'a.js': '//' }],
])('lets through %s', async (_, tracked, untracked, change) => {
  expect(await seen(tracked, untracked, change)).toEqual([]);
});
