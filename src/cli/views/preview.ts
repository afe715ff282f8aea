import type { Preview } from '../../engine/preview.ts';
import type { StartRequest } from '../../engine/start.ts';
import { printable } from '../../support/text.ts';

export function previewJson({ task, plan }: StartRequest, preview: Preview): Record<string, unknown> {
  return {
    dry_run: true,
    task,
    source: plan.source,
    permissions: plan.settings.permissions,
    allow: plan.settings.allow,
    max_rework_cycles: plan.settings.maxReworkCycles,
    stages: preview.stages.map(({ stage, role, policy }) => ({
      name: stage.name,
      agent: stage.agent,
      role,
      model: stage.model,
      max_turns: stage.maxTurns,
      tools: policy.tools,
      writes: policy.writes,
      approval: stage.approval,
    })),
    checks: preview.checks.map(({ name, run, cwd }) => ({ name, run, cwd })),
    instructions: preview.instructions,
    brief: preview.brief,
  };
}

export function previewText(_: StartRequest, preview: Preview): string {
  return printable(preview.brief);
}
