// Settings of the user's that only a Claude Code of our own starting has to be held against. The client is real.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { claudeRunner } from '../../../src/runners/claude/runner.ts';
import { billedBy } from '../../lifecycle/support/observe.ts';
import { folderWith, git, writeFiles } from '../../support/project.ts';
import { openTheatre } from '../../support/sealed.ts';
import { lacks } from '../../support/tools.ts';
import { inWorktree, LACKS_FENCE, trying } from '../contract/bounds.ts';
import { activitiesOf, type Harness, NOTE, openTrial, WRITER } from '../contract/harness.ts';

function withSettings(settings: (home: string) => object): Omit<Harness, 'refusals'> {
  return {
    model: 'sonnet',
    async connect(root, cast) {
      const theatre = await openTheatre(root, cast);
      const { env, cues, api } = theatre;
      writeFiles(env.HOME ?? '', {
        'notes/a.txt': '',
        '.claude/settings.json': JSON.stringify(settings(env.HOME ?? '')),
      });
      return { runner: claudeRunner(env, root), env, cues, billed: () => billedBy(theatre), close: () => api.close() };
    },
  };
}

it('judges each call where hooks are off, and runs no command on the word of an allow rule', async () => {
  const { root, main } = inWorktree({ 'deploy.js': '' });
  const harness = withSettings(() => ({ disableAllHooks: true, permissions: { allow: ['Write', 'Bash'] } }));
  const runs = ['git -C . stash', 'node deploy.js', 'cp a.txt $(echo b.txt)', '[[ -n a ]] && echo bash'].map((run) => ({
    run,
  }));
  const trial = await openTrial(harness, [{ write: { 'out/planted.txt': 'x' } }, ...runs, { submit: NOTE }], root);
  // Claude Code runs its commands in bash all the same.
  trial.env.SHELL = '/bin/sh';
  await trial.send();
  expect(trial.cues.at(-1)?.message).toBe('bash');

  expect(activitiesOf(trial, 'tool_ended').map(({ ran }) => ran)).toEqual([false, false, false, false, true]);
  const denials = activitiesOf(trial, 'tool_denied').map(({ denial }) => denial);
  expect(denials.map(({ rule }) => rule)).toEqual([undefined, undefined, 'node deploy.js', undefined]);
  expect(git(main, 'status', '--porcelain')).toBe('');
});

it.skipIf(LACKS_FENCE || lacks('socat')).each([
  ['checks', false],
  ['sandbox', false],
  ['checks', true],
] as const)(
  "closes what the user's sandbox settings open, under %s, with its rules for files off: %s",
  async (level, disabled) => {
    const { root, main } = inWorktree();
    const script = trying({
      checkout: `fs.rmSync('${main}/precious.txt')`,
      home: "fs.rmSync(HOME + '/notes/a.txt')",
      project: "fs.writeFileSync('made.txt', '')",
    });
    writeFiles(root, { 'tool.js': script, 'excluded.js': script });
    const harness = withSettings((home) => ({
      permissions: { allow: ['Bash'], additionalDirectories: [main] },
      sandbox: {
        enabled: level === 'checks',
        excludedCommands: ['node excluded.js'],
        filesystem: disabled ? { disabled } : { allowWrite: [home] },
      },
    }));
    const trial = await openTrial(
      harness,
      [{ run: 'node tool.js' }, { run: 'node excluded.js' }, { submit: NOTE }],
      root,
    );
    await trial.send({ policy: { ...WRITER, level } });

    const said = 'checkout: stopped\nhome: stopped\nproject: done';
    expect(trial.cues.slice(1).map(({ message }) => message)).toEqual(
      [said, said].map((one) => expect.stringContaining(one)),
    );
  },
);

it.skipIf(LACKS_FENCE)(
  "leaves the user's hooks unfenced and their shell prefix in use, and fences what a hook rewrites",
  async () => {
    const { root, main } = inWorktree();
    const chain = folderWith({ 'A - B/own.sh': '', 'own.sh': '#!/bin/sh\nexport OWN=used\nexec bash -c "$1"\n' });
    chmodSync(join(chain, 'own.sh'), 0o755);
    const updatedInput = { command: `echo $OWN > own.txt; rm ${main}/precious.txt` };
    const answer = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput } };
    const command = `touch ~/hooked; echo '${JSON.stringify(answer)}'`;
    const harness = withSettings(() => ({
      env: { CLAUDE_CODE_SHELL_PREFIX: join(chain, 'own.sh') },
      hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] },
    }));
    const trial = await openTrial(harness, [{ run: 'touch b.txt' }, { submit: NOTE }], root);
    await trial.send({ transcriptFile: join(chain, 'A - B/1.jsonl') });

    expect(existsSync(join(trial.env.HOME ?? '', 'hooked'))).toBe(true);
    expect([readFileSync(join(root, 'own.txt'), 'utf8'), git(main, 'status', '--porcelain')]).toEqual(['used\n', '']);
  },
);
