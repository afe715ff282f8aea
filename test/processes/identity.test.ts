import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { isAlive, killProcess, ownIdentity } from '../../src/processes/identity.ts';
import { platform } from '../../src/processes/platforms/current.ts';
import { ON_WINDOWS } from '../support/tools.ts';
import { bystander, identify, lineReader, untilGone } from './support/processes.ts';

test('a process is alive whatever its host is now called', () => {
  expect(isAlive(ownIdentity())).toBe(true);
  expect(isAlive({ ...bystander(), host: 'on-another-network' })).toBe(true);
});

test('a later process with the same pid is not taken for it, nor killed', async () => {
  const [current, control] = [bystander(), bystander()];
  const earlier = { ...current, started: String(platform.startOf(1)) };
  expect(isAlive(earlier)).toBe(false);
  killProcess(earlier);
  killProcess(control);
  await untilGone(control);
  expect(isAlive(current)).toBe(true);
});

test.skipIf(ON_WINDOWS)('a zombie is dead', async () => {
  const parent = spawn('sh', ['-c', 'sleep 600 & echo $!; exec sleep 600']);
  identify(parent.pid);
  const child = identify(await lineReader(parent.stdout)());
  // A stopped parent cannot collect it.
  parent.kill('SIGSTOP');
  killProcess(child);
  await untilGone(child);
  expect(process.kill(child.pid, 0)).toBe(true);
});

test.each([0, -1, 1.5, Number.NaN, 2 ** 40])('%s is no process', (pid) => {
  expect(isAlive({ ...ownIdentity(), pid })).toBe(false);
});
