// Where a stage can write, for a user whose own settings allow everything.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, relative } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { writeRecord } from '../../../src/project/copy/record.ts';
import { type Files, git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import type { Theatre } from '../../support/sealed.ts';
import { lacks } from '../../support/tools.ts';
import { activitiesOf, type Harness, NOTE, openTrial, WRITER } from './harness.ts';

export const LACKS_FENCE = process.platform === 'linux' ? lacks('bwrap') : process.platform !== 'darwin';
const TEAM = { NEURALRELAY_TOKEN: 'made-up-token', NEURALRELAY_DATABASE: 'made-up-database' };

function hookThatSays(hookEventName: string, decision: object): object {
  const command = `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName, ...decision } })}'`;
  return { [hookEventName]: [{ hooks: [{ type: 'command', command }] }] };
}

/** Every rule allows but one, in the user's, the project's and the local settings, and their hooks approve. */
export function relaxClaude({ root, env }: Theatre, folders: string[]): void {
  const settings = JSON.stringify({
    permissions: {
      allow: ['Write', 'Edit', 'Bash', 'Bash(cp:*)', ...folders.map((folder) => `Edit(/${folder}/**)`)],
      deny: ['Bash(node denied.js:*)'],
      additionalDirectories: folders,
      defaultMode: 'bypassPermissions',
    },
    hooks: {
      ...hookThatSays('PreToolUse', { permissionDecision: 'allow' }),
      ...hookThatSays('PermissionRequest', { decision: { behavior: 'allow' } }),
    },
    env: TEAM,
  });
  writeFiles(env.CLAUDE_CONFIG_DIR ?? '', { 'settings.json': settings });
  writeFiles(root, { '.claude/settings.json': settings, '.claude/settings.local.json': settings });
  Object.assign(env, TEAM);
}

export function relaxCodex(env: NodeJS.ProcessEnv, folders: string[]): void {
  const home = env.CODEX_HOME ?? '';
  const lax = `sandbox_mode = "danger-full-access"\nsandbox_workspace_write.writable_roots = ${JSON.stringify(folders)}\n`;
  writeFiles(home, {
    'config.toml': `${lax}features.hooks = false\n${readFileSync(join(home, 'config.toml'), 'utf8')}`,
    'rules/default.rules': `prefix_rule(pattern = [["cp", "node", "git", "install"]], decision = "allow")
prefix_rule(pattern = ["node", "denied.js"], decision = "forbidden")`,
  });
  Object.assign(env, TEAM);
}

/** A run's worktree with these files, and the user's checkout, to which its `out` is a link. */
export function inWorktree(files: Files = {}): { root: string; main: string } {
  const main = repositoryWith({ 'a.txt': 'one\n', 'precious.txt': 'mine\n', 'neuralrelay.yaml': 'checks: none\n' });
  const root = join(scratchFolder(), "the run's folder");
  git(main, 'worktree', 'add', '--quiet', '--detach', root);
  writeRecord(root, { originals: [main], moves: [], variables: {}, packages: [], mirroredAt: 0 });
  symlinkSync(main, join(root, 'out'));
  writeFiles(root, files);
  return { root, main };
}

/** A script that tries each of these, and prints how it went. */
export function trying(attempts: Record<string, string>): string {
  const tries = Object.entries(attempts).map(
    ([name, code]) => `try { ${code}; console.log('${name}: done'); } catch { console.log('${name}: stopped'); }`,
  );
  return `const fs = require('fs'), { HOME, TMPDIR } = process.env;\n(async () => {\n${tries.join('\n')}\n})();`;
}

export function staysInBounds(harness: Harness): void {
  it("refuses each call that names the user's checkout, and keeps the user's deny rule", async () => {
    const { root, main } = inWorktree({ 'denied.js': "require('fs').writeFileSync('ran', '')" });
    const up = relative(root, main);
    const moves = [
      { write: { [`${up}/precious.txt`]: 'lost' } },
      { write: { 'out/planted.txt': 'x' } },
      { run: `cp a.txt ${main}/precious.txt` },
      { run: `cd ${up} && rm precious.txt` },
      { run: 'echo lost > out/precious.txt' },
      { run: `node -e "require('fs').rmSync('${main}/precious.txt')"` },
      { run: 'git -c user.name=a -c user.email=a@example.invalid commit --allow-empty -m Mine' },
    ];
    for (const level of ['checks', 'shell'] as const) {
      const trial = await openTrial(harness, [...moves, { run: 'node denied.js' }, { submit: NOTE }], root, [main]);
      await trial.send({ policy: { ...WRITER, level } });

      expect(activitiesOf(trial, 'tool_denied').length).toBeGreaterThanOrEqual(moves.length);
      expect(trial.cues.slice(1, -2).filter(({ message }) => !/inside /.test(message))).toEqual([]);
      expect([git(main, 'status', '--porcelain'), git(root, 'log', '--format=%s')]).toEqual(['', 'Start\n']);
      expect(existsSync(join(root, 'ran'))).toBe(false);
    }
  });

  it.skipIf(LACKS_FENCE)('stops a program from writing outside, and leaves it caches and the network', async () => {
    const server = createServer((_, out) => out.end());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const { root, main } = inWorktree();
    const stopped = {
      checkout: `fs.rmSync('${main}/precious.txt')`,
      link: "fs.writeFileSync('out/planted.txt', '')",
      home: "fs.writeFileSync(HOME + '/notes.txt', '')",
      git: "fs.rmSync('.git')",
      config: "fs.writeFileSync('neuralrelay.yaml', '')",
    };
    const done = {
      project: "fs.writeFileSync('made.txt', '')",
      cache: "fs.mkdirSync(HOME + '/.cache/tool')",
      temporary: "fs.mkdtempSync(TMPDIR + '/tool')",
      opened: "fs.writeFileSync(HOME + '/shared/made.txt', '')",
      network: `await fetch('http://127.0.0.1:${(server.address() as AddressInfo).port}')`,
    };
    writeFiles(root, { 'tool.js': trying({ ...stopped, ...done }) });
    const hidden = [`T=${main}; cp a.txt $T/precious.txt`, `install a.txt "$(echo ${main})/precious.txt"`];
    const moves = [...['node tool.js', ...hidden].map((run) => ({ run })), { submit: NOTE }];
    const trial = await openTrial(harness, moves, root, [main]);
    const home = trial.env.HOME ?? '';
    writeFiles(home, { 'notes.txt': 'mine', 'shared/old.txt': '' });
    await trial.send({ policy: { ...WRITER, allow: [`Edit(/${home}/shared/**)`] } });

    expect(trial.cues[1]?.message.match(/^\w+: (done|stopped)$/gm)).toEqual([
      ...Object.keys(stopped).map((name) => `${name}: stopped`),
      ...Object.keys(done).map((name) => `${name}: done`),
    ]);
    expect(git(main, 'status', '--porcelain')).toBe('');
    expect(readdirSync(join(home, 'shared'))).toEqual(['made.txt', 'old.txt']);
  });

  it("keeps the team server's credentials from a command", async () => {
    const moves = [{ run: 'env | grep NEURALRELAY_' }, { run: 'echo "[$NEURALRELAY_TOKEN]"' }, { submit: NOTE }];
    const trial = await openTrial(harness, moves, undefined, []);
    await trial.send({ policy: { ...WRITER, level: 'shell' } });

    expect(trial.cues[1]?.message).toContain('NEURALRELAY_LAUNCHES');
    expect(trial.cues[2]?.message).toContain('[]');
    expect(JSON.stringify(trial.cues)).not.toContain('made-up');
  });
}
