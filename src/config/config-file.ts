import { LIMITS } from '../protocol/limits.ts';
import { type Check, RUNNERS } from '../protocol/plan.ts';
import type { FileRules } from '../protocol/tree.ts';
import { readChecks } from './checks.ts';
import { type FieldValues, onlyKeys, readFields, rejectNamesakes, requireKeys } from './fields.ts';
import { effort, modelPreference } from './model.ts';
import { Problems } from './problems.ts';
import { readConfigText } from './project-root.ts';
import { expected, flag, mention, oneOf, safeName, wholeNumber } from './readers.ts';
import { type GivenSettings, resolveSettings, SETTINGS } from './settings.ts';
import { readTeam, TEAM } from './team.ts';
import { parseYaml, type Value, valueAt } from './yaml-tree.ts';

const STAGE = {
  name: safeName,
  agent: mention,
  model_preference: modelPreference,
  approval: flag(['required'], ['none', 'optional', 'not required', 'never']),
  runner: oneOf(RUNNERS),
  max_turns: wholeNumber(1, LIMITS.turns),
  effort,
  handoff: mention,
};

export type GivenStage = FieldValues<typeof STAGE>;

/** What one file says, with no defaults. */
export interface Config {
  pipeline?: GivenStage[];
  settings?: GivenSettings;
  checks?: Check[];
}

const HOMES = {
  'at the top level, with no indentation': ['pipeline', 'settings', 'checks', 'team'],
  'under "settings:"': Object.keys(SETTINGS),
  'under "team:"': Object.keys(TEAM),
  'in a stage of the pipeline': Object.keys(STAGE),
};

const STAGE_EXAMPLE = '{ name: review, agent: review-agent }';

export function readConfig(file: string, root: string, problems: Problems): Config {
  const text = problems.attempt(() => readConfigText(file));
  return text === undefined ? {} : parseConfig(text, file, root, problems);
}

export function parseConfig(text: string, file: string, root: string, problems: Problems): Config {
  const readers = {
    pipeline: readPipeline,
    settings: (value: Value) => readFields(value, SETTINGS, onlyKeys('in settings', HOMES)),
    checks: (value: Value) => readChecks(value, root),
    // Only checked here. It is no part of a run's plan.
    team: readTeam,
  };
  return readFields(parseYaml(text, file, problems), readers, onlyKeys('at the top level', HOMES));
}

/** What the config of another commit says of how to judge. What is wrong in it today is passed over. */
export function judgingConfig(text: string, root: string): { checks: Check[] | null; files?: FileRules } {
  const { checks = null, settings } = parseConfig(text, '', root, new Problems(root));
  return { checks, files: resolveSettings({ files: settings?.files }, root).files };
}

function readPipeline(value: Value): GivenStage[] | undefined {
  if (value.kind !== 'list') return expected(value, `a list of stages, each like "- ${STAGE_EXAMPLE}"`);
  if (value.items.length === 0 || value.items.length > LIMITS.stages) {
    const advice = value.items[0] ? 'Split the work into two runs.' : 'Leave it out for the default pipeline.';
    return value.reject(`pipeline: expected 1 to ${LIMITS.stages} stages, got ${value.items.length}. ${advice}`);
  }
  const stages = value.items.map(readStage);
  const named = stages.flatMap(({ name }) => (name ? { name: name.text, place: name } : []));
  rejectNamesakes(named, 'stage');
  return stages;
}

function readStage(value: Value): GivenStage {
  if (value.kind !== 'map') return expected(value, `a stage such as ${STAGE_EXAMPLE}`) ?? {};
  requireKeys(value, ['name', 'agent'], STAGE_EXAMPLE);
  // Any other empty key takes its default. Here that would quietly open a gate.
  const gate = valueAt(value, 'approval');
  if (gate?.kind === 'empty') STAGE.approval(gate);
  return readFields(value, STAGE, onlyKeys('in a stage', HOMES));
}
