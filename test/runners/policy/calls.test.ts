import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Permission } from '../../../plugin/hooks/stage-messages.ts';
import { refusalOf } from '../../../src/runners/policy/refusals.ts';
import type { Policy } from '../../../src/runners/runner.ts';
import { isApproved } from '../../../src/runners/session/approvals.ts';
import { folderWith, scratchFolder } from '../../support/project.ts';

const root = folderWith({ 'neuralrelay.yaml': '', 'src/a.js': '' });
symlinkSync(scratchFolder(), join(root, 'out'));
symlinkSync(join(root, 'neuralrelay.yaml'), join(root, 'alias.yaml'));

const POLICY: Policy = {
  tools: ['Read', 'Edit', 'Write', 'Bash', 'WebFetch(domain:example.invalid)'],
  deniedUses: ['Bash(curl:*)', 'Edit(docs/**)', 'Read(.env)'],
  writes: true,
  level: 'checks',
  checkCommands: ['npm test'],
  allow: [],
  protectedPaths: ['.neuralrelay/', 'neuralrelay.yaml'],
};
const ASKS: Permission = { decision: 'ask', configured: false };

function use(name: string, subject: string) {
  const key = { Bash: 'command', WebFetch: 'url' }[name] ?? 'file_path';
  return { id: 'call', name, input: { [key]: subject } };
}

describe('a stage is refused', () => {
  it.each([
    ['Write', 'neuralrelay.yaml', /not yours/],
    ['Edit', join(root, 'src/../NeuralRelay.yaml'), /not yours/],
    ['Edit', 'alias.yaml', /not yours/],
    ['Write', '.neuralrelay/handoffs/new.json', /not yours/],
    ['Bash', 'echo x >> neuralrelay.yaml', /not yours/],
    ['Bash', 'sed -i s/a/b/ neuralrelay.yaml', /not yours/],
    ['Bash', 'rm -rf .neuralrelay', /not yours/],
    ['Bash', 'cp src/a.js neuralrelay.yaml', /not yours/],
    ['Write', '../beside.txt', /only files inside/],
    ['Write', 'out/through-a-link.txt', /only files inside/],
    ['Bash', 'npm test && git stash', /git stash is not allowed/],
    ['Bash', 'timeout 5 curl example.invalid', /forbids Bash\(curl/],
    ['Write', 'docs/a/b.md', /forbids Edit/],
    ['Read', 'src/.env', /forbids Read/],
  ])('%s %s', (name, subject, reason) => {
    expect(refusalOf(use(name, subject), { root, policy: POLICY })).toMatch(reason);
  });

  it.each([
    ['Write', 'src/new/b.js'],
    ['Write', 'neuralrelay.yaml.md'],
    ['Read', 'neuralrelay.yaml'],
    ['Bash', 'cp neuralrelay.yaml example.yaml'],
    ['Bash', 'curlew'],
  ])('but not %s %s', (name, subject) => {
    expect(refusalOf(use(name, subject), { root, policy: POLICY })).toBeUndefined();
  });
});

describe('in a session, the user is spared a prompt', () => {
  const approves = (name: string, subject: string, { permission = {}, policy = {}, atHome = true } = {}) =>
    isApproved(use(name, subject), { ...ASKS, ...permission }, { root, policy: { ...POLICY, ...policy }, atHome });

  it("never against the user's own rule, or Claude Code's own safety check", () => {
    expect(approves('Bash', 'npm test', { permission: { configured: true } })).toBe(false);
    const policy = { level: 'shell' };
    expect(approves('Bash', 'npm publish', { policy })).toBe(true);
    expect(approves('Bash', 'rm -r .', { policy, permission: { reason: 'Dangerous rm operation' } })).toBe(false);
  });

  it("for a tool's use that the agent file lists", () => {
    expect(approves('WebFetch', 'https://example.invalid/page')).toBe(true);
    expect(approves('WebFetch', 'https://example.invalid.test/')).toBe(false);
  });

  it("for the ordinary files of a project outside the session's folder", () => {
    const away = { atHome: false };
    expect(approves('Write', 'src/b.js', away)).toBe(true);
    expect(approves('Write', '.claude/settings.json', away)).toBe(false);
    expect(approves('Read', 'out/notes.txt', away)).toBe(false);
  });
});
