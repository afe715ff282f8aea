import { commandsOf } from '../evidence/checks/commands.ts';
import { detectChecks } from '../evidence/checks/detect.ts';
import type { Plan, Stage } from '../protocol/plan.ts';
import { EDIT_TOOLS, mayWrite, toolName } from '../protocol/roles.ts';
import type { Policy } from '../runners/runner.ts';

/** What a stage may do in a project. */
export function policyFor(plan: Plan, stage: Stage, root: string): Policy {
  const writes = mayWrite(stage);
  const checks = plan.checks ?? detectChecks(root);
  return {
    tools: stage.tools.filter((entry) => writes || !EDIT_TOOLS.includes(toolName(entry))),
    deniedUses: stage.deniedUses,
    writes,
    level: plan.settings.permissions,
    checkCommands: [...new Set(checks.flatMap((check) => commandsOf(check, root)))],
    allow: plan.settings.allow,
    protectedPaths: ['.neuralrelay/', `${plan.settings.handoffDir}/`, 'neuralrelay.yaml', 'neuralrelay.yml'],
  };
}
