import { expect, test } from 'vitest';
import { Recent } from '../../../src/project/git/recent.ts';

const answer = (text: string) => () => Promise.resolve(text);

test('an answer is reused until newer ones have pushed it out', async () => {
  const recent = new Recent<string>(2);
  await recent.get('a', answer('first'));
  await recent.get('b', answer(''));
  expect(await recent.get('a', answer('second'))).toBe('first');
  await recent.get('c', answer(''));
  expect(await recent.get('a', answer('third'))).toBe('third');
});

test('a failure is not kept, nor an answer that is not worth it', async () => {
  const recent = new Recent<string>(2);
  await expect(recent.get('a', () => Promise.reject(new Error('No room')))).rejects.toThrow('No room');
  expect(await recent.get('a', answer('large'), () => false)).toBe('large');
  expect(await recent.get('a', answer('again'))).toBe('again');
});
