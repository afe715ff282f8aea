import { appendFileSync, existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventually } from '../processes/support/processes.ts';
import { inTurn, type Move } from '../support/cast.ts';
import { git, scratchFolder, writeFiles } from '../support/project.ts';
import type { Theatre } from '../support/sealed.ts';
import { RATE_LIMITED } from './support/api-faults.ts';
import {
  billedBy,
  journalFile,
  journalOf,
  type Launched,
  launchInGroup,
  processesOf,
  signal,
} from './support/observe.ts';
import {
  command,
  ENDLESS,
  FINISH,
  HANG,
  launch,
  NO_PROC,
  SUBMIT,
  shown,
  stagesAsked,
  start,
  TESTER,
  theatreOf,
  untilAllGone,
  untilAsked,
  untilRunning,
  WORK,
  WRITE,
} from './support/stage.ts';

async function kill(theatre: Theatre, cli: Launched): Promise<void> {
  signal(cli.pid, 'SIGKILL');
  await cli.finished;
  await untilAllGone(theatre);
}

/** Holds the engine still once the client has run a tool, so that it hears nothing of what follows. */
async function deafAfter(tool: string, ...moves: Move[]): Promise<{ theatre: Theatre; cli: Launched }> {
  const theatre = await theatreOf({ implementation: inTurn(...moves) });
  const cli = launch(theatre);
  const log = join(scratchFolder(), 'stopped');
  const command = `test -e ${log} || { kill -STOP ${cli.pid}; touch ${log}; }`;
  const hooks = { PostToolUse: [{ matcher: tool, hooks: [{ type: 'command', command }] }] };
  writeFiles(theatre.env.CLAUDE_CONFIG_DIR ?? '', { 'settings.json': JSON.stringify({ hooks }) });
  await eventually(() => expect(existsSync(log)).toBe(true));
  return { theatre, cli };
}

describe.skipIf(NO_PROC)('when the engine is killed', () => {
  test('during a command, all goes with it, and a resume asks no finished stage', async () => {
    const tester = inTurn({ run: `nohup sleep 601 >/dev/null 2>&1 & ${ENDLESS}` }, TESTER);
    const theatre = await theatreOf({ implementation: () => FINISH, testing: tester });
    const cli = launch(theatre);
    await untilRunning(theatre, ENDLESS);
    await kill(theatre, cli);
    expect(await command(theatre, 'status')).toMatchObject({ code: 0, status: 'interrupted' });

    appendFileSync(journalFile(theatre.root) ?? '', '{"type":"tool_en');
    expect(await command(theatre, 'resume')).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
    expect(stagesAsked(theatre)).toEqual(['implementation', 'testing', 'testing']);
    expect(journalOf(theatre.root).at(-1)).toMatchObject({ type: 'run_halted', status: 'passed' });
  });

  test('during the checks of a submission, a resume asks nothing', async () => {
    const gate = join(scratchFolder(), 'open');
    const checks = { test: `test ! -e src/double.js || test -e ${gate} || ${ENDLESS}` };
    const theatre = await theatreOf({ implementation: () => FINISH }, { checks });
    const cli = launch(theatre);
    await untilRunning(theatre, ENDLESS);
    await kill(theatre, cli);
    writeFileSync(gate, '');
    expect(await command(theatre, 'resume')).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
    expect(theatre.cues).toHaveLength(1);
  });

  test('before it has heard of a submission, that is not paid for again', async () => {
    const { theatre, cli } = await deafAfter('StructuredOutput', FINISH);
    await kill(theatre, cli);
    expect(journalOf(theatre.root).map((event) => event.type)).not.toContain('submission_seen');
    const run = await command(theatre, 'resume');
    expect(run).toMatchObject({ code: 0, usage: billedBy(theatre), cost_estimated: false, files_changed: WORK });
    expect(theatre.cues).toHaveLength(1);
  });

  test("before it has heard of some edits, those are still the agent's", async () => {
    const late = 'sleep 2.5; echo doubles > double.md';
    const { theatre, cli } = await deafAfter('Bash', { ...WRITE, run: late }, HANG, SUBMIT);
    await untilAsked(theatre, 2);
    await kill(theatre, cli);
    const files_changed = [{ path: 'double.md' }, ...WORK];
    expect(await command(theatre, 'stop')).toMatchObject({ status: 'stopped', files_changed });
    writeFiles(theatre.root, { 'mine.txt': 'Mine.\n' });
    expect(await command(theatre, 'resume')).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed });
  });

  test('while a call waits for it, that call is never made', async () => {
    const { theatre, cli } = await deafAfter('Bash', { run: 'true' }, WRITE, HANG);
    await untilAsked(theatre, 2);
    await kill(theatre, cli);
    expect(git(theatre.root, 'status', '--porcelain', 'src', 'test')).toBe('');
  });

  test('with every other Node process, its watchdog among them, the agent still goes', async () => {
    const theatre = await theatreOf({ implementation: inTurn({ ...WRITE, run: ENDLESS }, SUBMIT) });
    const cli = launch(theatre);
    await untilRunning(theatre, ENDLESS);
    const nodes = processesOf(theatre).filter((found) => found.command.startsWith(`${process.execPath} `));
    expect(nodes).toHaveLength(2);
    for (const name of ['SIGSTOP', 'SIGKILL'] as const) for (const { pid } of nodes) signal(pid, name);
    await cli.finished;
    await untilAllGone(theatre);
    expect(await command(theatre, 'resume')).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
  });

  test('in the first line of its journal, the run never began, and blocks nothing', async () => {
    const gate = join(scratchFolder(), 'open');
    const theatre = await theatreOf(
      { implementation: () => FINISH },
      { checks: { test: `test -e ${gate} || ${ENDLESS}` } },
    );
    const cli = launch(theatre);
    await untilRunning(theatre, ENDLESS);
    await kill(theatre, cli);
    const chains = join(theatre.root, '.neuralrelay', 'handoffs');
    writeFileSync(join(chains, ...readdirSync(chains), 'journal.jsonl'), '{"type":"run_started","format":1,"vers');
    expect(await command(theatre, 'resume')).toMatchObject({ code: 2, stderr: expect.stringContaining('never began') });
    writeFileSync(gate, '');
    expect((await start(theatre)).code).toBe(0);
  });
});

describe.skipIf(NO_PROC)('when the journal can grow no more', () => {
  test('the agent is ended, the run says why, and with room it goes on and has lost nothing', async () => {
    const calls = Array.from({ length: 40 }, () => ({ tool: 'Bash', input: { command: ENDLESS } }));
    const developer = inTurn(RATE_LIMITED, WRITE, { calls }, SUBMIT);
    const theatre = await theatreOf({ implementation: developer });
    await start(theatre);
    // The limit is for the engine alone.
    const client = join(scratchFolder(), 'claude');
    const script = `#!/bin/sh\nulimit -S -f unlimited\nexec '${theatre.env.NEURALRELAY_CLAUDE}' "$@"\n`;
    writeFileSync(client, script, { mode: 0o755 });
    theatre.env.NEURALRELAY_CLAUDE = client;
    const blocks = Math.ceil(statSync(journalFile(theatre.root) ?? '').size / 512) + 10;
    const failed = await shown(launchInGroup(theatre, ['resume', '--json'], `ulimit -S -f ${blocks}`).finished);
    expect(failed).toMatchObject({ code: 4, status: 'failed', reason: { code: 'disk_full' } });
    await untilAllGone(theatre);

    expect(await command(theatre, 'resume')).toMatchObject({ code: 0, usage: billedBy(theatre), files_changed: WORK });
  });
});
