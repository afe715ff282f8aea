// The real Claude Code in a real terminal, on a tmux server of its own.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { scratchFolder, writeFiles } from '../support/project.ts';
import { ownClaude, type Theatre } from '../support/sealed.ts';
import { PLUGIN } from './claude.ts';

export interface Terminal {
  /** Types a line, and Enter. */
  type(line: string): Promise<void>;
  /** As a terminal pastes a file that is dragged in. */
  paste(text: string): void;
  /** By tmux's names for them. */
  press(...keys: string[]): void;
  /** Waits until the screen matches, and returns it. */
  shows(pattern: RegExp): Promise<string>;
  /** Claude Code's. */
  pid: number;
}

export async function openTerminal({ root, env, api }: Theatre, plugin = PLUGIN): Promise<Terminal> {
  const firstRunAnswers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [api.env.ANTHROPIC_API_KEY] },
    projects: { [root]: { hasTrustDialogAccepted: true } },
  };
  writeFiles(env.CLAUDE_CONFIG_DIR ?? '', { '.claude.json': JSON.stringify(firstRunAnswers) });
  const server = ['-u', '-f', '/dev/null', '-S', join(scratchFolder(), 'tmux')];
  const tmux = (...args: string[]): string => spawnSync('tmux', [...server, ...args], { env, encoding: 'utf8' }).stdout;
  const claude = [ownClaude(), '--plugin-dir', plugin, '--permission-mode', 'default'];
  const pid = Number(tmux('new', '-dP', '-F', '#{pane_pid}', '-x', '140', '-y', '50', '-c', root, ...claude));
  onTestFinished(() => void tmux('kill-server'));

  const shows = (pattern: RegExp): Promise<string> =>
    vi.waitFor(
      () => {
        const screen = tmux('capture-pane', '-p');
        if (!pattern.test(screen)) throw new Error(`Still waiting for ${pattern}:\n${screen}`);
        return screen;
      },
      { timeout: 90_000, interval: 100 },
    );
  await shows(/^❯/m);
  return {
    pid,
    shows,
    paste: (text) => void tmux('send-keys', '-l', `\x1b[200~${text}\x1b[201~`),
    press: (...keys) => void tmux('send-keys', ...keys),
    async type(line) {
      tmux('send-keys', '-l', line);
      // Enter in the same burst would be taken for part of a paste.
      await shows(new RegExp(`^❯\\s${line.slice(0, 100).replace(/\W/g, '.')}[^\\n]*\\n─`, 'm'));
      tmux('send-keys', 'Enter');
    },
  };
}
