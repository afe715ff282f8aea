import { basename } from 'node:path';
import { fromRoot } from '../project/paths.ts';
import {
  type Check,
  onRunner,
  type PermissionLevel,
  type Plan,
  RUNNER_TRAITS,
  type RunnerName,
  type Stage,
} from '../protocol/plan.ts';
import { judges, rolesOf } from '../protocol/roles.ts';
import type { Budget } from '../protocol/spending.ts';
import { oneLine } from '../support/text.ts';
import { loadAgent } from './agent-file.ts';
import { type Config, type GivenStage, parseConfig, readConfig } from './config-file.ts';
import { checkHandoffDir } from './handoff-dir.ts';
import { resolveHandoff } from './handoff-spec.ts';
import { modelsOf } from './model.ts';
import { Problems, quote, refuse } from './problems.ts';
import { DEFAULT_HANDOFF_DIR, findConfigFile } from './project-root.ts';
import { resolveSettings } from './settings.ts';
import { readProtocol } from './skills.ts';
import { DEFAULT_TEMPLATE, findPipeline, QUICK_PIPELINE, templateAdvice, templateText } from './templates.ts';

export interface PlanFlags {
  /** A file, from `cwd`, or a template's name. */
  pipeline?: string;
  /** For every stage, whatever the config says. */
  runner?: RunnerName;
  permissions?: PermissionLevel;
  /** Adds to the config's. */
  allow?: string[];
}

export interface PlanOptions extends PlanFlags {
  root: string;
  cwd: string;
  quick?: boolean;
  /** For `verify`: which agents it is to have, if any. */
  verify?: { review: boolean; fix: boolean };
  budgetUsd?: Budget;
}

type Layer = Config & { source: string };

/** Reads config, agents, skills and schemas. Throws one `UserError` with every problem that they have. */
export function loadPlan(options: PlanOptions): Plan {
  const { root, cwd, quick, verify } = options;
  const problems = new Problems(cwd);
  const read = (file: string, source: string): Layer => ({ ...readConfig(file, root, problems), source });
  const builtIn = (text: string, source: string): Layer => ({ ...parseConfig(text, source, root, problems), source });

  const configFile = findConfigFile(root);
  const project = configFile === undefined ? undefined : read(configFile, basename(configFile));
  const named = options.pipeline === undefined ? undefined : chosenPipeline(options.pipeline, root, cwd);
  const chosen = named && read(named.file, named.source);

  const own = quick ? builtIn(QUICK_PIPELINE, 'the quick pipeline') : project;
  const usual = (): Layer => builtIn(templateText(DEFAULT_TEMPLATE), 'the built-in default');
  const written = [chosen, own].find((it) => it?.pipeline);
  const layer = written ?? usual();
  const routing = chosen?.settings?.routing ?? project?.settings?.routing ?? 'fixed';
  const runner = chosen?.settings?.runner ?? project?.settings?.runner ?? 'claude';
  const stagesOf = ({ pipeline = [] }: Layer): Stage[] =>
    pipeline
      .flatMap((stage) => resolveStage(stage, { root, routing, runner }, problems) ?? [])
      .map((stage) => onRunner(stage, options.runner ?? stage.runner));
  const hasAgents = !verify || verify.review || verify.fix;
  const stages = hasAgents ? stagesOf(layer) : [];

  // Commands that show runs read only the project's config, so no other file may move them.
  const given = { ...project?.settings, ...chosen?.settings, handoff_dir: project?.settings?.handoff_dir };
  if (quick || verify?.fix === false) given.max_rework_cycles = 0;
  if (options.permissions !== undefined) given.permissions = options.permissions;
  if (options.allow !== undefined) given.allow = [...new Set([...(given.allow ?? []), ...options.allow])];
  if (options.budgetUsd !== undefined) given.budget_usd = options.budgetUsd;
  const settings = resolveSettings(given, root);
  problems.throwIfAny();
  // The default folder too may be a link that came with the repository.
  if (given.handoff_dir === undefined) checkHandoffDir(root, DEFAULT_HANDOFF_DIR, { line: 0, reject: refuse });

  const plan = {
    source: oneLine(layer.source),
    stages: quick ? quickStages(stages, layer.source) : stages,
    settings,
    checks: mergeChecks(project?.checks, chosen?.checks),
    protocol: hasAgents ? readProtocol() : '',
  };
  if (!verify && !written && stages[0]) stages[0].unlessSmall = true;
  if (!verify || !hasAgents) return plan;
  const after = fromDeveloper(stages, () => stagesOf(usual()));
  return { ...plan, stages: after, entry: verify.review ? 1 : after.length };
}

/** The last developer and the stages after it. The usual pipeline supplies a developer or judges, where those lack. */
function fromDeveloper(stages: Stage[], usual: () => Stage[]): Stage[] {
  const at = rolesOf(stages).lastIndexOf('developer');
  const later = stages.slice(at + 1).filter(({ handoff }) => handoff.type !== 'requirements');
  const developer = at < 0 ? usual().slice(1, 2) : stages.slice(at, at + 1);
  return [...developer, ...(rolesOf(later).some(judges) ? later : usual().slice(2))];
}

function chosenPipeline(written: string, root: string, cwd: string): { file: string; source: string } {
  const { file, template } = findPipeline(written, [cwd, root]) ?? {};
  if (file) return { file, source: template ? `template ${template}` : (fromRoot(root, file) ?? file) };
  return refuse(`--pipeline: ${quote(written)} is neither a file nor a template.${templateAdvice(written)}`);
}

function resolveStage(
  given: GivenStage,
  { root, ...usual }: { root: string } & Pick<Stage, 'routing' | 'runner'>,
  problems: Problems,
): Stage | undefined {
  const agent = given.agent && loadAgent(given.agent, root, problems);
  const wanted = given.handoff ?? agent?.handoff;
  const handoff = wanted === undefined ? ({ type: 'note' } as const) : resolveHandoff(wanted, root, problems);
  if (given.name === undefined || agent === undefined || handoff === undefined) return undefined;
  const auto = given.model_preference === 'auto';
  const runner = given.runner ?? usual.runner;
  const preferred = auto || given.model_preference === undefined ? [] : [given.model_preference];
  const models = modelsOf([...preferred, agent.model], runner);
  const effort = given.effort ?? agent.effort;
  return {
    name: given.name.text,
    agent: agent.name,
    ...(agent.builtIn && { builtIn: true }),
    instructions: agent.instructions,
    model: models[RUNNER_TRAITS[runner].family ?? 'claude'],
    models,
    routing: auto ? 'auto' : usual.routing,
    tools: agent.tools,
    deniedUses: agent.deniedUses,
    maxTurns: given.max_turns ?? agent.maxTurns,
    ...(effort && { effort }),
    approval: given.approval ?? false,
    runner,
    handoff,
  };
}

/** The first developer, and the first tester after it that may write. */
function quickStages(stages: Stage[], source: string): Stage[] {
  const roles = rolesOf(stages);
  if (!roles.includes('developer')) {
    refuse(`quick needs a developer stage (handoff dev_to_test), and ${source} has none. Run it with "start".`);
  }
  const kept = [roles.indexOf('developer'), roles.indexOf('tester')];
  return stages.filter((_, position) => kept.includes(position));
}

/** The chosen pipeline's checks replace the project's of the same name. Its `checks: none` drops them all. */
function mergeChecks(project: Check[] | undefined, chosen: Check[] | undefined): Check[] | null {
  if (chosen === undefined) return project ?? null;
  if (chosen.length === 0) return [];
  return [...new Map([...(project ?? []), ...chosen].map((check) => [check.name, check])).values()];
}
