import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { development } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { folderWith, git, scratchFolder } from '../support/project.ts';
import { launchCli } from '../support/sealed.ts';
import { journalOf, signal } from './support/observe.ts';
import {
  command,
  ENDLESS,
  FINISH,
  HANG,
  launch,
  NO_PROC,
  shown,
  start,
  TESTER,
  theatreOf,
  untilAllGone,
  untilAsked,
  untilRunning,
  WRITE,
} from './support/stage.ts';

const NOTE = 'Keep "$HOME" and `x` as they are';
const HEEDS = {
  ...WRITE,
  submit: { handoff: development(), outcomes: [{ id: 'U1', status: 'pass', note: 'They are untouched.' }] },
};
const DONE = {
  code: 0,
  status: 'passed',
  claims: expect.arrayContaining([expect.objectContaining({ id: 'U1', status: 'pass' })]),
};
const NO_TESTS = { count: 0, passing: 0, files: [], summary: 'None are needed.' };
const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

describe.skipIf(NO_PROC)('tell, with the real client', () => {
  test('cuts into a response that would never end, and goes on in the same conversation', async () => {
    const theatre = await theatreOf({ implementation: inTurn(WRITE, HANG, HEEDS), testing: TESTER });
    const cli = launch(theatre);
    await untilAsked(theatre, 2);
    const told = await theatre.cli('tell', NOTE);

    expect(told.stdout).toContain('implementation gets it');
    expect(await shown(cli.finished)).toMatchObject({ ...DONE, stages: [{ recoveries: [] }, {}] });
    expect(theatre.cues[2]?.message).toContain(`The user adds: ${NOTE}`);
    expect(theatre.cues[3]?.brief).toContain(NOTE);
    const sent = journalOf(theatre.root).filter((event) => event.type === 'message_sent');
    expect(sent[1]).toMatchObject({ message: { kind: 'note' }, conversation: sent[0]?.conversation });
    expect((await theatre.cli('chain')).stdout).toContain(NOTE);
  });

  test('before the first answer, starts again with the whole brief', async () => {
    const theatre = await theatreOf({ implementation: inTurn({ delayMs: 600_000 }, HEEDS) });
    const cli = launch(theatre);
    await untilAsked(theatre, 1);
    await theatre.cli('tell', NOTE);

    expect(await shown(cli.finished)).toMatchObject(DONE);
    expect(theatre.cues[1]).toMatchObject({ brief: expect.stringContaining(NOTE), owed: ['U1'] });
  });

  test('lets a command end first', async () => {
    const [open, ended] = [join(scratchFolder(), 'open'), join(scratchFolder(), 'ended')];
    const run = `until test -e ${open}; do sleep 0.31; done; sleep 1; touch ${ended}; echo all $((6 * 7))`;
    const theatre = await theatreOf({
      implementation: (cue) => (cue.turn === 0 ? { run } : cue.message.includes(NOTE) ? HEEDS : HANG),
    });
    const cli = launch(theatre);
    await untilRunning(theatre, 'sleep 0.31');
    await theatre.cli('tell', NOTE);
    writeFileSync(open, '');

    expect(await shown(cli.finished)).toMatchObject(DONE);
    expect(existsSync(ended)).toBe(true);
    expect(theatre.api.requests.at(-1)?.said.join('\n')).toContain('all 42');
  });

  test('outlasts a kill of the engine, and `git clean`', async () => {
    const theatre = await theatreOf({ implementation: inTurn({ run: ENDLESS }, HEEDS) });
    const cli = launch(theatre);
    await untilRunning(theatre, ENDLESS);
    signal(cli.pid, 'SIGSTOP');
    const { id } = await command(theatre, 'tell', NOTE);
    signal(cli.pid, 'SIGKILL');
    await untilAllGone(theatre);
    git(theatre.root, 'clean', '-fdxq');

    expect(await command(theatre, 'resume', id)).toMatchObject(DONE);
    expect(theatre.cues.at(-1)?.message).toContain(NOTE);
  });

  test('asks which run is meant, where two went on side by side', async () => {
    const theatre = await theatreOf({ implementation: inTurn(HANG, FINISH, HANG) });
    const other = launch(theatre, '--worktree');
    await untilAsked(theatre, 1);
    const { id } = await start(theatre);

    for (const words of [
      ['tell', NOTE],
      ['tell', '--attach', 'package.json'],
    ])
      expect(await theatre.cli(...words)).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(/Give the id.*\n.*passed.*\n.*running/),
      });
    expect(await command(theatre, 'tell', id, NOTE)).toMatchObject({ id, requests: [{ text: NOTE, waiting: true }] });
    await theatre.cli('stop');
    expect(await shown(other.finished)).toMatchObject({ requests: [] });
  });

  test('refuses an empty note, and one from an agent', async () => {
    const theatre = await theatreOf({ implementation: () => FINISH });
    const { id } = await start(theatre);
    const byAgent = launchCli(['tell', NOTE], { cwd: theatre.root, env: { ...theatre.env, NEURALRELAY_STAGE: '1' } });

    expect(await theatre.cli('tell', id, ' ')).toMatchObject({ code: 2, stderr: expect.stringContaining('No note') });
    expect(await byAgent.finished).toMatchObject({ code: 2, stderr: expect.stringContaining('Only the user') });
    expect(await command(theatre, 'status')).toMatchObject({ requests: [] });
  });

  test.each([[[]], [['--worktree']]])(
    'an agent reads an attached log and image, on the model asked for: %j',
    async (flags) => {
      const outside = folderWith({ 'ci.log': 'FAIL at step 7\n', 'shot 1.png': PIXEL });
      const theatre = await theatreOf(
        {
          implementation: inTurn(
            ({ brief }) => ({
              calls: [...brief.matchAll(/^- (\S+) \(was /gm)].map(([, path]) => ({
                tool: 'Read',
                input: { file_path: path },
              })),
            }),
            // A script's own writes go to the user's folder, and a worktree is elsewhere.
            { run: 'cp src/add.js src/double.js' },
            { submit: { handoff: development({ files_changed: [], unit_tests_written: NO_TESTS }) } },
          ),
        },
        { settings: { permissions: 'checks' } },
      );
      const attach = ['--attach', join(outside, 'ci.log'), '--attach', join(outside, 'shot 1.png')];
      const run = await start(theatre, ...attach, '--model', 'haiku', ...flags);

      expect(run).toMatchObject({ code: 0, denials: [], attachments: [{ name: 'ci.log' }, { name: 'shot 1.png' }] });
      expect(theatre.api.requests.at(-1)?.said.join('\n')).toContain('FAIL at step 7');
      expect(theatre.api.requests.map(({ model }) => model.includes('haiku'))).toEqual([true, true, true]);
      const reads = journalOf(theatre.root)
        .filter((event) => event.type === 'tool_ended')
        .slice(0, 2);
      expect(reads).toMatchObject([{ ran: true }, { ran: true }]);
    },
  );
});
