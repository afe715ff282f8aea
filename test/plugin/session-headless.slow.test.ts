// Whole runs on the session runner, under `claude -p`.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { billedBy, journalOf } from '../lifecycle/support/observe.ts';
import { HONEST, PROJECT, SOURCE, TASK, WITH_REWORK } from '../support/calculator.ts';
import { inTurn, type Player } from '../support/cast.ts';
import { git, writeFiles } from '../support/project.ts';
import {
  attended,
  headless,
  IN_ANY_FOLDER,
  latestRun,
  ownRequests,
  PROMPTING,
  pluginCopy,
  stageProject,
  withCliOnPath,
} from './claude.ts';

const QUICK = `/neuralrelay quick --runner session ${TASK}`;
const developer = HONEST.implementation as Player;
/** Claude Code keeps this one from the programs that it starts. */
const TOKEN_ONLY = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'scripted-dummy-token' };

describe('the session runner', () => {
  it('runs a pipeline through repair and rework, with no request but those of its stages', async () => {
    const requirements = inTurn({ submit: { handoff: {} } }, HONEST.requirements as Player);
    const theatre = await stageProject({ ...WITH_REWORK, requirements });
    const { code } = await headless(theatre, `/neuralrelay start --runner session ${TASK}`);
    expect(code).toBe(0);

    expect(await latestRun(theatre)).toMatchObject({ status: 'approved', rework_cycles: 1, usage: billedBy(theatre) });
    expect(theatre.cues[1]?.message).toContain('Your submission was not accepted');
    const sent = journalOf(theatre.root).filter(({ type }) => type === 'message_sent');
    expect(theatre.api.requests).toHaveLength(sent.length);
    expect(ownRequests(theatre)).toEqual([]);
    const [analyst, , firstDeveloper] = theatre.api.requests;
    expect(analyst).toMatchObject({
      model: expect.stringContaining('sonnet'),
      tools: expect.arrayContaining(['Grep']),
    });
    expect(analyst?.tools).not.toContain('Bash');
    expect(firstDeveloper?.model).toContain('opus');
  });

  it("keeps the user's own deny and ask rules, even where any command is allowed", async () => {
    const commands = ['denied', 'asked', 'other'].map((name) => ({ run: `npm run ${name}` }));
    const theatre = await stageProject({ ...HONEST, implementation: inTurn(...commands, developer) });
    const permissions = { deny: ['Bash(npm run denied)'], ask: ['Bash(npm run asked)'] };
    const args = ['--settings', JSON.stringify({ permissions })];
    await headless(theatre, `/neuralrelay quick --permissions shell --runner session ${TASK}`, { args });
    expect((await latestRun(theatre)).denials).toEqual([
      { stage: 'implementation', subject: 'npm run denied' },
      { stage: 'implementation', subject: 'npm run asked' },
    ]);
  });

  it('pauses at its budget before another request', async () => {
    const dear = { write: SOURCE, tokens: { output_tokens: 20_000 } };
    const theatre = await stageProject({ ...HONEST, implementation: inTurn(dear, developer) });
    expect(await headless(theatre, `/neuralrelay quick --runner session --budget 0.15 ${TASK}`)).toMatchObject({
      code: 3,
    });
    expect(await latestRun(theatre)).toMatchObject({ reason: { code: 'budget' } });
    expect(theatre.api.requests).toHaveLength(1);
  });

  it('in auto mode, sends an agent that hands back in words to the submit tool', async () => {
    const handsBack = { calls: [{ tool: 'SubagentHandback', input: { message: 'Done.' } }] };
    const theatre = await stageProject({ ...HONEST, implementation: inTurn(handsBack, developer) });
    expect(await headless(theatre, QUICK, { args: ['--permission-mode', 'auto'] })).toMatchObject({ code: 0 });
    expect(theatre.cues[1]?.message).toContain('Hand in your work with the submit tool');
    // Auto mode's classifier makes requests of its own, and has no tools. Claude itself has some.
    const byClaude = theatre.api.requests.filter(({ tools }) => tools.length > 0 && !tools.join().includes('submit'));
    expect(byClaude).toEqual([]);
  });

  it("leaves no trace of its agents or their tool in Claude's own requests", async () => {
    const theatre = await stageProject();
    const session = attended(theatre, PROMPTING);
    await session.type('Hello');
    await session.type(QUICK);
    await session.shows(/ui_log.*passed/i);
    await session.type('Hello again');

    const [before, after] = theatre.api.requests.filter(({ said }) => said.join().includes('Hello'));
    expect(ownRequests(theatre)).toHaveLength(2);
    expect(after).toMatchObject({ tools: before?.tools, system: before?.system });
    expect(JSON.stringify(after)).not.toMatch(/neuralrelay:(implementation|testing)|submit_|task-notification/);
  });
});

it('where a child would have no login, runs stages in the session and says so, even in a worktree', async () => {
  // This model is told of its folder in the user's turn, which is what the scripted API records.
  const stage = '{ name: implementation, agent: dev-agent, model_preference: claude-sonnet-4-5 }';
  const theatre = await stageProject(IN_ANY_FOLDER, {
    ...PROJECT,
    'neuralrelay.yaml': `checks: none\npipeline: [${stage}]\n`,
  });
  const session = attended(theatre, { ...PROMPTING, env: TOKEN_ONLY });
  expect(await session.type('/neuralrelay doctor')).toMatch(/login.*subagents\s+of\s+this\s+session/s);
  expect(await session.type(`/neuralrelay quick --runner claude ${TASK}`)).toMatch(/not logged in.*--runner session/);
  expect(theatre.api.requests).toEqual([]);

  expect(await session.type(`/neuralrelay start --worktree ${TASK}`)).toContain('(--runner session)');
  await theatre.cli('status', '--follow');
  const run = await latestRun(theatre);
  expect(run).toMatchObject({ status: 'passed', denials: [] });
  expect(git(theatre.root, 'diff', '--name-only', `neuralrelay/${run.id}`)).toContain('src/double.js');
  expect(existsSync(join(theatre.root, 'src/double.js'))).toBe(false);
  expect(theatre.api.requests[0]?.model).toBe('claude-sonnet-4-5');
  // A model writes absolute paths, so it must be told of the worktree.
  expect(JSON.stringify(theatre.api.requests[0])).toMatch(new RegExp(`orking directory: \\S+/${run.id}/`));
  expect(ownRequests(theatre)).toEqual([]);

  writeFiles(theatre.root, { 'neuralrelay.yaml': 'checks: none\nsettings: { runner: session }\n' });
  expect(await session.type('/neuralrelay doctor')).toMatch(/session:\s+Paid by your login here/);
});

it('refuses the session runner, before any spend, wherever it could not work', async () => {
  const theatre = await stageProject();
  const shell = await theatre.cli('quick', '--runner', 'session', TASK);
  expect(shell).toMatchObject({ code: 2, stderr: expect.stringContaining('From a shell, use --runner claude') });
  const noMods = await headless(theatre, QUICK, { plugin: pluginCopy({ mod: false }), env: withCliOnPath() });
  expect(noMods.stdout).toMatch(/needs Claude Code's mods.*--runner claude/);
  const detached = await headless(theatre, `/neuralrelay quick --detach --runner session ${TASK}`);
  expect(detached).toMatchObject({ code: 2, stdout: expect.stringContaining('a session that stays open') });
  const sandboxed = await headless(theatre, `/neuralrelay quick --permissions sandbox --runner session ${TASK}`);
  expect(sandboxed).toMatchObject({ code: 2, stdout: expect.stringContaining('a sandbox of its own') });
  writeFiles(theatre.root, { 'tasks.yaml': `- ${TASK}\n` });
  const batch = await headless(theatre, '/neuralrelay batch tasks.yaml --runner session');
  expect(batch).toMatchObject({ code: 2, stdout: expect.stringContaining('works for start, quick and resume') });

  expect(theatre.api.requests).toEqual([]);
  expect(existsSync(join(theatre.root, 'src/double.js'))).toBe(false);
});
