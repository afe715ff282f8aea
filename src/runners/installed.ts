import type { RunnerName } from '../protocol/plan.ts';
import { claudeRunner } from './claude/runner.ts';
import { codexRunner } from './codex/runner.ts';
import { externalRunner } from './external.ts';
import type { Runner } from './runner.ts';
import { sessionRunner } from './session/runner.ts';

/** The runners that drive the clients on this machine. */
export function installedRunners(root: string): Record<RunnerName, Runner> {
  return {
    claude: claudeRunner(process.env, root),
    session: sessionRunner(process.env),
    codex: codexRunner(process.env, root),
    external: externalRunner,
  };
}
