import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { claudeArguments } from '../../../src/runners/claude/invocation.ts';
import { lacks } from '../../support/tools.ts';
import { WRITER } from '../contract/harness.ts';

it.skipIf(lacks('sh'))('blocks a command when the guard cannot start', () => {
  const request = { conversation: { id: 'a', isNew: true }, policy: WRITER, schema: {} };
  const args = claudeArguments(request as never, [process.execPath, '/no/such/guard.js']);
  const { hooks } = JSON.parse(args[args.indexOf('--settings') + 1] ?? '');
  // Claude Code takes only this exit code for a refusal.
  expect(spawnSync('sh', ['-c', hooks.PreToolUse[0].hooks[0].command]).status).toBe(2);
});
