import { LIMITS } from '../protocol/limits.ts';
import { PERMISSION_LEVELS, RUNNERS, type Settings } from '../protocol/plan.ts';
import { budgetSettings } from '../protocol/spending.ts';
import { FILE_KINDS, type FileKind, type FileRules } from '../protocol/tree.ts';
import { globIn } from './checks.ts';
import { type FieldValues, onlyKeys, readFields } from './fields.ts';
import { checkHandoffDir } from './handoff-dir.ts';
import { budget, prices } from './money.ts';
import { DEFAULT_HANDOFF_DIR } from './project-root.ts';
import {
  command,
  durationMs,
  expected,
  flag,
  mention,
  oneOf,
  oneOrMore,
  type Reader,
  valueText,
  wholeNumber,
} from './readers.ts';
import type { Value } from './yaml-tree.ts';

const allowRule: Reader<string> = (value) => {
  const rule = command(value);
  if (rule === undefined || !/^\w+\(/.test(rule) || rule.endsWith(')')) return rule;
  return expected(value, 'a rule that ends with ")"', ' Put a rule that has commas between single quotes.');
};

const allowRules: Reader<string[]> = (value) =>
  /^[^(]*,/.test(valueText(value))
    ? expected(value, 'a list', ' Write it as [npm install, npm run build].')
    : oneOrMore(allowRule)(value);

/** Null for the usual time. A duration needs its unit, so a bare 0 or 1 is a no or a yes. */
const mutantsTime: Reader<number | null> = (value) => {
  if (!/^[a-z]+$|^[01]$/i.test(valueText(value))) return durationMs(value);
  const isOn = flag(['on', 'auto'], ['off'])(value);
  return isOn === undefined ? undefined : isOn ? null : 0;
};

/** A new setting is a line here and a line in `resolveSettings`. */
export const SETTINGS = {
  max_rework_cycles: wholeNumber(0, LIMITS.reworkCycles),
  handoff_validation: flag(
    ['strict'],
    ['lenient', 'warn', 'warning', 'warnings', 'loose', 'relaxed', 'lax', 'permissive', 'soft', 'skip'],
  ),
  handoff_dir: mention,
  token_tracking: flag(),
  briefs: oneOf(['full', 'task'] as const),
  runner: oneOf(RUNNERS),
  permissions: oneOf(PERMISSION_LEVELS),
  allow: allowRules,
  stall_timeout: durationMs,
  stage_timeout: durationMs,
  routing: oneOf(['fixed', 'adaptive'] as const),
  budget_usd: budget,
  prices,
  worktree_setup: command,
  mutants: mutantsTime,
  files: (value: Value) => value,
};

export type GivenSettings = FieldValues<typeof SETTINGS>;

function readFileRules(value: Value, root: string): FileRules {
  const glob: Reader<string> = (given) =>
    valueText(given).startsWith('!')
      ? expected(given, 'a glob without "!"', ' List it under its own kind, further down.')
      : globIn(root)(given);
  const readers = Object.fromEntries(FILE_KINDS.map((kind) => [kind, oneOrMore(glob)]));
  const given = readFields(value, readers, onlyKeys('in files'));
  return Object.entries(given).flatMap(([kind, globs = []]) =>
    globs.map((one) => ({ glob: one, kind: kind as FileKind })),
  );
}

export function resolveSettings(given: GivenSettings, root: string): Settings {
  const folder = given.handoff_dir;
  return {
    maxReworkCycles: given.max_rework_cycles ?? 2,
    strictHandoffs: given.handoff_validation ?? true,
    handoffDir: (folder && checkHandoffDir(root, folder.text, folder)) ?? DEFAULT_HANDOFF_DIR,
    tokenTracking: given.token_tracking ?? true,
    briefs: given.briefs ?? 'full',
    permissions: given.permissions ?? 'checks',
    allow: given.allow ?? [],
    stallTimeoutMs: given.stall_timeout ?? 6 * 60_000,
    stageTimeoutMs: given.stage_timeout ?? 60 * 60_000,
    ...budgetSettings(given.budget_usd),
    prices: given.prices ?? {},
    ...(given.worktree_setup && { worktreeSetup: given.worktree_setup }),
    ...(given.mutants !== undefined && { mutantsMs: given.mutants }),
    ...(given.files && { files: readFileRules(given.files, root) }),
  };
}
