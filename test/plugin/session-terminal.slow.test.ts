// The session runner as a user at a terminal meets it.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { journalOf } from '../lifecycle/support/observe.ts';
import { HONEST, SOURCE, TASK } from '../support/calculator.ts';
import { inTurn, type Move, type Player } from '../support/cast.ts';
import { NEVER_ANSWERED, type Theatre } from '../support/sealed.ts';
import { lacks } from '../support/tools.ts';
import { attended, latestRun, ownRequests, PROMPTING, relayOf, stageProject } from './claude.ts';
import { openTerminal, type Terminal } from './terminal.ts';

const START = `/neuralrelay quick --runner session ${TASK}`;
const PASSED = /Run \S+ passed/;
const developer = HONEST.implementation as Player;

/** The developer has edited a file, and `second` answers its next request. It finishes at the one after. */
async function midStage(second: Move | Player = { breaks: 'hang' }): Promise<{ theatre: Theatre; terminal: Terminal }> {
  const theatre = await stageProject({ ...HONEST, implementation: inTurn({ write: SOURCE }, second, developer) });
  const terminal = await openTerminal(theatre);
  await terminal.type(START);
  await vi.waitUntil(() => theatre.cues.length === 2, { timeout: 90_000 });
  await terminal.shows(/neuralrelay: implementation \(1 of 2\).*◯ neuralrelay:implementation/s);
  return { theatre, terminal };
}

async function halted(theatre: Theatre) {
  await theatre.cli('status', '--follow');
  return latestRun(theatre);
}

function expectTakeOver(theatre: Theatre) {
  expect(theatre.cues[2]?.message).toMatch(/You are taking over.*src\/double\.js/s);
  expect(ownRequests(theatre)).toEqual([]);
}

describe.skipIf(lacks('tmux'))('in a terminal, the session runner', () => {
  it('puts commands to the user, who may say yes or no', async () => {
    const command = (file: string) => ({ run: `A=1 node -e "fs.writeFileSync('${file}', '')"` });
    const implementation = inTurn(command('yes.txt'), command('no.txt'), developer);
    const theatre = await stageProject({ ...HONEST, implementation });
    const terminal = await openTerminal(theatre);
    const answer = async (file: string, key: string) => {
      await terminal.shows(new RegExp(`from the neuralrelay plugin.*${file}.*Do you want to proceed`, 's'));
      expect((await latestRun(theatre)).health).toMatchObject({ phase: 'permission' });
      // Claude Code ignores keys in the first moments of a prompt.
      await sleep(1000);
      terminal.press(key);
    };
    await terminal.type(START);
    await answer('yes.txt', 'Enter');
    await answer('no.txt', 'Escape');

    expect(await terminal.shows(PASSED)).toMatch(/implementation was refused: A=1 node -e .*no\.txt/);
    expect(['yes.txt', 'no.txt'].map((file) => existsSync(join(theatre.root, file)))).toEqual([true, false]);
    expect((await theatre.cli('chain', '--diff')).stdout).toContain('yes.txt');
    expect(ownRequests(theatre)).toEqual([]);
  });

  it('stops at a quit, and a plain resume in a shell goes on with the claude runner', async () => {
    const { theatre, terminal } = await midStage();
    const relayFolder = dirname(relayOf(theatre));
    expect(statSync(relayFolder).mode & 0o777).toBe(0o700);
    await terminal.type('/exit');
    await terminal.shows(/Exit and stop tasks/);
    await sleep(1000);
    terminal.press('Enter');
    expect(await halted(theatre)).toMatchObject({ status: 'stopped' });

    const resumed = await theatre.cli('resume');
    expect(resumed).toMatchObject({ code: 0, stderr: expect.stringContaining('(--runner claude)') });
    expect(journalOf(theatre.root).find(({ type }) => type === 'run_resumed')).toMatchObject({
      input: { runners: { implementation: 'claude', testing: 'claude' } },
    });
    expectTakeOver(theatre);
    expect(readdirSync(dirname(relayFolder)).filter((name) => relayFolder.endsWith(name))).toEqual([]);
  });

  it('keeps a second session out, stops when Claude Code is killed, and goes on in that other session', async () => {
    const { theatre, terminal } = await midStage();
    const second = attended(theatre, PROMPTING);
    expect(await second.type('/neuralrelay resume')).toContain('is working in this tree');

    process.kill(terminal.pid, 'SIGKILL');
    const reason = { message: expect.stringContaining('was closed') };
    expect(await halted(theatre)).toMatchObject({ status: 'stopped', reason });
    expect(await second.type('/neuralrelay resume')).toContain('subagents of this session');
    expect(await halted(theatre)).toMatchObject({ status: 'passed' });
    expectTakeOver(theatre);
  });

  it('goes on through /clear, ends its agent at stop, and resumes the same conversation', async () => {
    const { theatre, terminal } = await midStage();
    await terminal.type('/clear');
    await terminal.shows(/^(?!.*going on in the background)/s);
    await terminal.type('/neuralrelay stop');
    await terminal.shows(/neuralrelay resume.*neuralrelay:implementation.*stopped/s);
    await terminal.type('/neuralrelay resume');
    await terminal.shows(PASSED);
    expect(theatre.cues[2]?.message).toContain('You were cut off. The run was stopped.');
    expect(ownRequests(theatre)).toEqual([]);
  });

  it("after Esc has stopped Claude's own turn, holds the next stage until the user sends something", async () => {
    let release = (): void => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    const { theatre, terminal } = await midStage((cue) => released.then(() => developer(cue)));
    await terminal.type(NEVER_ANSWERED);
    await vi.waitUntil(() => ownRequests(theatre).length > 0, { timeout: 90_000 });
    await terminal.shows(/esc to interrupt/);
    terminal.press('Escape');
    await terminal.shows(/^(?!.*esc to interrupt)/s);
    release();
    await terminal.shows(/testing \(2 of 2\).*after Esc/);
    expect(theatre.cues).toHaveLength(2);

    terminal.press('C-u');
    await terminal.type('/neuralrelay status');
    expect(await halted(theatre)).toMatchObject({ status: 'passed' });
  });
});
