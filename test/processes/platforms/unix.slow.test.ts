import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { isAlive } from '../../../src/processes/identity.ts';
import { newLaunchMark, withMark } from '../../../src/processes/marks.ts';
import { parsePs, unix } from '../../../src/processes/platforms/unix.ts';
import { Tracker } from '../../../src/processes/tracker.ts';
import { lacks } from '../../support/tools.ts';
import { bystander, identify, lineReader, SERVER } from '../support/processes.ts';

test('reads the lines of ps, less zombies', () => {
  const output = [
    '    1     0     1 Ss   Mon Mar  2 09:05:01 2026     /sbin/launchd',
    '  512   500   510 S+   Thu Mar 12 23:59:59 2026     node a b NEURALRELAY_LAUNCHES=a-1,b-2 HOME=/Users/x y',
    '  513   500   510 S    Thu Mar 12 23:59:59 2026     node OLD_NEURALRELAY_LAUNCHES=a-1',
    '  514   500   510 Z    Thu Mar 12 23:59:59 2026     <defunct>',
    '',
  ].join('\n');
  const started = Date.UTC(2026, 2, 12, 23, 59, 59);
  expect(parsePs(output)).toEqual([
    { pid: 1, parent: 0, leader: 1, started: Date.UTC(2026, 2, 2, 9, 5, 1), marks: [] },
    { pid: 512, parent: 500, leader: 510, started, marks: ['a-1', 'b-2'] },
    { pid: 513, parent: 500, leader: 510, started, marks: [] },
  ]);
});

test.skipIf(lacks('ps', 'setsid'))("ends a family through this system's ps", async () => {
  const stranger = bystander();
  const mark = newLaunchMark(stranger);
  const line = `(setsid ${SERVER} &); (env -i ${SERVER} &); setsid env -i ${SERVER} & wait`;
  const shell = spawn('sh', ['-c', line], { detached: true, env: withMark(process.env, mark) });
  const nextLine = lineReader(shell.stdout);
  const family = [shell.pid, await nextLine(), await nextLine(), await nextLine()].map(identify);
  const start = unix.startOf(stranger.pid);

  await new Tracker(unix, mark).killAll();

  expect(family.filter(isAlive)).toEqual([]);
  expect(unix.startOf(Number(shell.pid))).toBeUndefined();
  expect(start).toMatch(/^\d+000$/);
  expect(unix.startOf(stranger.pid)).toBe(start);
});
