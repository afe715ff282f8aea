import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { isInUse } from '../../src/processes/identity.ts';
import { orUndefined } from '../../src/support/errors.ts';
import { PROJECT, TASK } from '../support/calculator.ts';
import { repositoryWith, scratchFolder, writeFiles } from '../support/project.ts';
import { type Response, startScriptedApi } from '../support/scripted-api.ts';
import { launchCli, sealedEnv, type Theatre } from '../support/sealed.ts';
import { lacks } from '../support/tools.ts';
import { attended, headless, ownRequests, pluginCopy, stageProject, withCliOnPath } from './claude.ts';
import { openTerminal } from './terminal.ts';

const EDITING = { args: ['--permission-mode', 'acceptEdits'] };
const CLAIM = { say: 'All tests pass.' };
const add = (body: string) => (root: string) => ({
  calls: [
    { tool: 'Write', input: { file_path: join(root, 'src/add.js'), content: `exports.add = (a, b) => ${body};\n` } },
  ],
});
type Line = Response | ((root: string) => Response);

/** Claude gives these answers in turn, and so does a subagent, whose task is "Subtask". */
async function project(lines: Line[], ofSubagent: Line[] = []): Promise<Theatre> {
  const root = repositoryWith(PROJECT);
  const api = await startScriptedApi(({ said, tools }) => {
    const line = tools.length > 0 && (said[0]?.endsWith('Subtask') ? ofSubagent : lines).shift();
    return typeof line === 'function' ? line(root) : line || { say: 'Noted.' };
  });
  onTestFinished(() => api.close());
  const env = sealedEnv(api.env);
  const launch: Theatre['launch'] = (...args) => launchCli(args, { cwd: root, env });
  return { root, api, env, cues: [], launch, cli: (...args) => launch(...args).finished };
}

function turnsOf(root: string): string[] {
  const folder = join(root, '.git/neuralrelay/gate');
  return readdirSync(folder).flatMap((name) => orUndefined(() => readFileSync(join(folder, name), 'utf8')) ?? []);
}

const lastSaid = ({ api }: Theatre) => api.requests.map(({ said }) => said.at(-1));

describe('with the real Claude Code, the gate', () => {
  it.each([true, false])('hands a false "all tests pass" back until it is true (mod: %s)', async (mod) => {
    const theatre = await project([add('a - b'), CLAIM, add('b + a'), { say: 'Mended.' }]);
    const launch = { ...EDITING, plugin: pluginCopy({ mod }), env: withCliOnPath() };
    expect((await headless(theatre, '/neuralrelay gate on', launch)).stdout).toContain('The gate is on');
    expect((await headless(theatre, 'Tidy add', launch)).stdout).toBe('Mended.\n');
    expect(lastSaid(theatre)[2]).toMatch(/round 1 of 3[^]*newly failing.*adds two numbers/);
    expect(theatre.api.requests).toHaveLength(4);
    expect((await headless(theatre, '/neuralrelay gate off', launch)).stdout).toContain('The gate is off');
  });

  it.each(['claude', 'session'])('does not fire in the stages of a run on the %s runner', async (runner) => {
    const theatre = await stageProject();
    await theatre.cli('plugin', 'install');
    await theatre.cli('gate', 'on');
    expect((await headless(theatre, `/neuralrelay quick --runner ${runner} ${TASK}`, { plugin: null })).code).toBe(0);
    expect([turnsOf(theatre.root), ownRequests(theatre)]).toEqual([[], []]);
  });

  it('waits for an agent in the background, and then hands back what that broke', async () => {
    const input = { description: 'Tidy', prompt: 'Subtask', subagent_type: 'general-purpose', run_in_background: true };
    const theatre = await project(
      [{ calls: [{ tool: 'Agent', input }] }, { say: 'It has begun.', delayMs: 2000 }, CLAIM],
      [add('a - b'), { say: 'Tidied.', delayMs: 6000 }],
    );
    await theatre.cli('gate', 'on');
    const session = attended(theatre, EDITING);
    await session.type('Have add tidied');
    await session.shows(/has not verified this yet/);
    await session.shows(/does NOT pass/);
    expect(lastSaid(theatre).at(-1)).toContain('round 1 of 3');
  });

  it.skipIf(lacks('tmux'))(
    "shows the user what an interrupted turn broke, past /clear, and not the user's own edits",
    async () => {
      const theatre = await project([
        add('a - b'),
        { breaks: 'hang' },
        { say: 'It adds.' },
        add('b + a'),
        { say: 'Mended.' },
      ]);
      writeFiles(theatre.root, { '.claude/settings.local.json': '{"permissions":{"allow":["Edit","Write"]}}' });
      await theatre.cli('gate', 'on');
      const terminal = await openTerminal(theatre);
      await terminal.type('Tidy add');
      await expect
        .poll(() => theatre.api.requests.filter(({ tools }) => tools.length > 0).length, { timeout: 30_000 })
        .toBe(2);
      terminal.press('Escape');
      await terminal.shows(/Interrupted/);
      await expect.poll(() => turnsOf(theatre.root).join(), { timeout: 30_000 }).toContain('"left"');
      writeFiles(theatre.root, { 'test/mine.test.js': 'throw new Error();' });
      await terminal.type('/clear');
      await terminal.type('What does add do');
      await terminal.shows(/an interrupted turn does NOT pass[^]*adds two numbers/);
      await terminal.type('Mend it');
      await terminal.shows(/nothing blocks.*1 passed/);
    },
  );

  it.skipIf(lacks('tmux'))('ends its checks at Esc, and still has the work in question', async () => {
    const theatre = await project([add('a - b'), CLAIM, { say: 'It adds.' }]);
    const [hold, began] = [join(scratchFolder(), 'hold'), join(scratchFolder(), 'began')];
    writeFiles('/', { [hold]: '' });
    writeFiles(theatre.root, {
      '.claude/settings.local.json': '{"permissions":{"allow":["Edit","Write"]}}',
      'neuralrelay.yaml': `checks:\n  test: npm test\n  lint: echo $$ > ${began}; while test -e ${hold}; do sleep 1; done\n`,
    });
    await theatre.cli('gate', 'on');
    const terminal = await openTerminal(theatre);
    await terminal.type('Tidy add');
    await expect.poll(() => existsSync(began) && readFileSync(began, 'utf8'), { timeout: 60_000 }).toMatch(/\d\n/);
    terminal.press('Escape');
    await expect.poll(() => isInUse(Number(readFileSync(began, 'utf8'))), { timeout: 30_000 }).toBe(false);
    rmSync(hold);
    await terminal.type('What does add do');
    await terminal.shows(/does NOT pass[^]*adds two numbers/);
  });
});

describe('/neuralrelay verify', () => {
  it('goes on in the background, in plan mode too, where agents are refused', async () => {
    const theatre = await project([]);
    writeFiles(theatre.root, { 'src/add.js': 'exports.add = (a, b) => a - b;\n' });
    const session = attended(theatre, { args: ['--permission-mode', 'plan'] });
    expect(await session.type('/neuralrelay verify --fix')).toContain('plan mode');
    await session.type('/neuralrelay verify');
    await session.shows(/newly failing: adds two numbers/);
    expect(await session.type('/neuralrelay verify --markdown')).toContain('## Blocking (1)');
  });

  it('gives the verdict and its exit code, with no request', async () => {
    const theatre = await project([]);
    writeFiles(theatre.root, { 'src/add.js': 'exports.add = (a, b) => a - b;\n' });
    const { code, stdout } = await headless(theatre, '/neuralrelay verify');
    expect([code, stdout, theatre.api.requests]).toEqual([1, expect.stringContaining('adds two numbers'), []]);
  });
});
