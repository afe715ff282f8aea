import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { HONEST, PROJECT, TASK } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { headless, latestRun, ownRequests, pluginCopy, stageProject, withCliOnPath } from './claude.ts';

const AWKWARD =
  '--verbose isn\'t "quoted": $(touch pwned) `touch pwned` $ARGUMENTS \\n \\" --json @src/add.js\n\n- 日本語 🙂';

describe('under -p, the mod', () => {
  it('runs a pipeline to its end', async () => {
    const theatre = await stageProject(HONEST, PROJECT);
    const { code, stdout } = await headless(theatre, `/neuralrelay:start --pipeline startup-fast "${TASK}"`);
    const run = await latestRun(theatre);
    expect(run).toMatchObject({ status: 'passed', task: TASK, checks: [{ outcome: 'passed' }] });
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining(run.id) });
    expect(theatre.cues.map((cue) => cue.stage)).toEqual(['implementation', 'testing']);
    expect(ownRequests(theatre)).toEqual([]);
  });

  it("gives a paused run's exit code, and carries a large task and an answer exactly", async () => {
    const asks = { submit: { blocked: { reason: 'The task is unclear.', questions: ['Which numbers?'] } } };
    const theatre = await stageProject({ ...HONEST, implementation: inTurn(asks, HONEST.implementation ?? {}) });
    // More than one argument of a process can hold.
    const task = `${AWKWARD}\n${'More. '.repeat(30_000)}End`;
    const paused = await headless(theatre, `/neuralrelay quick ${task}`);
    expect(paused).toMatchObject({ code: 3, stdout: expect.stringContaining('Which numbers?') });
    expect((await latestRun(theatre)).task === task).toBe(true);

    expect(await headless(theatre, `/neuralrelay:resume --answer ${AWKWARD}`)).toMatchObject({ code: 0 });
    expect(theatre.cues[1]?.message).toContain(AWKWARD);
    // The agent's conversation went on, and was not begun again.
    expect(theatre.api.requests[1]?.said.length).toBeGreaterThan(1);
    expect(existsSync(join(theatre.root, 'pwned'))).toBe(false);
  });

  it('adds no bytes to an ordinary request', async () => {
    const theatre = await stageProject();
    await headless(theatre, 'Hello', { plugin: null });
    await headless(theatre, 'Hello');
    const [without, withPlugin] = theatre.api.requests;
    expect(theatre.api.requests).toHaveLength(2);
    expect(withPlugin?.bytes).toBe(without?.bytes);
  });
});

describe('where mods are off, the hook', () => {
  it('runs a task, with its text exact', async () => {
    const theatre = await stageProject();
    const launch = { plugin: pluginCopy({ mod: false }), env: withCliOnPath() };
    const { stdout } = await headless(theatre, `/neuralrelay:quick "${AWKWARD}" --wait`, launch);
    const run = await latestRun(theatre);
    expect(run).toMatchObject({ status: 'passed', task: AWKWARD });
    expect(stdout).toContain(run.id);
    expect(existsSync(join(theatre.root, 'pwned'))).toBe(false);
    expect(ownRequests(theatre)).toEqual([]);
  });
});

describe('the stub tells the model that nothing ran', () => {
  it.each([
    ['where hooks are off', { args: ['--settings', '{"disableAllHooks":true}'] }],
    ['in a stage', { env: { NEURALRELAY_STAGE: '1' } }],
  ])('%s', async (_, launch) => {
    const theatre = await stageProject();
    await headless(theatre, `/neuralrelay start "${TASK}"`, launch);
    expect(ownRequests(theatre)).toEqual([expect.stringContaining('NeuralRelay did not run')]);
    expect(existsSync(join(theatre.root, '.neuralrelay'))).toBe(false);
  });
});
