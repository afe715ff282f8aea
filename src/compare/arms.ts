import { basename } from 'node:path';
import { loadPlan } from '../config/plan.ts';
import { quote } from '../config/problems.ts';
import type { Mention } from '../config/readers.ts';
import { didYouMean } from '../config/spelling.ts';
import type { ListFile } from '../config/task-list.ts';
import { findPipeline, templateAdvice } from '../config/templates.ts';
import type { PermissionLevel, Plan } from '../protocol/plan.ts';
import { rolesOf, stageAt } from '../protocol/roles.ts';

/** One way of doing a comparison's tasks. */
export interface Arm {
  name: string;
  plan: Plan;
  /** For `plain`, the plan has its limits, and one stage that gives its model and stands for it in estimates. */
  kind?: 'plain' | 'quick';
}

/** The `plain` block of a compare file. */
export interface PlainSettings {
  model?: string;
  permissions?: PermissionLevel;
}

export const USUAL_ARMS = ['single', 'task-alone', 'briefs'];
const BUILT_IN_ARMS = ['plain', 'quick', ...USUAL_ARMS];

/** Throws a `UserError` where the project's config, or the arm's own file, has problems. */
export function loadArm(written: Mention, list: ListFile, cwd: string, plain: PlainSettings): Arm | undefined {
  const name = written.text.toLowerCase().replace(/[_ ]/g, '-');
  if (name === 'plain') return plainArm(list.root, cwd, plain);
  const arm = BUILT_IN_ARMS.includes(name)
    ? builtInArm(name, loadPlan({ root: list.root, cwd, quick: name === 'quick' }), written)
    : pipelineArm(written, list, cwd);
  if (arm === undefined) return undefined;
  const external = arm.plan.stages.find(({ runner }) => runner === 'external');
  if (external !== undefined) {
    return written.reject(
      `arms: the stage ${quote(external.name)} of ${arm.plan.source} has "runner: external", and a comparison cannot wait for work done outside. Use "runner: claude".`,
    );
  }
  const stages = arm.plan.stages.map((stage) => ({ ...stage, approval: false }));
  return { ...arm, plan: { ...arm.plan, stages } };
}

function plainArm(root: string, cwd: string, { model = 'opus', permissions }: PlainSettings): Arm {
  const plan = loadPlan({ root, cwd, permissions, quick: true, runner: 'claude' });
  const stage = { ...stageAt(plan.stages, 0), model, routing: 'fixed' as const };
  return { name: 'plain', kind: 'plain', plan: { ...plan, stages: [stage] } };
}

function builtInArm(name: string, plan: Plan, written: Mention): Arm | undefined {
  const { stages, settings } = plan;
  if (name === 'quick') return { name, kind: name, plan };
  if (name !== 'single') {
    return { name, plan: { ...plan, settings: { ...settings, briefs: name === 'briefs' ? 'full' : 'task' } } };
  }
  const developer = stages[rolesOf(stages).indexOf('developer')];
  if (developer === undefined) {
    return written.reject(`arms: "single" needs a developer stage, and ${plan.source} has none. List the other arms.`);
  }
  return { name, plan: { ...plan, stages: [developer], settings: { ...settings, maxReworkCycles: 0 } } };
}

function pipelineArm(written: Mention, list: ListFile, cwd: string): Arm | undefined {
  const file = findPipeline(written.text, list.folders)?.file;
  if (file === undefined) {
    const advice = written.text.includes(',')
      ? ' Write a list as [single, briefs].'
      : didYouMean(written.text, BUILT_IN_ARMS) || templateAdvice(written.text);
    return written.reject(
      `arms: expected ${BUILT_IN_ARMS.join(', ')}, a template or a pipeline file, got ${quote(written.text)}.${advice}`,
    );
  }
  return { name: basename(file).replace(/\.ya?ml$/, ''), plan: loadPlan({ root: list.root, cwd, pipeline: file }) };
}
