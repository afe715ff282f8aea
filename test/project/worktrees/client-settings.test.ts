import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { carryClientSettings, rulePath } from '../../../src/project/worktrees/client-settings.ts';
import { folderWith, scratchFolder } from '../../support/project.ts';

test("a user-level rule with the project's full path holds in its worktree", () => {
  const [from, to] = [scratchFolder(), scratchFolder()];
  const permissions = { deny: [`Read(/${rulePath(from)}/.env)`, 'Bash(curl:*)'], allow: ['Write'] };
  vi.stubEnv('CLAUDE_CONFIG_DIR', folderWith({ 'settings.json': JSON.stringify({ permissions }) }));
  const [file] = carryClientSettings({ from, to }, '');
  expect(JSON.parse(readFileSync(join(to, file), 'utf8'))).toEqual({
    permissions: { deny: [`Read(/${rulePath(to)}/.env)`], ask: [] },
  });
});
