import { changeOf, roleOf } from '../chain/queries.ts';
import type { Run, StageRun } from '../chain/run.ts';
import type { RunnerName } from '../protocol/plan.ts';
import { stageAt, toolName } from '../protocol/roles.ts';
import { hasBoth } from '../runners/both.ts';
import { ORDINARY_WORK } from '../runners/policy/rules.ts';
import type { Policy } from '../runners/runner.ts';
import { headed } from './markup.ts';

const OTHER_COMMANDS: Record<RunnerName, string> = {
  claude: 'Others are refused: if you need one',
  session: 'Others are put to the user: if you need one that is refused',
  codex: 'Others are refused: if you need one',
  external: 'Edit files by any means that you have. If you need another command',
};

const BOTH =
  "Put `both` before a command, such as a test or a snippet, to run it on the change and also on the base: the source as it was, with today's tests. It prints both results, or one if they are the same.";

export function commandsSection(run: Run, stage: StageRun, policy: Policy): string {
  const { tools, writes, level, checkCommands, allow } = policy;
  const { runner } = stageAt(run.plan.stages, stage.position);
  if (!tools.some((tool) => toolName(tool) === 'Bash')) return '';
  const quoted = (commands: readonly string[]): string => commands.map((command) => `\`${command}\``).join(', ');
  const checks = quoted(checkCommands);
  const prefixes = quoted([...checkCommands, ...(writes ? allow : [])]);
  const others = OTHER_COMMANDS[writes || runner !== 'session' ? runner : 'claude'];
  const usual = writes ? ORDINARY_WORK : 'You may run read-only commands.';
  const limited = `${usual}${prefixes ? ` You may also run commands that start with ${prefixes}.` : ''} ${others}, submit \`blocked\` and name it.`;
  return headed(
    'Commands',
    writes && level !== 'checks'
      ? `You may run any command.${checks ? ` The checks and their runners: ${checks}.` : ''}`
      : limited,
    hasBoth(policy, runner) && (roleOf(run, stage) === 'developer' || changeOf(run).length > 0) && BOTH,
    'Git is read-only. Leave your edits uncommitted.',
  );
}
