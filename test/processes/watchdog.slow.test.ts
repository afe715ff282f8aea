import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isAlive, killProcess } from '../../src/processes/identity.ts';
import { engineMark } from '../../src/processes/marks.ts';
import { platform } from '../../src/processes/platforms/current.ts';
import { programFile } from '../../src/support/package-files.ts';
import { scratchFolder } from '../support/project.ts';
import { lacks } from '../support/tools.ts';
import { bystander, eventually, identify, SERVER, startEngine, untilGone } from './support/processes.ts';

async function engineWith(...servers: string[]) {
  const engine = startEngine();
  engine.order({ launch: `trap '' INT; echo $$; ${servers.join('\n')}\nsleep 600`, cwd: scratchFolder() });
  const processes = [];
  while (processes.length <= servers.length) processes.push(identify(await engine.nextLine()));
  return { engine, processes };
}

describe.skipIf(lacks('setsid', 'nohup'))('when the engine is killed', () => {
  test.each([
    ['alone', 1],
    ['with its process group', -1],
  ])('%s, all that it started goes, and nothing else', async (_, sign) => {
    const { engine, processes } = await engineWith(
      `nohup ${SERVER} &`,
      `(setsid ${SERVER} &)`,
      `(env -i ${SERVER} &)`,
      `setsid env -i ${SERVER} &`,
    );
    const others = [bystander(), ...(await engineWith()).processes];
    const watchdog = await engine.watchdog();
    process.kill(sign * engine.identity.pid, 'SIGKILL');
    await untilGone(watchdog);
    expect(processes.filter(isAlive)).toEqual([]);
    expect(others.filter(isAlive)).toEqual(others);
  });

  test('before its watchdog has loaded, the first launch still goes', async () => {
    const engine = startEngine();
    engine.order({ launch: 'setsid sleep 600 & sleep 600', cwd: scratchFolder(), thenDie: true });
    expect(await engine.exited).toEqual([null, 'SIGKILL']);
    await eventually(async () => {
      const marks = (await platform.list()).flatMap((row) => row.marks);
      expect(marks.filter((mark) => mark.includes(engineMark(engine.identity)))).toEqual([]);
    });
  });

  test('a launch that dropped its own environment goes', async () => {
    const engine = startEngine();
    engine.order({ launch: `exec env -i ${SERVER}`, cwd: scratchFolder() });
    const server = identify(await engine.nextLine());
    const watchdog = await engine.watchdog();
    await engine.kill();
    await untilGone(watchdog);
    expect(isAlive(server)).toBe(false);
  });

  test('the agent is interrupted first, so that it can save', async () => {
    const cwd = scratchFolder();
    const engine = startEngine();
    engine.order({ launch: `trap 'echo saved > conversation; exit' INT; echo $$; sleep 600 & wait`, cwd });
    const agent = identify(await engine.nextLine());
    await engine.kill();
    await untilGone(agent);
    expect(readFileSync(join(cwd, 'conversation'), 'utf8')).toBe('saved\n');
  });

  test('after its watchdog was, a new watchdog does the work', async () => {
    const { engine, processes } = await engineWith(`(setsid ${SERVER} &)`);
    const first = await engine.watchdog();
    killProcess(first);
    await untilGone(first);
    const second = await engine.watchdog();
    await engine.kill();
    await untilGone(second);
    expect(processes.filter(isAlive)).toEqual([]);
  });
});

test('the watchdog neither keeps an engine from exiting nor stays behind', async () => {
  const cwd = scratchFolder();
  const engine = startEngine();
  engine.order({ launch: 'echo > done', cwd });
  const watchdog = await engine.watchdog();
  engine.endInput();
  expect(await engine.exited).toEqual([0, null]);
  await untilGone(watchdog);
  expect(existsSync(join(cwd, 'done'))).toBe(true);
});

test("the watchdog refuses what is not an engine's mark", () => {
  const { status, stderr } = spawnSync(process.execPath, [programFile('watchdog'), 'not-a-mark'], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringContaining('started by NeuralRelay')]);
});
