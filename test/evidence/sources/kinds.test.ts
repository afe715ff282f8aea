import { expect, it } from 'vitest';
import { withKinds } from '../../../src/evidence/sources/kinds.ts';
import { kindOf } from '../../../src/project/files.ts';
import { ModuleTree } from '../../../src/project/modules/sources.ts';

type Files = Record<string, string>;

function textsOf(files: Files) {
  return new ModuleTree(
    new Set(Object.keys(files)),
    async (path) => files[path] ?? '',
    async (words) => Object.keys(files).filter((path) => words.some((word) => files[path].includes(word))),
  );
}

/** The kind of each file that `change` writes. */
async function kinds(base: Files, change: Files, more = {}) {
  const version = (text) => (text === undefined ? null : { mode: '100644', blob: text });
  const changes = Object.keys(change).map((path) => ({
    path,
    before: version(base[path]),
    after: version(change[path]),
  }));
  const trees = { before: textsOf(base), after: textsOf({ ...base, ...change }) };
  const known = await withKinds(changes, { ...trees, ranAsTests: new Set(), rules: undefined, ...more });
  return known.map(({ kind }) => kind);
}

it.each([
  ['src/a.js', 'source'],
  ['src/a.test.ts', 'test'],
  ['tests/test_a.py', 'test'],
  ['tests/conftest.py', 'helper'],
  ['tests/data.csv', 'helper'],
  ['src/__snapshots__/a.test.js.snap', 'helper'],
  ['test/fixtures/dist/a.js', 'helper'],
  ['src/__generated__/schema.ts', 'generated'],
  ['api/user.pb.go', 'generated'],
  ['tests/package.json', 'config'],
  ['vitest.config.ts', 'config'],
  ['web/pnpm-lock.yaml', 'lockfile'],
  ['README.md', 'doc'],
])('takes %s for a %s by its path', (path, kind) => {
  expect(kindOf(path)).toBe(kind);
});

it.each([
  ['package.json', '{"scripts":{"test":"node --require ./boot.js --test"}}', 'helper'],
  ['package.json', '{ "scripts": { "test:unit": "mocha -r ./boot" } }', 'helper'],
  ['.mocharc.yml', 'require: boot.js', 'helper'],
  ['jest.config.js', "module.exports = { setupFiles: ['<rootDir>/boot.js'] };", 'helper'],
  ['package.json', '{\n"test": "mocha",\n"start": "node --require ./boot.js ."\n}', 'source'],
])('knows whether %s preloads a new file into the tests: %s', async (config, text, kind) => {
  expect(await kinds({ [config]: '' }, { [config]: text, 'boot.js': 'run();' })).toEqual(['config', kind]);
});

it("knows a helper outside the tests' folders by its name and its assertions", async () => {
  const asserts = "require('node:assert').ok(a);";
  const base = {
    'support/money.js': asserts,
    'support/format.js': 'f();',
    'src/helpers/money.js': asserts,
    'money.js': asserts,
  };
  expect(await kinds(base, base)).toEqual(['helper', 'source', 'source', 'source']);
});

it('goes by what a file holds, and by what the runner ran', async () => {
  const test = "it('a', () => {});";
  const change = {
    'src/spec/parser.js': 'parse();',
    'src/spec/b.js': test,
    'checks/a.js': test,
    'test/util.js': 'f();',
  };
  expect(await kinds({}, change, { ranAsTests: new Set(['checks/a.js']) })).toEqual([
    'source',
    'test',
    'test',
    'helper',
  ]);
});

const TESTED = { 'test/math.test.js': "require('../src')", 'src/index.js': "export * from './math.js';" };
const TESTED_PYTHON = { 'tests/test_math.py': 'from shop.math import add' };

it.each<[string, string, Files]>([
  ['source', 'src/fixtures/shift.js', { ...TESTED, 'src/math.js': "require('./fixtures/shift')" }],
  ['source', 'src/fixtures/index.ts', { ...TESTED, 'src/math.ts': "import a from '@/fixtures/index.js'" }],
  ['source', 'src/fixtures/rates.json', { ...TESTED, 'src/math.js': "import a from './fixtures/rates.json'" }],
  ['source', 'src/app.config.js', { ...TESTED, 'src/math.js': "import('./app.config.js')" }],
  [
    'source',
    'shop/fixtures/shift.py',
    { ...TESTED_PYTHON, 'shop/math.py': 'from .fixtures import (\n  shift as s,\n)' },
  ],
  ['source', 'shop/fixtures/__init__.py', { ...TESTED_PYTHON, 'shop/math.py': 'import shop.fixtures' }],
  ['source', 'lib/shop/fixtures/a.py', { ...TESTED_PYTHON, 'lib/shop/math.py': 'from shop.fixtures import a' }],
  [
    'source',
    'src/main/shop/fixtures/Rates.java',
    { 'src/test/SumTest.kt': 'import shop.Sum', 'src/main/shop/Sum.java': 'import shop.fixtures.Rates;' },
  ],
  ['helper', 'tests/utils.py', { ...TESTED_PYTHON, 'shop/math.py': 'from . import utils\nimport shop.utils' }],
  ['helper', 'test/shift.js', { ...TESTED, 'src/math.js': "require('./shift.js')" }],
  ['helper', 'src/fixtures/user.js', { ...TESTED, 'src/Card.stories.js': "import './fixtures/user.js'" }],
  ['config', 'vite.config.js', { ...TESTED, 'vitest.config.js': "import './vite.config.js'" }],
])('takes for %s: %s, by what imports it', async (kind, path, others) => {
  expect(await kinds({ ...others, [path]: '1' }, { [path]: '2' })).toEqual([kind]);
});

it('follows the packages of Go', async () => {
  const base = { 'cart/cart.go': 'import (\n\t"shop.dev/shop/internal/fixtures"\n)', 'internal/fixtures/a.go': '' };
  const ranAsTests = new Set(['cart/cart_test.go']);
  expect(await kinds(base, { 'internal/fixtures/a.go': ' ' }, { ranAsTests })).toEqual(['source']);
});

it('lets a new import make source of a new file, and not of a helper that tests had', async () => {
  const base = { ...TESTED, 'test/b.test.js': "require('./fixtures/check.js')", 'test/fixtures/check.js': '' };
  const math = "require('../test/fixtures/check.js'); require('./fixtures/new.js')";
  const change = { 'src/math.js': math, 'test/fixtures/check.js': ' ', 'src/fixtures/new.js': '' };
  expect(await kinds(base, change)).toEqual(['source', 'helper', 'source']);
});

it('lets the config overrule all else, and its last line an earlier one', async () => {
  const rules = [
    { glob: 'src/**', kind: 'helper' },
    { glob: 'src/a.test.js', kind: 'source' },
  ];
  const change = { 'src/math.js': '', 'src/a.test.js': "it('a', () => {});" };
  expect(await kinds(TESTED, change, { rules, ranAsTests: new Set(['src/a.test.js']) })).toEqual(['helper', 'source']);
});
