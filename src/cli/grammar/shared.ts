import { Option } from 'commander';
import { PERMISSION_LEVELS, RUNNERS } from '../../protocol/plan.ts';
import { UserError } from '../../support/errors.ts';

/** Takes a command's exit code. */
export type Done = (exitCode: number) => void;

export const ID = 'a run id, or the start of one (default: the latest)';
export const JSON_FLAG = ['--json', 'print one JSON document'] as const;

export function runnerOption(description: string): Option {
  return new Option('--runner <name>', description).choices(RUNNERS);
}

export function allowOption(): Option {
  return new Option('--allow <rule>', 'let agents run a command; repeatable').argParser((rule, rules?: string[]) => {
    if (rule.trim() === '') throw new UserError('--allow needs a command, such as --allow "npm run e2e".');
    return [...(rules ?? []), rule];
  });
}

export function permissionsOption(): Option {
  return new Option('--permissions <level>', 'which commands agents may run').choices(PERMISSION_LEVELS);
}
