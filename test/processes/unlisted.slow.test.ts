// As in a sandbox on macOS, where `ps` may not be started.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { canListProcesses, isAlive, killProcess, ownIdentity } from '../../src/processes/identity.ts';
import { takeLock } from '../../src/processes/lock.ts';
import { platform } from '../../src/processes/platforms/current.ts';
import { supervise } from '../../src/processes/supervised.ts';
import { scratchFolder } from '../support/project.ts';
import { eventually, lineReader, SERVER } from './support/processes.ts';

const startOf = platform.startOf.bind(platform);
const refuse = (): never => {
  throw Object.assign(new Error('spawn EPERM'), { code: 'EPERM' });
};
Object.assign(platform, { startOf: refuse, list: async () => refuse() });

test('a lock is taken, and held', () => {
  const folder = scratchFolder();
  expect(canListProcesses()).toBe(false);
  expect([takeLock(folder, 'a'), takeLock(folder, 'b')]).toMatchObject([{}, { heldBy: { run: 'a' } }]);
});

test('another process goes by its pid, and is never killed on that alone', async () => {
  const child = spawn('sleep', ['600']);
  const identity = { ...ownIdentity(), pid: Number(child.pid), started: 'as another saw it' };
  expect(isAlive(identity)).toBe(true);
  killProcess(identity);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
  expect(isAlive(identity)).toBe(false);
});

test.each([
  ['ends', `${SERVER} & sleep 0.2`],
  ['is stopped', `trap '' INT; ${SERVER} & wait`],
])('what a check started is ended with its process group when it %s', async (how, line) => {
  const child = supervise({ ...platform.shell(line), cwd: scratchFolder(), env: process.env });
  const server = Number(await lineReader(child.stdout)());
  expect(server).toBeGreaterThan(0);
  if (how === 'is stopped') child.stop(0);
  await child.ended;
  await eventually(() => expect(startOf(server)).toBeUndefined());
});
