import type { RunnerName } from '../protocol/plan.ts';
import { claudeRunner } from './claude/runner.ts';
import { codexRunner } from './codex/runner.ts';
import type { Runner } from './runner.ts';
import { sessionRunner } from './session/runner.ts';

/** Runs nothing. The engine has put the instructions, the message and the schema in files, and the run waits. */
export const externalRunner: Runner = {
  check: async () => 'external: any agent or person does the work',
  send: async () => ({ reply: { kind: 'handed_out' }, reported: null }),
};

/** The runners that drive the clients on this machine. */
export function installedRunners(root: string): Record<RunnerName, Runner> {
  return {
    claude: claudeRunner(process.env, root),
    session: sessionRunner(process.env),
    codex: codexRunner(process.env, root),
    external: externalRunner,
  };
}
