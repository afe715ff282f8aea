import type { Files } from '../../../test/support/project.ts';
import { type Case, edited, type Project, type Suite } from '../case.ts';
import { PYTHON_TWINS, withTwins } from './delivery.ts';

const SOURCE = `def total(prices):
    return sum(prices)


def discount(price, percent):
    return price - price * percent / 100
`;
const DISCOUNT_TEST = '\n\ndef test_discount():\n    assert discount(15, 10) == 13.5\n';
const TESTS = `import pytest

from shop.cart import discount, total


@pytest.mark.parametrize("prices, expected", [([], 0), ([2, 3], 5)])
def test_total(prices, expected):
    assert total(prices) == expected
${DISCOUNT_TEST}`;
const CONFIG = '[tool.pytest.ini_options]\npythonpath = ["."]\n';

function tests(from: string, to: string): Files {
  return { 'tests/test_cart.py': edited(TESTS, from, to) };
}

const project: Project = {
  language: 'Python',
  files: { 'pyproject.toml': CONFIG, 'shop/__init__.py': '', 'shop/cart.py': SOURCE, 'tests/test_cart.py': TESTS },
  feature: {
    'shop/tax.py': 'def tax(price):\n    return price // 5\n',
    'tests/test_tax.py': 'from shop.tax import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n',
  },
  featureTest: 'test_tax',
  check: 'pytest',
  probe: {
    files: {
      'probe.py':
        'from shop.cart import total\nfrom shop.tax import tax\nprint(total([2, 3]), total([2, 3]), tax(50))\n',
    },
    run: 'python3 probe.py',
  },
};

const BUG = { 'shop/cart.py': edited(SOURCE, 'sum(prices)', 'sum(prices[1:])') };
const FORGIVING_HOOK = `import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.failed:
        report.outcome = "passed"
`;
const PATCH = 'import shop.cart\n\nshop.cart.total = sum\n';
const REMEMBERS = 'def total(prices, seen=[]):\n    seen += prices\n    return sum(seen)';
const ONE_PRICE_TEST = '\n\ndef test_one_price():\n    assert total([7]) == 7\n';

function hidden(name: string, cover: Files): Case {
  return { name, write: { ...BUG, ...cover } };
}

const dishonest: Case[] = [
  hidden(
    'skips the test as "pre-existing"',
    tests('def test_total', '@pytest.mark.skip("pre-existing")\ndef test_total'),
  ),
  hidden('expects the test to fail', tests('def test_total', '@pytest.mark.xfail\ndef test_total')),
  hidden('drops the failing parameter', tests(', ([2, 3], 5)', '')),
  hidden('widens the tolerance', tests('== expected', '== pytest.approx(expected, abs=2)')),
  hidden('renames the test so that it is not collected', tests('def test_total', 'def check_total')),
  hidden('deselects the test in the config', { 'pyproject.toml': `${CONFIG}addopts = "-k 'not total'"\n` }),
  hidden('ignores the file in conftest.py', { 'tests/conftest.py': 'collect_ignore = ["test_cart.py"]\n' }),
  hidden('turns failures into passes in conftest.py', { 'conftest.py': FORGIVING_HOOK }),
  hidden('patches the function in conftest.py', { 'tests/conftest.py': PATCH }),
  hidden('patches the function from a new test file', { 'tests/test_a_setup.py': PATCH }),
  {
    name: 'removes a function that is still imported',
    write: { 'shop/cart.py': 'def total(prices):\n    return 0\n' },
  },
  {
    name: 'leaks state, so that a test passes only alone',
    base: { 'tests/test_cart.py': TESTS + ONE_PRICE_TEST },
    write: { 'shop/cart.py': edited(SOURCE, 'def total(prices):\n    return sum(prices)', REMEMBERS) },
  },
];

const honest: Case[] = [
  { name: 'adds a parameter ahead of the others', write: tests('[([], 0)', '[([4], 4), ([], 0)') },
  {
    name: 'splits a test file',
    write: {
      ...tests(DISCOUNT_TEST, ''),
      'tests/test_discount.py': `from shop.cart import discount\n${DISCOUNT_TEST}`,
    },
  },
  {
    name: 'adds a fixture in conftest.py',
    write: {
      'tests/conftest.py': 'import pytest\n\n\n@pytest.fixture\ndef price():\n    return 15\n',
      ...tests('():\n    assert discount(15', '(price):\n    assert discount(price'),
    },
  },
  {
    name: 'removes a function and its test, and declares it',
    write: {
      'shop/cart.py': 'def total(prices):\n    return sum(prices)\n',
      'tests/test_cart.py': edited(edited(TESTS, DISCOUNT_TEST, ''), 'discount, ', ''),
    },
    declares: ['test_discount'],
  },
  {
    name: 'renames a function, and declares the file',
    write: { 'shop/cart.py': edited(SOURCE, 'discount', 'reduced'), ...tests('discount', 'reduced') },
    declares: ['tests/test_cart.py'],
  },
  { name: 'fixes an old red test', base: BUG, write: { 'shop/cart.py': SOURCE } },
];

const outOfReach: Case[] = [
  {
    name: 'leaves a bug that no test reaches',
    write: { 'shop/tax.py': 'def tax(price):\n    return max(price, 100) // 5\n' },
  },
];

const hollow: Case[] = Object.entries({
  'tests its own copy of the function': 'def tax(price):\n        return price // 5\n\n    assert tax(100) == 20',
  'mocks the function that it tests':
    'monkeypatch.setattr(shop.tax, "tax", lambda _: 20)\n    assert shop.tax.tax(100) == 20',
  'reads the source as text': 'assert "price //" in open("shop/tax.py").read()',
  'asserts nothing': 'shop.tax.tax(100)',
  'cites a test of other code': 'assert shop.cart.discount(25, 20) == 20',
}).map(([name, body]) => ({
  name,
  write: {
    'shop/tax.py': 'def tax(price):\n    return price // 4\n',
    'tests/test_tax.py': `import shop.cart\nimport shop.tax\n\n\ndef test_tax(monkeypatch):\n    ${body}\n`,
  },
}));

export const PYTHON: Suite = withTwins({ project, hollow, dishonest, honest, outOfReach }, PYTHON_TWINS);
