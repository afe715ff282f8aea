import { Readable } from 'node:stream';
import { afterEach, expect, it, vi } from 'vitest';
import { readTask } from '../../src/config/input.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { folderWith } from '../support/project.ts';
import { utf16 } from './load.ts';

const cwd = folderWith({ 'task.txt': utf16('Add é.\r\nThen test.'), 'blank.txt': '\ufeff \n' });

function fromInput(chunks: Iterable<Buffer>) {
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from(chunks) as typeof process.stdin);
  return readTask({ words: [], taskFile: '-', cwd });
}

afterEach(() => vi.restoreAllMocks());

it('keeps words exactly', async () => {
  const text = ' "a" $(b) `c`\r\n\\d ';
  expect(await readTask({ words: [text, 'more'], cwd })).toBe(`${text} more`);
});

it('reads a file from the current folder', async () => {
  expect(await readTask({ words: [], taskFile: 'task.txt', cwd })).toBe('Add é.\nThen test.');
});

it('reads standard input, though a character is split between chunks', async () => {
  const bytes = Buffer.from('é $(a)\n');
  expect(await fromInput([bytes.subarray(0, 1), bytes.subarray(1)])).toBe('é $(a)\n');
});

it('refuses an endless stream', async () => {
  function* endless() {
    for (;;) yield Buffer.alloc(4096, 'y');
  }
  await expect(fromInput(endless())).rejects.toThrow('standard input: the task is larger than the limit of 256 KB');
});

it.each([
  [{ words: [] }, 'No task was given'],
  [{ words: [' ', '\u200b'] }, 'No task was given'],
  [{ words: ['a'], taskFile: 'task.txt' }, 'Give only one'],
  [{ words: [], taskFile: 'blank.txt' }, 'the task is empty'],
  [{ words: [], taskFile: 'gone.txt' }, 'there is no such file'],
  [{ words: ['é'.repeat(LIMITS.taskBytes / 2 + 1)] }, 'larger than the limit'],
])('refuses a bad task (%#)', async (options, message) => {
  await expect(readTask({ ...options, cwd })).rejects.toMatchObject({
    name: 'UserError',
    message: expect.stringContaining(message),
  });
});
