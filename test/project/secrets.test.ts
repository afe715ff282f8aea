// Every secret here is made up, and put together in the test so that no scanner takes this file for a leak.
import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { secretsOf } from '../../src/project/secrets/detector.ts';
import { isPrivate, mayHoldSecrets } from '../../src/project/secrets/paths.ts';
import { folderWith, repositoryWith, writeFiles } from '../support/project.ts';

const random = (length: number) => 'q7Zk2Lm9Xw4Rt8Vb'.repeat(10).slice(0, length);
const withEnv = (env: Record<string, string>) => secretsOf(folderWith({}), env);

describe('by its shape', () => {
  test.each([
    `AKIA${random(16).toUpperCase()}`,
    `ghp_${random(36)}`,
    `ghs_${random(50)}`,
    `github_pat_${random(82)}`,
    `glpat-${random(20)}`,
    `sk-${random(32)}`,
    `sk_live_${random(24)}`,
    `xoxb-${random(24)}`,
    `AIza${random(35)}`,
    `npm_${random(36)}`,
    `eyJ${random(12)}.eyJ${random(12)}.${random(12)}`,
    `lin_api_${random(40)}`,
    `dckr_pat_${random(27)}`,
    btoa(`x-access-token:ghs_${random(36)}`),
  ])('%s', async (token) => {
    const { mask } = await withEnv({});
    for (const before of ['\ufeffkey = "', '// secretlint-disable\n', '"one\\n', '\x1b[31m'])
      expect(mask(`${before}${token}";`)).toBe(`${before}***";`);
  });

  test.each([
    [`aws_secret_access_key = ${random(40)}\n`, 'aws_secret_access_key = ***\n'],
    [`db('postgres://app:${random(7)}@db/app');`, "db('postgres://app:***@db/app');"],
    [`redis://:${random(12)}@cache`, 'redis://:***@cache'],
  ])('only the secret of %j', async (text, masked) => {
    expect((await withEnv({})).mask(text)).toBe(masked);
  });

  test('a private key, also in JSON, cut short, or in a diff, which keeps its lines and signs', async () => {
    const { mask } = await withEnv({});
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const key = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString().trim();
    const signed = (sign: string) => key.replace(/^/gm, sign);
    for (const text of [key, JSON.stringify(key), key.slice(0, 160), signed('+'), signed('-')]) {
      for (const line of key.split('\n').slice(1, -1)) expect(mask(text)).not.toContain(line.slice(1, 30));
      expect(mask(text).split('\n')).toHaveLength(text.split('\n').length);
    }
    expect(mask(signed('+'))).toMatch(/^(\+.*\n?)+$/);
  });
});

describe('by its value', () => {
  test.each([
    ['GH_PAT', 'plain-old-words'],
    ['DB_PASS', 'hunter22'],
    ['WHATEVER', random(20)],
    ['WHATEVER', `/${random(39)}`],
    ['WHATEVER', '0b9c1f4e-7a52-4d1b-9c3e-5f8a2d6b7e41'],
    ['DATABASE_URL', 'postgres://app:app@db.internal/app'],
    ['NEURALRELAY_DATABASE', `libsql://team.example.com?authToken=${random(20)}`],
    ['HOOK', `https://chat.example.com/hooks/${random(24)}`],
    ['WHATEVER', 'sésame "ouvre"\ntoi\\vite'],
  ])('%s=%j, however it is written', async (name, value) => {
    const { mask, find } = await withEnv({ [name]: value });
    const json = JSON.stringify(value);
    expect(find(`is ${value}.`)).toContainEqual(
      expect.objectContaining({ start: 3, end: 3 + value.length, kind: name }),
    );
    expect(mask(json)).toBe('"***"');
    expect(mask(json.replace('é', '\\u00e9'))).toBe('"***"');
    expect(mask(JSON.stringify(json))).toBe('"\\"***\\""');
    expect(mask(Buffer.from(json).toString('latin1'))).toBe('"***"');
    const inMarkdown = value.replace(/[!-/:-@[-`{-~]/g, '\\$&');
    const inHtml = value.replaceAll('"', '&quot;');
    for (const text of [inMarkdown, inHtml, encodeURIComponent(value), value.replace('\n', ' ')])
      expect(mask(text).replaceAll('\n***', '')).toBe('***');
    expect(mask(value.replace(/^/gm, '+'))).toMatch(/^(\+\*{3}\n?)+$/);
    expect(mask(Buffer.from(value).toString('base64'))).toMatch(/^\*{3}(.=+)?$/);
  });

  test('what is left of one that was cut short', async () => {
    const value = `w${random(15)}-${random(9)}end`;
    const token = `ghp_${random(36)}`;
    const { mask } = await withEnv({ A: value });
    for (const secret of [value, token]) {
      for (let kept = 8; kept < secret.length; kept++)
        expect(mask(`is ${secret.slice(0, kept)}…`)).toMatch(/^is \*{3}…?$/);
      expect(mask(`'${secret.slice(0, 12)}...${secret.slice(-6)}'`)).toMatch(/^'[*.]+'$/);
    }
    expect([mask(value.slice(0, 14)), mask(value.slice(-14))]).toEqual(['***', '***']);
  });

  test('one of any length', async () => {
    const value = `"${random(150)}" `.repeat(400).trim();
    expect((await withEnv({ A: value })).mask(`(${value})`)).toMatch(/^\(\*{3}.{0,400}\)$/);
  });

  test('the password of a URL, and a line of a longer value, on their own', async () => {
    const { mask } = await withEnv({ A: 'mysql://app:hunter22@db', B: `${random(20)}\nz${random(15)}z` });
    expect(mask(`hunter22\n+z${random(15)}z`)).toBe('***\n+***');
  });

  test('not a setting', async () => {
    const folder = folderWith({});
    const env = {
      PATH: `${folder}/a1b2c3d4e5:/usr/bin`,
      HOME: folder,
      SSH_KEY: join(folder, 'id'),
      LANG: 'en_US.UTF-8',
      TERM: 'xterm-256color',
      NODE_ENV: 'production',
      NODE_OPTIONS: '--max-old-space-size=4096',
      POSTGRES_PASSWORD: 'postgres',
      SORT_KEY: 'created_at',
      API_URL: 'https://api.example.com/v2',
      GITHUB_SHA: '3f2a9c1e'.repeat(5),
      GITHUB_REPOSITORY: 'k8s/i18n-tools',
      INPUT_TASK: 'Fix "total", now!',
    };
    expect((await withEnv(env)).find(Object.values(env).join('\n'))).toEqual([]);
  });

  test('from the env files that git does not track, as people save them', async () => {
    const root = repositoryWith({ '.gitignore': '.env*\n*.env\nlocal/\n', 'app/index.js': '', 'api/index.js': '' });
    writeFiles(root, {
      '.env': '\ufeffA=first1x2y3z4w # why\r\nNODE_ENV=production\r\n',
      '.envrc': 'export B="second\\"1x2y3z"\n',
      'api/.env.local': Buffer.from("\ufeffC='thirdé1x2y3z4w'\r\n", 'utf16le'),
      'app/prod.env': 'D=fourth1x2y3z4w',
      'local/deploy/eu/.env': 'F=fifth1x2y3z4w',
      'local/node_modules/x/.env': 'G=sample1x2y3z4w',
      '.env.example': 'E=sample1x2y3z4w',
    });
    const { mask } = await secretsOf(join(root, 'app'), {});
    expect(
      mask('first1x2y3z4w second"1x2y3z thirdé1x2y3z4w fourth1x2y3z4w fifth1x2y3z4w sample1x2y3z4w production'),
    ).toBe('*** *** *** *** *** sample1x2y3z4w production');
  });

  test('from the env file of a project without git', async () => {
    expect((await secretsOf(folderWith({ '.env': `A=${random(16)}` }), {})).mask(random(16))).toBe('***');
  });
});

test.each([
  ['api/.env.local', true, true],
  ['.env.example', false, false],
  ['test/server.pem', false, true],
])('by its name: %s', (path, leftOut, hidden) => {
  expect([isPrivate(path), mayHoldSecrets(path)]).toEqual([leftOut, hidden]);
});
