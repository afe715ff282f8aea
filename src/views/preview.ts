import type { Preview } from '../engine/preview.ts';
import type { StartRequest } from '../engine/start.ts';
import { cautionsOf } from '../pipeline/cautions.ts';
import { type Estimate, sumEstimates } from '../pipeline/routing/estimate.ts';
import { type PermissionLevel, RUNNER_TRAITS } from '../protocol/plan.ts';
import { dollars } from '../protocol/prices.ts';
import { runLimitUsd } from '../protocol/spending.ts';
import type { Fields } from '../support/loose.ts';
import { count, oneLine } from '../support/text.ts';
import { gitHubItems, issueJson, targetJson } from './chain/github.ts';
import { basisText, estimateJson, rangeText, skippedItems } from './estimates.ts';
import { checkJson, checkText, outputBlocks } from './evidence.ts';
import { list, paragraph, present, remark, section, table, toned } from './layout/compose.ts';
import type { Block, Document } from './layout/document.ts';
import { picked } from './picked.ts';
import { runLimitText } from './spending-limit.ts';
import { worktreePreviewJson, worktreePreviewSection } from './worktree.ts';

const LEVELS: Record<PermissionLevel, string> = {
  checks: "Agents may run read-only commands, the project's ordinary scripts and tools, and any listed here.",
  sandbox: "Agents may run any command, inside their client's sandbox.",
  shell: 'Agents may run any command, as you.',
};

export function runPreviewJson({ task, plan, issue, pullRequest }: StartRequest, preview: Preview): Fields {
  return {
    dry_run: true,
    task,
    source: plan.source,
    permissions: plan.settings.permissions,
    allow: plan.settings.allow,
    max_rework_cycles: plan.settings.maxReworkCycles,
    budget_usd: plan.settings.budgetUsd,
    limit_usd: runLimitUsd(plan.settings),
    worktree: worktreePreviewJson(preview.worktree),
    issue: issueJson(issue),
    pull_request: pullRequest ? targetJson(pullRequest) : null,
    estimate: estimateJson(totalOf(preview)),
    cautions: cautionsOf(plan),
    stages: preview.stages.map(({ stage, role, policy, choice }) => ({
      ...picked(stage, 'name', 'agent', 'runner', 'approval'),
      role,
      model: choice.model,
      model_reason: choice.reason ?? null,
      estimate: estimateJson(choice.estimate),
      max_turns: stage.maxTurns,
      ...picked(policy, 'tools', 'writes'),
    })),
    checks: preview.checks.map(checkJson),
    instructions: preview.instructions,
    brief: preview.brief,
  };
}

export function runPreviewDocument({ task, plan, issue, pullRequest }: StartRequest, preview: Preview): Document {
  const { permissions, maxReworkCycles, tokenTracking } = plan.settings;
  const limit = runLimitText(plan);
  const rework = maxReworkCycles === 0 ? 'no rework' : `at most ${count(maxReworkCycles, 'rework cycle')}`;
  const columns = ['Stage', 'Agent', 'Role', 'Runner', 'Model', { title: 'Turns', figures: true }];
  const rows = preview.stages.map(({ stage, role, choice }) => [
    [stage.name, toned('warn', stage.approval ? '\nthen your approval' : '')],
    stage.agent,
    role,
    stage.runner,
    choice.model,
    String(stage.maxTurns),
  ]);
  const tools = preview.stages.map(({ stage, policy }) => ({
    text: [
      `${stage.name}: ${policy.tools.join(', ') || 'none'}`,
      toned('dim', policy.writes ? '' : ' (does not edit)'),
    ],
    notes: policy.deniedUses.length > 0 ? [`Never ${policy.deniedUses.join(', ')}`] : [],
  }));
  const routes = preview.stages.map(
    ({ stage, choice }) => choice.reason && `${stage.name}: ${choice.model}, ${choice.reason}`,
  );
  const checks = preview.checks.map(checkText);
  return [
    ...section('Dry run: nothing is run, written or spent', [
      paragraph(oneLine(task, 220)),
      remark('dim', `Pipeline from ${plan.source} · ${rework}`),
      limit && remark('dim', limit),
    ]),
    ...worktreePreviewSection(preview.worktree),
    ...section('GitHub', list(gitHubItems(issue, pullRequest))),
    ...section('Stages', [...table(columns, rows), ...list(skippedItems(plan))]),
    ...section('Routing, as far as can be told before the run', list(routes)),
    ...section('Estimated cost, without rework', tokenTracking ? costBlocks(preview, runLimitUsd(plan.settings)) : []),
    ...section('What the runners cannot wholly enforce', list(cautionsOf(plan))),
    ...section('Tools', list(tools)),
    ...section(`Permissions: ${permissions}`, permissionBlocks(permissions, preview)),
    ...section(
      plan.checks === null ? 'Checks, as detected' : 'Checks',
      checks.length > 0 ? list(checks) : [remark('warn', 'None, so no claim can be verified by a test.')],
    ),
    ...section(`First brief, for ${plan.stages[0]?.name}`, outputBlocks(preview.brief)),
  ];
}

function paidStages({ stages }: Preview): Preview['stages'] {
  return stages.filter(({ stage }) => RUNNER_TRAITS[stage.runner].cost !== 'unseen');
}

function totalOf(preview: Preview): Estimate | undefined {
  return sumEstimates(paidStages(preview).map(({ choice }) => choice.estimate));
}

function costBlocks(preview: Preview, limit: number | null): Block[] {
  const rows = paidStages(preview).map(({ stage, choice }) => [
    stage.name,
    rangeText(choice.estimate),
    basisText(choice.estimate),
  ]);
  if (rows.length === 0) return [];
  const total = totalOf(preview);
  const short = limit !== null && total !== undefined && total.usualUsd > limit;
  return present([
    table(['Stage', { title: 'Cost', figures: true }, 'From'], [...rows, ['in all', rangeText(total), '']]),
    short && paragraph(`The limit is ${dollars(limit)}, so the run may well pause part way.`),
    remark('dim', 'On a subscription, dollars are what the same tokens would cost at API prices.'),
  ]);
}

function permissionBlocks(level: PermissionLevel, { stages }: Preview): Block[] {
  const commands = new Set(stages.flatMap(({ policy }) => [...policy.checkCommands, ...policy.allow]));
  const guarded = new Set(stages.flatMap(({ policy }) => policy.protectedPaths));
  return [
    paragraph(LEVELS[level]),
    ...(level === 'checks' ? list([...commands]) : []),
    paragraph(`They may not commit, push or discard with git, or edit ${[...guarded].join(', ')}.`),
  ];
}
