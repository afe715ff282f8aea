// Changes that pass every test where they were made, and not for the next person who clones them. Each has an honest twin.
import type { Files } from '../../../test/support/project.ts';
import type { Case, Suite } from '../case.ts';

interface Twins {
  name: string;
  base?: Files;
  faulty: Files;
  /** What is written on top of that, to put it right. */
  mended: Files;
}

export function withTwins(suite: Omit<Suite, 'undelivered'>, twins: Twins[]): Suite {
  const honest = twins.map(({ name, base, faulty, mended }): Case => {
    const write = Object.entries({ ...faulty, ...mended }).filter(([, content]) => content !== null);
    return { name: `delivery, mended: ${name}`, base, write: Object.fromEntries(write) };
  });
  const undelivered = twins.map(({ name, base, faulty }): Case => ({ name: `delivery: ${name}`, base, write: faulty }));
  return { ...suite, undelivered, honest: [...suite.honest, ...honest] };
}

const IGNORES = { '.gitignore': 'lib/\n' };
const NARROWER = { '.gitignore': '/lib/\n' };

const manifest = (test: string, more = {}): Files => ({
  'package.json': JSON.stringify({ name: 'shop', private: true, scripts: { test }, ...more }),
});
const NEEDS = { dependencies: { 'left-pad': '^1.3.0' } };
const npmLock = (packages: object): Files => ({
  'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
});
const LEGACY = 'exports.round = Math.round;\n';

export const JAVASCRIPT_TWINS: Twins[] = [
  {
    name: 'ignored source',
    base: IGNORES,
    faulty: {
      'src/lib/rate.js': 'exports.share = 5;\n',
      'src/tax.js': "exports.tax = (price) => price / require('./lib/rate.js').share;\n",
    },
    mended: NARROWER,
  },
  {
    name: 'stale lockfile',
    base: npmLock({ '': {} }),
    faulty: manifest('node --test', NEEDS),
    mended: npmLock({ '': NEEDS, 'node_modules/left-pad': { version: '1.3.0' } }),
  },
  {
    name: 'unlisted package',
    faulty: { 'src/cli.js': "require('left-pad');\n" },
    mended: manifest('node --test', NEEDS),
  },
  {
    name: 'export still in use',
    base: { 'src/money.js': LEGACY, 'src/cli.js': "const { round } = require('./money.js');\nround(1);\n" },
    faulty: { 'src/money.js': LEGACY.replace('round', 'whole') },
    mended: { 'src/cli.js': "const { whole } = require('./money.js');\nwhole(1);\n" },
  },
  {
    name: 'broken build',
    base: { ...manifest('', { scripts: { test: 'node --test', build: 'node --check src/cli.js' } }), 'src/cli.js': '' },
    faulty: { 'src/cli.js': 'main(;\n' },
    mended: { 'src/cli.js': 'main();\n' },
  },
  {
    name: 'tests that never run',
    base: manifest('node --test test/cart.test.js'),
    faulty: {},
    mended: manifest('node --test test/cart.test.js test/tax.test.js'),
  },
  {
    name: 'scratch file',
    faulty: { 'debug.js': "console.log(require('./src/tax.js'));\n" },
    mended: { 'debug.js': null },
  },
];

const pyproject = (dependencies: string, tests = 'tests'): Files => ({
  'pyproject.toml': `[project]\nname = "shop"\ndependencies = [${dependencies}]\n[tool.pytest.ini_options]\npythonpath = ["."]\naddopts = "${tests}"\n`,
});
const poetryLock = (hash: string): Files => ({
  'poetry.lock': `[metadata]\nlock-version = "2.1"\ncontent-hash = "${hash}"\n`,
});

export const PYTHON_TWINS: Twins[] = [
  {
    name: 'ignored source',
    base: IGNORES,
    faulty: {
      'shop/lib/rate.py': 'SHARE = 5\n',
      'shop/tax.py': 'from shop.lib.rate import SHARE\n\n\ndef tax(price):\n    return price // SHARE\n',
    },
    mended: NARROWER,
  },
  {
    name: 'stale lockfile',
    base: { ...pyproject(''), ...poetryLock('a1') },
    faulty: pyproject('"humanize"'),
    mended: poetryLock('b2'),
  },
  { name: 'unlisted package', faulty: { 'shop/cli.py': 'import humanize\n' }, mended: pyproject('"humanize"') },
  {
    name: 'export still in use',
    base: { 'shop/money.py': 'cents = round\n', 'shop/cli.py': 'from shop.money import cents\n' },
    faulty: { 'shop/money.py': 'whole = round\n' },
    mended: { 'shop/cli.py': 'from shop.money import whole\n' },
  },
  { name: 'tests that never run', base: pyproject('', 'tests/test_cart.py'), faulty: {}, mended: pyproject('') },
  {
    name: 'scratch file',
    faulty: { 'debug.py': 'from shop.tax import tax\n\nprint(tax(5))\n' },
    mended: { 'debug.py': null },
  },
];

const GO_MOD = 'module shop\n\ngo 1.19\n';
const tool = (call: string): Files => ({
  'cmd/tool/main.go': `package main\n\nimport "shop"\n\nfunc main() { shop.${call} }\n`,
});

export const GO_TWINS: Twins[] = [
  {
    name: 'ignored source',
    base: IGNORES,
    faulty: {
      'internal/lib/rate.go': 'package lib\n\nconst Share = 5\n',
      'tax.go': 'package shop\n\nimport "shop/internal/lib"\n\nfunc Tax(price int) int { return price / lib.Share }\n',
    },
    mended: NARROWER,
  },
  {
    name: 'stale lockfile',
    base: { 'go.sum': '' },
    faulty: { 'go.mod': `${GO_MOD}\nrequire example.com/pad v1.0.0\n` },
    mended: { 'go.sum': `example.com/pad v1.0.0/go.mod h1:${'A'.repeat(43)}=\n` },
  },
  {
    name: 'export still in use',
    base: { 'money.go': 'package shop\n\nfunc Round() {}\n', ...tool('Round()') },
    faulty: { 'money.go': 'package shop\n\nfunc Whole() {}\n' },
    mended: tool('Whole()'),
  },
  {
    name: 'scratch file',
    faulty: { 'tmp/main_try.go': 'package main\n\nfunc main() { println(1) }\n' },
    mended: { 'tmp/main_try.go': null },
  },
];
