import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../src/processes/identity.ts';
import { platform } from '../../src/processes/platforms/current.ts';
import { type Launch, supervise } from '../../src/processes/supervised.ts';
import { folderWith, scratchFolder } from '../support/project.ts';
import { lacks } from '../support/tools.ts';
import { bystander, ENGINE_ARGS, identify, lineReader, SERVER } from './support/processes.ts';

const run = (line: string, more: Partial<Launch> = {}) =>
  supervise({ ...platform.shell(line), cwd: scratchFolder(), env: process.env, ...more });
const node = (script: string) => run('', { command: process.execPath, args: ['-e', script] });

/** Runs `line`, which prints a pid, in a shell that stays until `leave` is called. */
async function shellThatStarted(line: string) {
  const shell = run(`trap 'exit 0' INT; ${line}\nwhile :; do sleep 0.02; done`);
  const started = identify(await lineReader(shell.stdout)());
  const leave = () => {
    shell.stop(600_000);
    return shell.ended;
  };
  return { started, leave };
}

describe('input and output', () => {
  test('passes on the folder, environment, input, both outputs and the exit code', async () => {
    const cwd = scratchFolder();
    const shell = run('pwd; cat; echo "$WORD" >&2; exit 3', { cwd, env: { WORD: 'é' }, stdin: 'in\n' });
    expect(await Promise.all([text(shell.stdout), text(shell.stderr), shell.ended])).toEqual([
      `${cwd}\nin\n`,
      'é\n',
      { code: 3, signal: null },
    ]);
  });

  test('gives no input when there is none, and survives input that is not read', async () => {
    expect(await text(run('cat').stdout)).toBe('');
    expect(await run('true', { stdin: 'x'.repeat(5e6) }).ended).toEqual({ code: 0, signal: null });
  });

  test('a slow reader has everything by the time it has ended', async () => {
    const writer = node('process.stdout.write("x".repeat(400000))');
    let received = 0;
    const reading = (async () => {
      for await (const chunk of writer.stdout) {
        received += chunk.length;
        await sleep(100);
      }
    })();
    await writer.ended;
    expect(received).toBe(400_000);
    await reading;
  });

  test('output that nobody was reading can still be read afterwards', async () => {
    const shell = run('echo late');
    await shell.ended;
    expect(await text(shell.stdout)).toBe('late\n');
  });

  test('a reader that gives up does not block the process', async () => {
    const writer = node('process.stdout.write("x".repeat(5e6))');
    writer.stdout.once('data', () => writer.stdout.destroy());
    expect(await writer.ended).toEqual({ code: 0, signal: null });
  });

  test.each([
    ['a missing program', { command: 'no-such-program-anywhere' }, /ENOENT/],
    ['a file that is no program', { command: './notes', cwd: folderWith({ notes: '' }) }, /EACCES/],
    ['a missing folder', { cwd: '/no/such/folder' }, /The folder \/no\/such\/folder does not exist/],
    ['a null byte', { args: ['a\0b'] }, /null bytes/],
    ['an overlong argument', { args: ['x'.repeat(5e6)] }, /E2BIG/],
  ])('%s is a start error, with empty output', async (_, launch, message) => {
    const failed = run('true', launch);
    failed.stop(0);
    expect(await text(failed.stdout)).toBe('');
    expect(await failed.ended).toMatchObject({ code: null, startError: { message: expect.stringMatching(message) } });
  });
});

describe.skipIf(lacks('setsid', 'nohup'))('what a process leaves behind', () => {
  test.each([
    ['in the background', `${SERVER} &`],
    ['under nohup', `nohup ${SERVER} &`],
    ['as a daemon', `(setsid ${SERVER} &)`],
    ['orphaned, with no environment', `(env -i ${SERVER} &)`],
    ['in a new session, with no environment', `setsid env -i ${SERVER} &`],
  ])('ends with it when started %s', async (_, line) => {
    const { started, leave } = await shellThatStarted(line);
    expect(await leave()).toEqual({ code: 0, signal: null });
    expect(isAlive(started)).toBe(false);
  });

  test('is found even if it is still starting when the process exits', async () => {
    for (let round = 0; round < 50; round++) {
      const shell = run('setsid nohup nice sleep 30 & echo $!');
      const [pid] = await Promise.all([text(shell.stdout), shell.ended]);
      expect(platform.startOf(Number(pid))).toBeUndefined();
    }
  });

  test('cannot hang it by escaping with the pipe', async () => {
    const cwd = scratchFolder();
    // With no mark, session or parent to show whose it is, it stays until the test lets it go.
    const escapee = `setsid env -i sh -c 'touch away; while [ -e away ]; do sleep 0.1; done'`;
    onTestFinished(() => rmSync(join(cwd, 'away')));
    const shell = run(`(${escapee} &); until [ -e away ]; do :; done; printf last`, { cwd });
    expect(await Promise.all([text(shell.stdout), shell.ended])).toEqual(['last', { code: 0, signal: null }]);
  });

  test("is told apart from another launch's processes and from strangers", async () => {
    const [first, second] = [await shellThatStarted(`${SERVER} &`), await shellThatStarted(`(setsid ${SERVER} &)`)];
    const stranger = bystander();
    await first.leave();
    expect([first.started, second.started, stranger].map(isAlive)).toEqual([false, true, true]);
    await second.leave();
  });

  test('includes what an engine inside it started with an environment of its own', async () => {
    const order = { launch: `(setsid ${SERVER} &); sleep 600`, cwd: scratchFolder() };
    const inner = run('', {
      command: process.execPath,
      args: ENGINE_ARGS,
      cwd: process.cwd(),
      stdin: JSON.stringify(order),
    });
    const server = identify(await lineReader(inner.stdout)());
    inner.stop(0);
    await inner.ended;
    expect(isAlive(server)).toBe(false);
  });
});

describe('stop', () => {
  test('lets the process finish in its own way, and asks only once', async () => {
    const polite = node(`
      process.on('SIGINT', () => { console.log('asked'); setTimeout(() => process.exit(7), 300); });
      console.log('ready');
      setInterval(() => {}, 1000);`);
    const nextLine = lineReader(polite.stdout);
    await nextLine();
    polite.stop(600_000);
    expect(await nextLine()).toBe('asked');
    polite.stop(600_000);
    expect(await nextLine()).toBeUndefined();
    expect(await polite.ended).toEqual({ code: 7, signal: null });
  });

  test('asks in the way that it is given, with no signal', async () => {
    const stdin = new PassThrough();
    const reader = run('read -r _; exit 7', { stdin });
    reader.stop(600_000, () => stdin.end());
    expect(await reader.ended).toEqual({ code: 7, signal: null });
  });

  test('kills a process that will not go, before it can take another step', async () => {
    const cwd = scratchFolder();
    const stubborn = run(`trap '' INT; ${SERVER}; echo > next-step`, { cwd });
    const child = identify(await lineReader(stubborn.stdout)());
    stubborn.stop(50);
    expect(await stubborn.ended).toEqual({ code: null, signal: 'SIGKILL' });
    expect([isAlive(child), existsSync(join(cwd, 'next-step'))]).toEqual([false, false]);
  });

  test.skipIf(lacks('setsid'))('catches up with a process that keeps starting more', async () => {
    const cwd = scratchFolder();
    const loop = 'while :; do setsid sleep 30 & echo $! >> pids; echo more; sleep 0.005; done';
    const busy = run(`trap '' INT; ${loop}`, { cwd });
    await lineReader(busy.stdout)();
    busy.stop(100);
    await busy.ended;
    for (const pid of readFileSync(join(cwd, 'pids'), 'utf8').trim().split('\n')) {
      expect(platform.startOf(Number(pid))).toBeUndefined();
    }
  });
});
