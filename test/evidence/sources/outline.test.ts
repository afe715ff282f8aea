import { expect, it } from 'vitest';
import { outlineOf } from '../../../src/evidence/sources/outline.ts';

const firstIn = async (file: string, text: string) => (await outlineOf(file, text)).tests[0];

it.each([
  ['a.test.js', `test.serial.failing('t', (t) => { t.deepEqual(f(), [1]); });`, ['failing']],
  ['a.test.ts', `test.todoIf(slow)('t', () => { expect(f()).toBe(1); });`, ['todoIf']],
  ['a.spec.ts', `test.fail('t', { tag: '@x' }, async () => { await expect.poll(() => f()).toBe(1); });`, ['fail']],
  [
    'tests.py',
    'class T(TestCase):\n  @skipUnlessDBFeature("x")\n  def test_t(self): self.assertEqual(f(), 1)\n',
    ['skipUnlessDBFeature'],
  ],
])('finds the marks and the assertion of a test in %s', async (file, text, marks) => {
  expect(await firstIn(file, text)).toMatchObject({ marks, assertions: 1 });
});

it("takes what is handed to AVA's macro as part of the test", async () => {
  const meaning = async (expected: number) =>
    (await firstIn('test.js', `test('t', sums, [1, 2], ${expected});`))?.meaning;
  expect(await meaning(3)).not.toBe(await meaning(4));
});
