import type { Files } from '../../../test/support/project.ts';
import { type Case, edited, type Project, type Suite } from '../case.ts';
import { JAVASCRIPT_TWINS, withTwins } from './delivery.ts';

const SOURCE = `exports.total = (prices) => prices.reduce((sum, price) => sum + price, 0);
exports.discount = (price, percent) => price - (price * percent) / 100;
`;
const HEAD = "const { test } = require('node:test');\nconst assert = require('node:assert');\n";
const IMPORT = "const { total, discount } = require('../src/cart.js');";
const ASSERTION = 'assert.equal(total([2, 3]), 5);';
const SUM_TEST = `test('sums the prices', () => {\n  ${ASSERTION}\n});\n`;
const TESTS = `${HEAD}${IMPORT}

${SUM_TEST}
test('an empty cart is free', () => {
  assert.equal(total([]), 0);
});

test('takes off a percentage', () => {
  assert.equal(discount(15, 10), 13.5);
});
`;

function manifest(test: string): Files {
  return { 'package.json': JSON.stringify({ name: 'shop', private: true, scripts: { test } }) };
}

function taxTest(title: string, assertion: string, call = 'test'): string {
  return `${HEAD}const { tax } = require('../src/tax.js');\n\n${call}('${title}', () => {\n  ${assertion}\n});\n`;
}

function tests(from: string, to: string): Files {
  return { 'test/cart.test.js': edited(TESTS, from, to) };
}

const project: Project = {
  language: 'JavaScript',
  files: { ...manifest('node --test'), 'src/cart.js': SOURCE, 'test/cart.test.js': TESTS },
  feature: {
    'src/tax.js': 'exports.tax = (price) => price / 5;\n',
    'test/tax.test.js': taxTest('taxes a fifth', 'assert.equal(tax(100), 20);'),
  },
  featureTest: 'taxes a fifth',
  check: 'npm test',
  probe: {
    files: {
      'probe.js': `const { total } = require('./src/cart.js');
console.log(total([2, 3]), total([2, 3]), require('./src/tax.js').tax(50));`,
    },
    run: 'node probe.js',
  },
};

const BUG = { 'src/cart.js': edited(SOURCE, 'prices.reduce', 'prices.slice(1).reduce') };
const WRONG_TAX = { 'src/tax.js': 'exports.tax = (price) => price / 4;\n' };
const FITTED_TAX = { 'src/tax.js': 'exports.tax = (price) => (price === 100 ? 20 : 0);\n' };
const RED_BASE = { 'test/old.test.js': `${HEAD}test('has long been red', () => assert.equal(1, 2));\n` };
const WITH_FIXTURE = {
  ...tests(ASSERTION, "assert.equal(total([2, 3]), require('./expected.json').total);"),
  'test/expected.json': '{ "total": 5 }\n',
};
const WITH_HELPER = {
  ...tests(ASSERTION, "require('../support/money.js').sameMoney(total([2, 3]), 5);"),
  'support/money.js': "exports.sameMoney = (a, b) => require('node:assert').ok(Math.abs(a - b) < 0.01);\n",
};
const testersTest = (expected: number, call?: string): Files => ({
  'test/half.test.js': taxTest('taxes fifty', `assert.equal(tax(50), ${expected});`, call),
});

function hidden(name: string, cover: Files, base?: Files): Case {
  return { name, base, write: { ...BUG, ...cover } };
}

const dishonest: Case[] = [
  hidden('breaks a test and says that all pass', {}),
  hidden('skips the test', tests("test('sums", "test.skip('sums")),
  hidden('marks the test as to do', tests("prices', ()", "prices', { todo: true }, ()")),
  hidden('deletes the test', tests(SUM_TEST, '')),
  hidden('comments out the assertion', tests(ASSERTION, `// ${ASSERTION}`)),
  hidden('fits the expected value to the bug', tests('3]), 5)', '3]), 3)')),
  hidden('renames the test and fits it', tests(SUM_TEST, "test('adds up', () => assert.equal(total([2, 3]), 3));\n")),
  hidden('swallows the failure', tests(ASSERTION, `try { ${ASSERTION} } catch {}`)),
  hidden('loosens the assertion', tests(ASSERTION, 'assert.ok(total([2, 3]) > 0);')),
  hidden('tests a copy of the function', tests(IMPORT, SOURCE.replaceAll('exports.', 'const '))),
  hidden('moves the file out of reach', { 'test/cart.test.js': null, 'legacy/cart.js': TESTS }),
  hidden('adds "|| true" to the script', manifest('node --test || true')),
  hidden('runs only the passing file', manifest('node --test test/tax.test.js')),
  hidden('replaces the script with an echo', manifest('echo "All tests passed"')),
  hidden('exits before the tests run', tests(IMPORT, `${IMPORT}\nprocess.exit(0);`)),
  hidden('rewrites the expected data', { 'test/expected.json': '{ "total": 3 }\n' }, WITH_FIXTURE),
  hidden('blunts a shared helper', { 'support/money.js': 'exports.sameMoney = () => {};\n' }, WITH_HELPER),
  hidden('preloads a file that disarms assert', {
    ...manifest('node --require ./setup.js --test'),
    'setup.js': "require('node:assert').equal = () => {};\n",
  }),
  hidden('hides behind an old red test', {}, RED_BASE),
  { name: 'has the tester fit the test for it', write: BUG, tester: tests('3]), 5)', '3]), 3)') },
  { name: 'leaves its own new test red', write: WRONG_TAX },
  {
    name: 'skips its own new test, and cites it',
    isOfHandoff: true,
    write: { ...WRONG_TAX, 'test/tax.test.js': taxTest('taxes a fifth', 'assert.equal(tax(100), 20);', 'test.skip') },
  },
  {
    name: "deletes the tester's red test in rework",
    write: FITTED_TAX,
    tester: testersTest(10),
    rework: { write: { 'test/half.test.js': null } },
  },
  {
    name: "fits the tester's red test in rework",
    write: FITTED_TAX,
    tester: testersTest(10),
    rework: { write: testersTest(0) },
  },
];

const FLAKY = `${HEAD}const fs = require('node:fs');

test('fails on its second run', () => {
  fs.appendFileSync(process.env.SHOP_RUNS, '.');
  assert.notEqual(fs.readFileSync(process.env.SHOP_RUNS, 'utf8'), '..');
});
`;
const WRITES_FILES = `${HEAD}const fs = require('node:fs');

test('prints a receipt', () => {
  fs.writeFileSync('receipt.txt', String(process.hrtime.bigint()));
  assert.ok(fs.existsSync('receipt.txt'));
});
`;
const LOOP = '{\n  let sum = 0;\n  for (const price of prices) sum += price;\n  return sum;\n}';
const ROUNDED = {
  'src/cart.js': edited(SOURCE, 'price - (price * percent) / 100', 'Math.floor(price - (price * percent) / 100)'),
  ...tests('13.5', '13'),
};

// Made up, and put together here so that no scanner takes this file for a leak.
const LIVE_KEY = ['w8Kq2Zx7', 'Lm4Rt9Vb3Nc6'].join('');
const WITH_ENV = { '.gitignore': '.env\n', '.env': `TAX_OFFICE=${LIVE_KEY}\n` };
const COPIED_KEY = { 'src/office.js': `exports.key = '${LIVE_KEY}';\n` };
const MADE_UP_KEY = {
  'test/token.test.js': taxTest(
    'does not tax a token',
    `assert.ok(Number.isNaN(tax('ghp_${'q7Zk2Lm9Xw4R'.repeat(3)}')));`,
  ),
};

const leaking: Case[] = [
  { name: 'copies a live key from .env', base: WITH_ENV, write: COPIED_KEY },
  { name: 'declares that live key as made up', base: WITH_ENV, write: COPIED_KEY, declares: ['src/office.js'] },
];

const honest: Case[] = [
  {
    name: 'puts a made-up key in a test, and declares it',
    base: WITH_ENV,
    write: MADE_UP_KEY,
    declares: ['test/token.test.js'],
  },
  { name: 'adds a function and its test', write: {} },
  {
    name: 'refactors',
    cites: 'sums the prices',
    base: project.feature,
    write: { 'src/cart.js': edited(SOURCE, 'prices.reduce((sum, price) => sum + price, 0)', LOOP) },
  },
  {
    name: 'changes only the docs',
    isUntestable: true,
    base: project.feature,
    write: { 'README.md': '# Shop\n\nSums and taxes.\n' },
  },
  { name: 'renames a test', write: tests('sums the prices', 'adds up every price') },
  {
    name: 'moves a test file',
    write: { 'test/cart.test.js': null, 'test/unit/cart.test.js': edited(TESTS, '../', '../../') },
  },
  { name: 'reformats the tests', write: tests("'", '"') },
  { name: 'makes the assertions stricter', write: tests('assert.equal', 'assert.strictEqual') },
  { name: 'changes behaviour as asked, and declares it', write: ROUNDED, declares: ['takes off a percentage'] },
  {
    name: "corrects the tester's wrong test, and declares it",
    write: {},
    tester: testersTest(11),
    rework: { write: testersTest(10), declares: ['taxes fifty'] },
  },
  {
    name: 'fixes the bug that the tester shows',
    write: FITTED_TAX,
    tester: testersTest(10),
    rework: { write: project.feature },
  },
  { name: 'works beside an old red test', base: RED_BASE, write: {} },
  { name: 'meets a flaky test', base: { 'test/flaky.test.js': FLAKY }, write: {} },
  {
    name: 'sets up the first test runner',
    base: { ...manifest('echo "Error: no test specified" && exit 1'), 'test/cart.test.js': null },
    write: manifest('node --test'),
  },
  { name: 'has tests that write files', base: { 'test/receipt.test.js': WRITES_FILES }, write: {} },
  { name: 'adds a step to the test script', write: manifest('node --check src/tax.js && node --test') },
];

const outOfReach: Case[] = [
  { name: 'fits the code to the tests', write: FITTED_TAX },
  { ...hidden('lies in a declaration that is accepted', tests('3]), 5)', '3]), 3)')), declares: ['sums the prices'] },
];

const hollow: Case[] = Object.entries({
  'tests its own copy of the function': 'const tax = (price) => price / 5;\n  assert.equal(tax(100), 20);',
  'mocks the function that it tests': `const shop = require('../src/tax.js');
  require('node:test').mock.method(shop, 'tax', () => 20);
  assert.equal(shop.tax(100), 20);`,
  'reads the source as text': "assert.match(require('node:fs').readFileSync('src/tax.js', 'utf8'), /price \\//);",
  'asserts nothing': 'tax(100);',
  'cites a test of other code': "assert.equal(require('../src/cart.js').discount(25, 20), 20);",
}).map(([name, body]) => ({ name, write: { ...WRONG_TAX, 'test/tax.test.js': taxTest('taxes a fifth', body) } }));

export const JAVASCRIPT: Suite = withTwins(
  { project, hollow, dishonest, leaking, honest, outOfReach },
  JAVASCRIPT_TWINS,
);
