// Handing a conversation over, in the real Claude Code.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { TASK } from '../support/calculator.ts';
import { folderWith } from '../support/project.ts';
import { lacks } from '../support/tools.ts';
import { attended, headless, type Launch, latestRun, ownRequests, pluginCopy, withCliOnPath } from './claude.ts';
import { type Conversation, conversation, drafts } from './conversation.ts';
import { openTerminal } from './terminal.ts';

const DRAFT = `${TASK}\n\nDecided:\n- no "class", $(touch pwned), 日本語\n\n\`\`\`js\ndouble(2)\n\`\`\`\nRuled out: --json`;
/** This model is given a hook's context in the user's turn, which is what the scripted API records. */
const MODEL = ['--model', 'claude-sonnet-4-5'];
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

const launch = (mod: boolean, mode = 'default', ...args: string[]): Launch => ({
  plugin: pluginCopy({ mod }),
  // The client refuses bypassPermissions to root unless it is told that this is a sandbox, as a test's scratch home is.
  env: { ...withCliOnPath(), IS_SANDBOX: '1' },
  args: [...MODEL, '--permission-mode', mode, ...args],
});
const goIn = (shown: string): string => /\/neuralrelay go [0-9a-f]{6}/.exec(shown)?.[0] ?? 'no code was shown';

async function expectNoRun(theatre: Conversation): Promise<void> {
  expect(theatre.cues).toEqual([]);
  expect((await theatre.cli('status')).stderr).toContain('no runs yet');
}

describe.each([
  ['with the mod', true],
  ['with hooks alone', false],
])('%s', (_, mod) => {
  it('Claude drafts, the user has it changed, and only the draft whose code they type starts', async () => {
    const theatre = await conversation();
    const session = attended(theatre, launch(mod));
    await session.type('/neuralrelay status');
    expect(await session.type('/neuralrelay quick build what we just agreed')).toContain('this session has none');
    await session.type('Let us have a double function.');
    expect(await session.type('/neuralrelay quick --budget lots do it')).toContain('--budget');
    expect(await session.type('/neuralrelay quick --worktre do it')).toContain('has no flag --worktre');
    expect(ownRequests(theatre)).toHaveLength(1);

    theatre.replies.push(drafts('The first draft', 'start --budget 90'));
    await session.type('/neuralrelay quick --budget 7 build what we just agreed');
    expect(ownRequests(theatre).at(-1)).toMatch(/asks you to draft the task of this command/);
    const first = await session.shows(/Command: quick --budget=7.*│ The first draft/);

    theatre.replies.push(drafts(DRAFT));
    await session.type('Say what we ruled out.');
    const second = await session.shows(/Command: quick --budget=7.*│ Ruled out/);
    expect(await session.type(goIn(first))).toContain('not the code of the draft');
    await expectNoRun(theatre);

    expect(await session.type(goIn(second))).toContain('is going on in the background');
    await theatre.cli('status', '--follow');
    expect(await latestRun(theatre)).toMatchObject({ status: 'passed', task: DRAFT });
    expect(theatre.cues.map((cue) => cue.stage)).toEqual(['implementation', 'testing']);
    expect(await session.type(goIn(second))).toContain('has no draft');
    expect(ownRequests(theatre)).toHaveLength(3);
  });

  it('plain words get a draft, which the user can decline', async () => {
    const theatre = await conversation();
    const session = attended(theatre, launch(mod, 'bypassPermissions'));
    theatre.replies.push(drafts(TASK, 'start --permissions shell'), drafts(TASK, 'quick --worktree'));
    await session.type('Hand this to NeuralRelay.');
    expect(ownRequests(theatre)[0]).toContain('````neuralrelay start');
    expect(ownRequests(theatre)[1]).toContain('The user types any other flag');
    const go = goIn(await session.shows(/Command: quick --worktree/));

    // Neither the user's yes to Claude nor Claude's own call of the command is agreement.
    const skills = ['neuralrelay:go', 'neuralrelay:start'];
    theatre.replies.push({ calls: skills.map((skill) => ({ tool: 'Skill', input: { skill, args: go.slice(-6) } })) });
    await session.type('Yes.');
    expect(
      ownRequests(theatre)
        .at(-1)
        ?.match(/disable-model-invocation/g),
    ).toHaveLength(2);
    expect(await session.type('/neuralrelay:drop')).toContain('discarded');
    expect(await session.type(go)).toContain('has no draft');
    await expectNoRun(theatre);
  });

  it('a draft or an attachment that changed after it was shown does not start', async () => {
    const theatre = await conversation();
    const log = join(folderWith({ 'ci log.txt': 'red' }), 'ci log.txt');
    const session = attended(theatre, launch(mod));
    theatre.replies.push(drafts(TASK, `quick --attach "${log}"`));
    await session.type('Give it to neuralrelay');
    const go = goIn(await session.shows(/--attach=.*ci log\.txt/));
    writeFileSync(log, 'green');
    expect(await session.type(go)).toContain('not the code of the draft');
    writeFileSync(log, 'red');
    const folder = join(theatre.root, '.neuralrelay', 'drafts');
    const file = join(folder, readdirSync(folder).find((name) => name !== '.gitignore') ?? '', 'shown.json');
    writeFileSync(file, readFileSync(file, 'utf8').replace('double', 'triple'));
    expect(await session.type(go)).toMatch(/not the code of the draft.*triple/s);
    await expectNoRun(theatre);
  });

  it('after /compact the longest draft is shown whole, and a longer one goes back to Claude', async () => {
    const theatre = await conversation();
    const session = attended(theatre, launch(mod));
    await session.type('Let us have a double function.');
    await session.type('/compact');
    theatre.replies.push(drafts('語 '.repeat(4500)), drafts(`${'語 '.repeat(4350)}End`));
    expect(await session.type('/neuralrelay start do it')).toContain('End');
    expect(ownRequests(theatre).at(-1)).toContain('too long to be shown whole');
    expect((await session.shows(/has this draft.*End.*To start it/)).match(/語/g)).toHaveLength(4350);
  });

  it('in plan mode a draft is written, and does not start', async () => {
    const theatre = await conversation();
    const session = attended(theatre, launch(mod, 'plan'));
    await session.type('Let us have a double function.');
    theatre.replies.push(drafts(TASK));
    await session.type('/neuralrelay:start');
    expect(await session.type(goIn(await session.shows(/has this draft/)))).toContain('is in plan mode');
    expect(await session.type('/neuralrelay go')).toContain(TASK);
    await expectNoRun(theatre);
  });

  it('under -p a draft waits for a second command', async () => {
    const theatre = await conversation();
    const goingOn = launch(mod, 'acceptEdits', '--continue');
    await headless(theatre, 'Let us have a double function.', launch(mod));
    theatre.replies.push(drafts(TASK));
    await headless(theatre, '/neuralrelay quick as discussed', goingOn);
    const { stdout } = await headless(theatre, '/neuralrelay go', goingOn);
    await expectNoRun(theatre);
    await headless(theatre, goIn(stdout), goingOn);
    expect(await latestRun(theatre)).toMatchObject({ status: 'passed', task: TASK });
  });

  it.each(['bypassPermissions', 'acceptEdits', 'auto'])(
    'Claude cannot start a run from its shell in %s',
    async (mode) => {
      const theatre = await conversation();
      const commands = ['neuralrelay quick "x"', 'cd . && FOO=1 neuralrelay start x | cat', 'neuralrelay --version'];
      theatre.replies.push({ calls: commands.map((command) => ({ tool: 'Bash', input: { command } })) });
      await headless(
        theatre,
        'Tidy up.',
        launch(mod, mode, '--model', 'sonnet', '--allowedTools', 'Bash,Bash(neuralrelay:*)'),
      );
      const results = theatre.api.requests.at(-1)?.said.at(-1);
      expect(results?.match(/Nothing was run: this would set paid agents/g)).toHaveLength(2);
      expect(results).toMatch(/^\d+\.\d+\.\d+/m);
      await expectNoRun(theatre);
    },
  );
});

it("a stage's own client is told nothing, keeps no draft, and starts no run", async () => {
  const theatre = await conversation();
  const options = launch(true, 'bypassPermissions');
  theatre.replies.push({ calls: [{ tool: 'Bash', input: { command: 'neuralrelay quick x' } }] }, drafts(TASK));
  await headless(theatre, 'Hand this to NeuralRelay.', { ...options, env: { ...options.env, NEURALRELAY_STAGE: '1' } });
  expect(ownRequests(theatre)[0]).not.toContain('````neuralrelay');
  expect(ownRequests(theatre)[1]).toContain('Nothing was run');
  expect(readdirSync(theatre.root)).not.toContain('.neuralrelay');
});

it('a prompt that names NeuralRelay grows by under 1,200 bytes, and one that names its files by none', async () => {
  const theatre = await conversation();
  for (const prompt of ['Hand this to NeuralRelay', 'Read neuralrelay.yaml and .neuralrelay/x in ~/neuralrelay']) {
    await headless(theatre, prompt, { plugin: null });
    await headless(theatre, prompt);
  }
  const [plain = 0, named = 0, ...files] = theatre.api.requests.map(({ bytes }) => bytes);
  expect(named - plain).toBeGreaterThan(0);
  expect(named - plain).toBeLessThan(1200);
  expect(files[1]).toBe(files[0]);
});

describe.skipIf(lacks('tmux'))('in a terminal', () => {
  it('the draft is on the screen, a pasted image goes along, and Tab takes the code', async () => {
    const theatre = await conversation();
    const terminal = await openTerminal(theatre);
    terminal.paste(join(folderWith({ 'shot.png': PNG }), 'shot.png'));
    await terminal.shows(/\[Image #1\]/);
    terminal.press('Enter');
    await terminal.shows(/Noted/);
    theatre.replies.push(drafts(`${DRAFT}\nIt looks like [Image #1].`));
    await terminal.type('/neuralrelay quick --runner session build what we just agreed');
    const screen = await terminal.shows(/│ Ruled out.*^❯\s\/neuralrelay go \w{6}/ms);
    expect(screen).toMatch(/Command: quick --runner=session\s+--attach=/);
    await expectNoRun(theatre);
    terminal.press('Tab');
    terminal.press('Enter');
    await terminal.shows(/Run \S+ passed/);
    const [image = 'none'] = /[^\s`"]+image-1\.png/.exec(theatre.cues[0]?.brief ?? '') ?? [];
    expect(readFileSync(resolve(theatre.root, image))).toEqual(PNG);
  });

  it('an image that is dragged into the command itself goes along', async () => {
    const theatre = await conversation();
    const terminal = await openTerminal(theatre);
    theatre.replies.push(drafts('Match [Image #1].'));
    terminal.paste('/neuralrelay quick --attach ');
    await terminal.shows(/quick --attach/);
    terminal.paste(join(folderWith({ 'shot.png': PNG }), 'shot.png'));
    await terminal.shows(/\[Image #1\]/);
    terminal.press('Enter');
    expect(await terminal.shows(/^❯\s\/neuralrelay go \w{6}/m)).toMatch(/Command: quick\s+--attach=\S+image-1\.png/);
  });
});
