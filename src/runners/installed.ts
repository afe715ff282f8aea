import type { Plan, RunnerName } from '../protocol/plan.ts';
import { claudeRunner } from './claude/runner.ts';
import { codexRunner } from './codex/runner.ts';
import type { Runner } from './runner.ts';
import { sessionRunner } from './session/runner.ts';

/** Runs nothing. The engine has put the instructions, the message and the schema in files, and the run waits. */
export const externalRunner: Runner = {
  check: async () => 'external: any agent or person does the work',
  send: async () => ({ reply: { kind: 'handed_out' }, reported: null }),
};

/** A runner, with what its check said of who pays. */
type Paid = Runner & { payer?: string };

function paid(runner: Runner): Paid {
  const self: Paid = { ...runner, check: async (plan) => (self.payer = await runner.check(plan)) };
  return self;
}

/** One line for each of a plan's runners that has been checked and costs anything. */
export function payersOf({ stages }: Plan, runners: Record<RunnerName, Paid>): string[] {
  return [...new Set(stages.flatMap(({ runner }) => runners[runner].payer ?? []))];
}

/** The runners that drive the clients on this machine. */
export function installedRunners(root: string): Record<RunnerName, Runner> {
  return {
    claude: paid(claudeRunner(process.env, root)),
    session: paid(sessionRunner(process.env)),
    codex: paid(codexRunner(process.env, root)),
    external: externalRunner,
  };
}
