import { stringify } from 'yaml';
import { type Check, DEFAULT_CHECK_TIMEOUT_MS } from '../protocol/plan.ts';
import { parseConfig } from './config-file.ts';
import { Problems } from './problems.ts';
import { resolveSettings } from './settings.ts';
import { DEFAULT_TEMPLATE, templateText } from './templates.ts';

/** The text of the `neuralrelay.yaml` that `init` writes. */
export function starterConfig(options: { root: string; template?: string; checks: Check[] }): string {
  const { root, template = DEFAULT_TEMPLATE, checks } = options;
  const base = templateText(template);
  const settings = resolveSettings(parseConfig(base, 'template', root, new Problems(root)).settings ?? {}, root);

  return `# NeuralRelay's config. After a change, check it with: neuralrelay doctor
# Stages run in order. Give one "approval: required" to pause after it.

${base.replace(/^settings:.*/ms, '').trim()}

settings:
  max_rework_cycles: ${settings.maxReworkCycles}
  handoff_validation: strict
  handoff_dir: ${settings.handoffDir}
  token_tracking: true
  # What agents may run. "checks": the checks, the project's ordinary scripts and tools, and the list below.
  # "sandbox": anything, inside the client's sandbox. "shell": anything.
  permissions: ${settings.permissions}
  # Commands that start with one of these are allowed too, exactly as they are typed.
  allow: []

${checksSection(checks)}`;
}

function checksSection(checks: Check[]): string {
  if (checks.length === 0) {
    return '# No checks were found, so each run looks for them again. To name your own:\n# checks:\n#   test: npm test\n';
  }
  const entries = new Map(checks.map((check) => [check.name, checkEntry(check)]));
  // YAML 1.1 has the longer list of words that need quotes, such as "yes" and "off".
  const yaml = stringify({ checks: entries }, { lineWidth: 0, aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  return `# NeuralRelay runs these itself, before the agents start and on what they make.\n${yaml}`;
}

/** The command alone, where all else is as by default. */
function checkEntry({ run, cwd, paths, junit, coverage, timeoutMs }: Check): unknown {
  const extras = {
    ...(cwd !== '.' && { cwd }),
    ...(paths.length > 0 && { paths }),
    ...(junit && { junit }),
    ...(coverage && { coverage }),
    ...(timeoutMs !== DEFAULT_CHECK_TIMEOUT_MS && { timeout: `${timeoutMs / 1000}s` }),
  };
  return Object.keys(extras).length === 0 ? run : { run, ...extras };
}
