import { expect, it } from 'vitest';
import { missingCodeOf } from '../../../src/evidence/sources/missing-code.ts';

const version = (text: string | null) => (text === null ? null : { mode: '100644', blob: text });
const CHANGE: [string, string | null, string][] = [
  ['src/double.ts', null, ''],
  ['src/calc.js', 'exports.add = () => {};', 'exports.add = () => list.map(f);\nexports.sub = () => {};'],
  ['src/shop/tax.py', null, 'def rate():\n    pass\n'],
  ['cart.go', 'package cart\n', 'package cart\nfunc Total() {}\n'],
  ['src/lib.rs', '', 'pub fn half() {}'],
];
const namesMissingCode = missingCodeOf(
  CHANGE.map(([path, before, after]) => ({ path, before: version(before), after: version(after) })),
  async (stored) => stored?.blob ?? '',
);

it.each([
  ["Cannot find module '../src/double.js'\nRequire stack:", true],
  ["Cannot find module 'src/double.ts' imported from test/a.test.js", true],
  ['Failed to load url ../src/double (resolved id: ../src/double)', true],
  ['TypeError: (0 , _calc.sub) is not a function', true],
  ["SyntaxError: The requested module '../src/calc.js' does not provide an export named 'sub'", true],
  ["Export named 'sub' not found in module 'src/calc.js'.", true],
  ["ModuleNotFoundError: No module named 'shop.tax'", true],
  ["ImportError: cannot import name 'rate' from 'shop'", true],
  ['./cart_test.go:6:12: undefined: cart.Total', true],
  ['error[E0425]: cannot find function `half` in this scope', true],
  ["Cannot find module '../dist/double.js'", false],
  ["Cannot find module 'double'", false],
  ["ModuleNotFoundError: No module named 'shop._version'", false],
  ['TypeError: calc.add is not a function', false],
  ['TypeError: list.map is not a function', false],
  ["AttributeError: 'NoneType' object has no attribute 'rate'", false],
  ['fatal: not a git repository', false],
])('tells whether %j is for want of the change: %s', async (message, expected) => {
  expect(await namesMissingCode({ file: 'test/a.test.js', message })).toBe(expected);
});
