import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventually } from '../processes/support/processes.ts';
import { inTurn } from '../support/cast.ts';
import { scratchFolder, writeFiles } from '../support/project.ts';
import type { Theatre } from '../support/sealed.ts';
import { billedBy, clientOf, type Launched, processesOf, signal } from './support/observe.ts';
import {
  command,
  commandsOf,
  ENDLESS,
  FINISH,
  launch,
  NO_PROC,
  SUBMIT,
  shown,
  start,
  TESTER,
  theatreOf,
  untilAllGone,
  untilRunning,
  WORK,
  WRITE,
} from './support/stage.ts';

const WAYS: [string, (theatre: Theatre, cli: Launched) => unknown][] = [
  ['stop', async (theatre) => expect(await command(theatre, 'stop')).toMatchObject({ code: 0, status: 'stopped' })],
  ['Ctrl-C', (_, cli) => signal(-cli.pid, 'SIGINT')],
];

const MINE = { '.gitignore': 'local.json\n', 'local.json': 'ignored', 'plan.txt': 'untracked' };
const PUT_BACK = { kept: [], ignored_files: { left: [] }, mine: Object.values(MINE) };

/** Ends a run while its agent's command is writing over the user's files, and undoes it. */
async function spoiltAndUndone(stop: (typeof WAYS)[number][1]) {
  const run = `echo spoilt > local.json; ${ENDLESS} & while :; do echo spoilt > local.json; echo spoilt > plan.txt; done`;
  const theatre = await theatreOf({ implementation: () => ({ run }) });
  writeFiles(theatre.root, MINE);
  const cli = launch(theatre);
  await untilRunning(theatre, ENDLESS);
  await stop(theatre, cli);
  await cli.finished;
  await untilAllGone(theatre);

  const undone = await command(theatre, 'undo', '--yes');
  return { ...undone, mine: Object.keys(MINE).map((path) => readFileSync(join(theatre.root, path), 'utf8')) };
}

describe.skipIf(NO_PROC).each(WAYS)('%s', (_, stop) => {
  test("during an agent's command ends that, keeps its edits, and can be resumed", async () => {
    const theatre = await theatreOf({ implementation: inTurn({ ...WRITE, run: ENDLESS }, SUBMIT) });
    const cli = launch(theatre);
    await untilRunning(theatre, ENDLESS);
    await stop(theatre, cli);
    expect(await shown(cli.finished)).toMatchObject({ code: 130, status: 'stopped', files_changed: WORK });
    expect(commandsOf(theatre)).not.toContain(ENDLESS);
    expect(await command(theatre, 'resume')).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
    expect(theatre.cues).toHaveLength(2);
  });

  test('takes what a command writes while it is being ended for its work, so that undo puts it back', async () => {
    expect(await spoiltAndUndone(stop)).toMatchObject(PUT_BACK);
  });

  test('during a check ends that, and keeps the submission', async () => {
    const gate = join(scratchFolder(), 'open');
    const checks = { test: `test ! -e src/double.js || test -e ${gate} || ${ENDLESS}` };
    const theatre = await theatreOf({ implementation: () => FINISH }, { checks });
    const cli = launch(theatre);
    await untilRunning(theatre, ENDLESS);
    await stop(theatre, cli);
    expect(await shown(cli.finished)).toMatchObject({ code: 130, status: 'stopped' });
    expect(commandsOf(theatre)).not.toContain(ENDLESS);
    writeFileSync(gate, '');
    expect(await command(theatre, 'resume')).toMatchObject({
      code: 0,
      findings: expect.not.arrayContaining([expect.objectContaining({ code: 'check_failed' })]),
    });
    expect(theatre.cues).toHaveLength(1);
  });

  test('before the run has a journal asks no agent', async () => {
    const theatre = await theatreOf({ implementation: () => FINISH }, { checks: { test: ENDLESS } });
    const cli = launch(theatre);
    await untilRunning(theatre, ENDLESS);
    await stop(theatre, cli);
    expect(await shown(cli.finished)).toMatchObject({ code: 130, status: 'stopped' });
    expect(theatre.cues).toEqual([]);
    await untilAllGone(theatre);
  });
});

describe.skipIf(NO_PROC)('processes', () => {
  test('what a command writes while it is being ended after a kill is its work too', async () => {
    expect(await spoiltAndUndone((_, cli) => signal(cli.pid, 'SIGKILL'))).toMatchObject(PUT_BACK);
  });

  test('stop ends a run whose engine does not answer', async () => {
    const theatre = await theatreOf({ implementation: () => ({ ...WRITE, run: ENDLESS }) });
    const cli = launch(theatre);
    await untilRunning(theatre, ENDLESS);
    signal(cli.pid, 'SIGSTOP');
    expect(await command(theatre, 'stop')).toMatchObject({
      status: 'stopped',
      usage: billedBy(theatre),
      files_changed: WORK,
    });
    await untilAllGone(theatre);
  });

  test('servers left in the background last as long as their stage', async () => {
    const servers: number[] = [];
    const count = (): number => servers.push(commandsOf(theatre).filter((line) => line.endsWith(ENDLESS)).length);
    const quiet = '>/dev/null 2>&1';
    const run = `nohup ${ENDLESS} ${quiet} & (setsid ${ENDLESS} ${quiet} &)`;
    const theatre = await theatreOf({
      implementation: inTurn({ run }, () => {
        count();
        return FINISH;
      }),
      testing: (cue) => {
        count();
        return TESTER(cue);
      },
    });
    expect((await start(theatre)).code).toBe(0);
    expect(servers).toEqual([2, 0]);
  });
});

describe.skipIf(NO_PROC)('Ctrl-Z', () => {
  const isHeld = (pid?: number) => /\) T /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

  async function suspended(theatre: Theatre, commandLine: string) {
    const cli = launch(theatre);
    await untilRunning(theatre, commandLine);
    const { pid } = processesOf(theatre).find((row) => row.command === commandLine) ?? {};
    signal(-cli.pid, 'SIGTSTP');
    await eventually(() => expect(isHeld(cli.pid)).toBe(true));
    expect(isHeld(pid)).toBe(true);
    return { cli, pid: Number(pid) };
  }

  test('holds the agent and its command, and `fg` lets them go on', async () => {
    const theatre = await theatreOf({ implementation: inTurn({ ...WRITE, run: ENDLESS }, SUBMIT) });
    const { cli, pid } = await suspended(theatre, ENDLESS);
    expect(isHeld(clientOf(theatre))).toBe(true);
    signal(-cli.pid, 'SIGCONT');
    await eventually(() => expect(isHeld(pid)).toBe(false));
    signal(pid, 'SIGTERM');
    expect(await shown(cli.finished)).toMatchObject({ code: 0, status: 'passed', files_changed: WORK });
  });

  test('leaves nothing behind when `stop` ends the run in its sleep', async () => {
    const theatre = await theatreOf({ implementation: inTurn({ ...WRITE, run: ENDLESS }, SUBMIT) });
    await suspended(theatre, ENDLESS);
    expect(await command(theatre, 'stop')).toMatchObject({ status: 'stopped', files_changed: WORK });
    await untilAllGone(theatre);
  });
});
