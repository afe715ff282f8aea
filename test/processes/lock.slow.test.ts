import { spawnSync } from 'node:child_process';
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isAlive, killProcess, ownIdentity } from '../../src/processes/identity.ts';
import { takeLock } from '../../src/processes/lock.ts';
import { UserError } from '../../src/support/errors.ts';
import { type Files, folderWith, scratchFolder } from '../support/project.ts';
import { lacks } from '../support/tools.ts';
import { bystander, ENGINE_ARGS, eventually, identify, SERVER, startEngine } from './support/processes.ts';

function take(folder: string, run: string) {
  const attempt = takeLock(folder, run);
  if ('heldBy' in attempt) throw new Error(`Held by ${attempt.heldBy.run}`);
  return attempt;
}

const staleLock = (pid = process.pid): Files => ({
  'lock/old.json': JSON.stringify({ run: 'old', process: { pid, started: 'on an earlier boot', host: 'here' } }),
});

test('names its holder until it is released, and then leaves nothing', () => {
  const folder = join(scratchFolder(), 'not', 'there');
  const lock = take(folder, 'first');
  expect(takeLock(folder, 'second')).toEqual({ heldBy: { run: 'first', process: ownIdentity() } });
  lock.release();
  expect(readdirSync(folder)).toEqual([]);
});

test("a second release does not free the next holder's lock", () => {
  const folder = scratchFolder();
  const first = take(folder, 'first');
  first.release();
  take(folder, 'second');
  first.release();
  expect(takeLock(folder, 'third')).toMatchObject({ heldBy: { run: 'second' } });
});

test.each<[string, Files]>([
  ['an empty file', { 'lock/a.json': '' }],
  ['a torn file', { 'lock/a.json': '{"run":"old","proc' }],
  ['JSON of another shape', { 'lock/a.json': 'null', 'lock/b.json': '{"run":"old"}' }],
  ['a stray folder', { 'lock/a/b': '' }],
  ['a file in its place', { lock: '' }],
  ['the draft of a process that died', { 'lock-1/1.json': '' }],
])('%s blocks nothing', (_, files) => {
  const folder = folderWith(files);
  take(folder, 'new');
  expect(takeLock(folder, 'next')).toMatchObject({ heldBy: { run: 'new' } });
});

test("a stranger with a dead holder's pid neither blocks nor is harmed", () => {
  const stranger = bystander();
  take(folderWith(staleLock(stranger.pid)), 'new');
  expect(isAlive(stranger)).toBe(true);
});

test('is held by a process that is suspended', async () => {
  const folder = scratchFolder();
  const engine = startEngine();
  engine.order({ lock: folder, run: 'asleep' });
  await engine.nextLine();
  process.kill(engine.identity.pid, 'SIGSTOP');
  expect(takeLock(folder, 'new')).toMatchObject({ heldBy: { run: 'asleep' } });
});

describe('a holder on another machine', () => {
  const holder = { run: 'far', process: { pid: 1, started: 'there', host: 'desktop', space: 'another' } };

  test('holds the lock while it shows life, and loses it after a minute without', () => {
    const folder = folderWith({ 'lock/far.json': JSON.stringify(holder) });
    expect(takeLock(folder, 'new')).toEqual({ heldBy: holder });
    const then = new Date(Date.now() - 61_000);
    utimesSync(join(folder, 'lock/far.json'), then, then);
    take(folder, 'new');
    expect(takeLock(folder, 'next')).toMatchObject({ heldBy: { run: 'new' } });
  });

  test('can see that this one lives', async () => {
    const folder = scratchFolder();
    const lock = take(folder, 'here');
    const file = join(folder, 'lock', readdirSync(join(folder, 'lock'))[0]);
    utimesSync(file, 1, 1);
    await eventually(() => expect(statSync(file).mtimeMs).toBeGreaterThan(1000));
    expect(takeLock(folder, 'next')).toMatchObject({ heldBy: { run: 'here' } });
    lock.release();
  });
});

test('of many processes that race for a free, torn or stale lock, one wins', async () => {
  const engines = Array.from({ length: 5 }, startEngine);
  const starts: Files[] = [...Array(40).fill({}), ...Array(40).fill({ 'lock/a': '' }), ...Array(3).fill(staleLock())];
  for (const files of starts) {
    const folder = folderWith(files);
    for (const [index, engine] of engines.entries()) engine.order({ lock: folder, run: String(index) });
    const answers = await Promise.all(engines.map((engine) => engine.nextLine()));
    const winner = answers.indexOf('taken');
    expect(answers).toEqual(engines.map((_, index) => (index === winner ? 'taken' : `held by ${winner}`)));
  }
});

describe.skipIf(lacks('setsid'))("a killed holder's processes are gone once the lock is taken over", () => {
  async function holderWith(launch: string) {
    const folder = scratchFolder();
    const engine = startEngine();
    engine.order({ lock: folder, run: 'old' });
    await engine.nextLine();
    engine.order({ launch: `trap '' INT; ${launch}`, cwd: folder });
    return { folder, engine, processes: [identify(await engine.nextLine()), identify(await engine.nextLine())] };
  }

  test('while its watchdog, which alone knows them, is still at work', async () => {
    const { folder, engine, processes } = await holderWith(`env -i ${SERVER} & exec env -i ${SERVER}`);
    await engine.kill();
    take(folder, 'new');
    expect(processes.filter(isAlive)).toEqual([]);
  });

  test('when its watchdog was killed too', async () => {
    const { folder, engine, processes } = await holderWith(`(setsid ${SERVER} &); env -i ${SERVER}; true`);
    const watchdog = await engine.watchdog();
    process.kill(engine.identity.pid, 'SIGSTOP');
    killProcess(watchdog);
    await engine.kill();
    expect(processes.filter(isAlive)).toEqual(processes);
    take(folder, 'new');
    expect(processes.filter(isAlive)).toEqual([]);
  });
});

test('a write that fails is explained, and leaves nothing', () => {
  const folder = scratchFolder();
  const { stderr } = spawnSync('sh', ['-c', 'ulimit -f 0; exec "$0" "$@"', process.execPath, ...ENGINE_ARGS], {
    input: JSON.stringify({ lock: folder, run: 'cramped' }),
    env: { ...process.env, TSX_DISABLE_CACHE: '1' },
    encoding: 'utf8',
  });
  expect(stderr).toContain(`UserError: Cannot take the lock in ${folder}: EFBIG`);
  expect(readdirSync(folder)).toEqual([]);
});

test('a file where the folder should be is explained', () => {
  expect(() => takeLock(join(folderWith({ file: '' }), 'file'), 'new')).toThrow(UserError);
});
