import { expect, test } from 'vitest';
import { parseStat } from '../../../src/processes/platforms/linux.ts';

function stat(changes: Record<number, string | number> = {}) {
  const running = { 1: 40, 2: '(sh)', 3: 'S', 4: 30, 6: 20, 20: 1, 22: 777, 23: 4096, 26: 9000, 50: 100, 51: 200 };
  const fields: Record<number, string | number> = { ...running, ...changes };
  return parseStat(`${Array.from({ length: 52 }, (_, index) => fields[index + 1] ?? 0).join(' ')}\n`);
}

test.each(['(sh)', '(npm run (a) b)', '() Z 1 1\n)'])('reads past the name %j', (name) => {
  expect(stat({ 2: name })).toEqual({
    parent: 30,
    session: 20,
    started: 7770,
    zombie: false,
    expectsEnvironment: true,
  });
});

test('a zombie has no thread left at work', () => {
  expect([stat({ 3: 'Z' }).zombie, stat({ 3: 'Z', 20: 3 }).zombie]).toEqual([true, false]);
});

test.each([
  ['in the middle of exec', { 26: 0, 50: 0, 51: 0 }, true],
  ['started with none', { 51: 100 }, false],
  ['exiting', { 23: 0, 26: 0, 50: 0, 51: 0 }, false],
])('whether to wait for the environment of a process that is %s', (_, changes, expected) => {
  expect(stat(changes).expectsEnvironment).toBe(expected);
});
