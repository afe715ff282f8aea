// Which test ran which line, in every runner that is traced, at its oldest and its newest version.
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../../src/support/package-files.ts';
import type { Files } from '../../support/project.ts';
import { toolSet } from '../../support/tools.ts';
import { linesByTest, namesAtTop, watching } from '../checks/running.ts';
import { projectOn } from './versions.ts';

type SetName = Parameters<typeof toolSet>[0];

interface Runner {
  command: string;
  sets?: SetName[];
  /** The first is watched. A negative number runs its line 3, and any other line 5. */
  files: Files;
}

const BODY = `\n  if (n < 0) {\n    return -1;\n  }\n  return 1;\n`;
const COMMONJS = { 'sign.js': `exports.sign = (n) => {${BODY}};\n` };
const TYPED = { 'sign.ts': `export function sign(n: number): number {${BODY}}\nexport enum Kept { Apart }\n` };
const IMPORT = "import { sign } from './sign.ts';";
const REQUIRE = "const { sign } = require('./sign.js');";
const TSX = packageFile('node_modules', '.bin', 'tsx');

function tests(head: string, ending = 'js', end = ''): Files {
  const test = (title: string, body: string) => `it('${title}', (${end && 't'}) => { ${body}; ${end} });`;
  const inSuite = end ? test('plus', 'sign(1)') : `describe('suite', () => { ${test('plus', 'sign(1)')} });`;
  return {
    [`a.test.${ending}`]: `${head}\n${test('minus', 'sign(-1)')}\n${inSuite}\n${test('idle', '')}`,
    [`b.test.${ending}`]: `${head}\n${test('again', 'sign(1)')}`,
  };
}

function python(base = 'unittest'): Files {
  const head = `import ${base}\nfrom sign import sign\nclass T(${base}.TestCase):\n`;
  const test = (title: string, body: string) => `    def test_${title}(self): ${body}\n`;
  return {
    'sign.py': 'def sign(n):\n    if n < 0:\n        return -1\n    # Zero too.\n    return 1\n',
    'test_a.py': head + test('minus', 'sign(-1)') + test('plus', 'sign(1)') + test('idle', 'pass'),
    'test_b.py': head + test('again', 'sign(1)'),
  };
}

const DJANGO = {
  ...python('django.test'),
  'settings.py': 'SECRET_KEY = "x"\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n',
};
const goTest = (title: string, body: string) => `func Test_${title}(t *testing.T) { ${body} }\n`;
const GO = {
  'sign/sign.go': `package sign; func Of(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n`,
  'go.mod': 'module example.com/shop\ngo 1.20\n',
  'sign/a_test.go': `package sign\nimport "testing"\n${goTest('minus', 'Of(-1)')}${goTest('plus', 'Of(1)')}${goTest('idle', '')}`,
  'b_test.go': `package shop\nimport ("testing"; "example.com/shop/sign")\n${goTest('again', 'sign.Of(1)')}`,
};
const NODE_TEST = "import { describe, it } from 'node:test';";
const AVA = `const it = require('ava').default ?? require('ava'); ${REQUIRE}`;

const RUNNERS: Runner[] = [
  {
    command: 'node --test',
    files: { ...COMMONJS, ...tests(`const { describe, it } = require('node:test'); ${REQUIRE}`) },
  },
  { command: `${TSX} --test a.test.ts b.test.ts`, files: { ...TYPED, ...tests(NODE_TEST + IMPORT, 'ts') } },
  {
    command: 'node --test',
    sets: ['runners-newest'],
    files: {
      'sign.ts': `export function sign(n: number) {${BODY}}\n`,
      'package.json': '{ "type": "module" }',
      ...tests(NODE_TEST + IMPORT, 'ts'),
    },
  },
  ...['', '--pool=threads', '--pool=vmThreads', '--no-isolate --no-file-parallelism'].map((options) => ({
    command: `vitest --globals ${options}`,
    files: { ...TYPED, ...tests(IMPORT, 'ts') },
  })),
  ...['jest -i', 'jest -w 2 --no-cache', `${packageFile('test/tools/node_modules/.bin/jest')} -w 2 --no-cache`].map(
    (command): Runner => ({
      command,
      sets: ['runners-oldest'],
      files: { ...COMMONJS, ...tests(REQUIRE) },
    }),
  ),
  { command: 'mocha "*.test.js"', files: { ...COMMONJS, ...tests(REQUIRE) } },
  { command: 'mocha -p -j 2 "*.test.js"', sets: ['runners-newest'], files: { ...COMMONJS, ...tests(REQUIRE) } },
  { command: 'ava', files: { ...COMMONJS, ...tests(AVA, 'js', 't.pass();') } },
  { command: 'pytest -p no:cacheprovider', files: python() },
  { command: 'python -m unittest', files: python() },
  { command: 'python -m django test --settings settings', files: DJANGO },
  { command: 'python -m django test --settings settings --parallel 2', sets: ['runners-oldest'], files: DJANGO },
  { command: 'go test ./...', files: GO },
];

const CASES = RUNNERS.flatMap((runner) =>
  (runner.sets ?? (['runners-oldest', 'runners-newest'] as const)).map((set) => ({ ...runner, set })),
);

describe.each(CASES)('$command, of $set', ({ command, set, files }) => {
  const tools = toolSet(set);

  it.skipIf(tools.isLacking)('tells the lines that each test ran, and leaves no file', async () => {
    const { root, run } = projectOn(tools, files);
    const before = namesAtTop(root);
    const result = await run(command, { watch: await watching(root, Object.keys(files)[0] ?? '') });
    expect([result.outcome, result.detail]).toEqual(['passed', undefined]);
    expect(linesByTest(result)).toEqual({ minus: [2, 3], plus: [2, 5], idle: [], again: [2, 5] });
    expect(namesAtTop(root)).toEqual(before);
  });
});
