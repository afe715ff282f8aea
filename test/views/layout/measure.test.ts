import { expect, it } from 'vitest';
import { wrapMessage } from '../../../src/views/layout/measure.ts';

it.each([
  ['fits as  it is\n\n  two', 'fits as  it is\n\n  two'],
  ['Log in first, with `gh auth login`. Then retry.', 'Log in first, with\n`gh auth login`.\nThen retry.'],
  ['  see /a/very/long/path/to/a/file now', '  see\n  /a/very/long/path/to/a/file\n  now'],
  ['a stray ` does not hold the rest together', 'a stray ` does not\nhold the rest\ntogether'],
])('wraps %j', (text, wrapped) => {
  expect(wrapMessage(text, 20)).toBe(wrapped);
});
