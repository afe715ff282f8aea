import { expect, it } from 'vitest';
import { gainsPatch } from '../../../src/evidence/sources/edits.ts';

it.each([
  'shop.cart.total = sum',
  'sys.modules["shop.cart"] = MagicMock()',
  'setattr(cart, "total", sum)',
  'mock.patch("shop.cart.total", sum).start()',
  "require('../cart.js').total = () => 5;",
  "sinon.stub(cart, 'total').returns(5);",
  'func init() {',
])('sees a patch that is new: %s', (line) => {
  expect(gainsPatch('', `${line}\n`)).toBe(true);
  expect(gainsPatch(line, `more\n${line}`)).toBe(false);
});

it.each(['PRICES = [2, 3]', '    cart.total = sum', 'exports.helper = () => 1;', 'cart.total == 5'])(
  'sees none in: %s',
  (line) => expect(gainsPatch('', line)).toBe(false),
);
