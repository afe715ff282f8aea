import { expect, it } from 'vitest';
import { findRenames, gainsPatch } from '../../../src/evidence/sources/edits.ts';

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

it('pairs a file that moved unchanged before one that is only like it', async () => {
  const version = (blob) => ({ mode: '100644', blob });
  const changes = [
    { path: 'a.js', before: version('1\n2\n3\na'), after: null },
    { path: 'b.js', before: version('1\n2\n3\nb'), after: null },
    { path: 'lib/b.js', before: null, after: version('1\n2\n3\nb') },
    { path: 'lib/z.js', before: null, after: version('1\n2\n3\nz') },
  ];
  const renames = await findRenames(changes, async (stored) => stored?.blob ?? '');
  expect(Object.fromEntries(renames)).toEqual({ 'a.js': 'lib/z.js', 'b.js': 'lib/b.js' });
});
