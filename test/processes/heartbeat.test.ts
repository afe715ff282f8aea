import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { keepBeating } from '../../src/processes/heartbeat.ts';
import { stopwatch } from '../../src/support/stopwatch.ts';
import { folderWith } from '../support/project.ts';

test.each([
  ['after a long sleep is told that it was given up', 600_000, 1],
  ['that never slept was only tidied away, and goes on', 0, 0],
])('a process whose file is gone %s', (_, sleptMs, calls) => {
  vi.useFakeTimers();
  const file = join(folderWith({ beat: 'text' }), 'beat');
  const onGivenUp = vi.fn();
  keepBeating(file, 'text', onGivenUp);
  vi.advanceTimersByTime(90_000);
  rmSync(file);
  vi.setSystemTime(Date.now() + sleptMs);
  vi.advanceTimersByTime(90_000);
  expect(onGivenUp).toHaveBeenCalledTimes(calls);
});

test("a suspension does not use up a check's time", () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  const elapsedMs = stopwatch();
  const readings = [500, 500, 3_600_000, 500].map((gap) => {
    vi.advanceTimersByTime(gap);
    return elapsedMs();
  });
  expect(readings).toEqual([500, 1000, 3000, 3500]);
});
