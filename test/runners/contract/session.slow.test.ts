import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { RELAY_VARIABLE } from '../../../src/runners/session/channel.ts';
import { sessionRunner } from '../../../src/runners/session/runner.ts';
import { BAD_KEY, NO_CREDIT, RATE_LIMITED } from '../../lifecycle/support/api-faults.ts';
import { billedBy } from '../../lifecycle/support/observe.ts';
import { attended, PROMPTING, relayOf } from '../../plugin/claude.ts';
import { repositoryWith } from '../../support/project.ts';
import { openTheatre } from '../../support/sealed.ts';
import { relaxClaude } from './bounds.ts';
import { activitiesOf, type Harness, NOTE, openTrial } from './harness.ts';
import { keepsTheContract } from './suite.ts';

const sessionWith = (flags: string[]): Harness => ({
  model: 'sonnet',
  async connect(root, cast, lax) {
    const theatre = await openTheatre(root, cast);
    if (lax) relaxClaude(theatre, lax);
    // A session would try a refused key for minutes before it names the fault.
    const env = { CLAUDE_CODE_MAX_RETRIES: '0' };
    // Any command makes the mod listen.
    await attended(theatre, { args: [...(PROMPTING.args ?? []), ...flags], env }).type('/neuralrelay');
    const runner = sessionRunner({ ...theatre.env, [RELAY_VARIABLE]: relayOf(theatre) });
    return {
      runner,
      env: theatre.env,
      cues: theatre.cues,
      billed: () => billedBy(theatre),
      close: () => theatre.api.close(),
    };
  },
  refusals: { authentication: BAD_KEY, billing: NO_CREDIT, quota: RATE_LIMITED },
});
const session = sessionWith([]);

describe('the session runner', () => {
  keepsTheContract(session);

  it("works in a folder outside the session's, as a worktree is, and runs only what the config allows", async () => {
    const root = repositoryWith({ 'a.txt': 'elsewhere\n', 'check.js': "console.log('checked')" });
    const trial = await openTrial(session, [
      { run: 'cat a.txt' },
      { run: 'node check.js 2>&1 | tail -5' },
      { calls: [{ tool: 'Write', input: { file_path: join(root, 'b.txt'), content: 'two' } }] },
      { write: { 'stray.txt': "in the session's own folder" } },
      { run: 'npm run deploy' },
      { submit: NOTE },
    ]);
    await trial.send({ root });

    expect(trial.cues.slice(1, 3).map(({ message }) => message.trim())).toEqual(['elsewhere', 'checked']);
    expect([existsSync(join(root, 'b.txt')), existsSync(join(trial.root, 'stray.txt'))]).toEqual([true, false]);
    expect(activitiesOf(trial, 'tool_denied').map(({ denial }) => denial)).toEqual([
      { subject: expect.stringContaining('stray.txt') },
      { subject: 'npm run deploy', rule: 'npm run deploy' },
    ]);
  });

  it.skipIf(process.platform !== 'linux')("with no fence, takes no allow rule of the user's for a yes", async () => {
    const root = repositoryWith({ 'a.txt': 'one\n' });
    const moves = [{ run: 'install a.txt b.txt' }, { run: 'cp a.txt c.txt' }, { submit: NOTE }];
    const trial = await openTrial(sessionWith(['--allowedTools', 'Bash']), moves, root);
    trial.runner = sessionRunner({ PATH: root, [RELAY_VARIABLE]: relayOf(trial) });
    await trial.send();
    expect(['b.txt', 'c.txt'].map((name) => existsSync(join(root, name)))).toEqual([false, true]);
  });

  it('ends a command at its time limit, where the session would let it run on', async () => {
    const root = repositoryWith({ 'check.js': 'setInterval(() => {}, 1000);' });
    const trial = await openTrial(session, [{ run: 'node check.js' }, { submit: NOTE }], root);
    const { reply } = await trial.send({ commandTimeout: { usualMs: 500, maxMs: 500 } });
    expect(reply.kind).toBe('submission');
    expect(trial.cues[1]?.message).toContain('did not finish in its time, and was ended');
  });
});
